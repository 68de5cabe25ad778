// The browser's two sockets, in one form that the wasm polls.

import { fetchJson } from "./rooms.js";

// A link repeats what is lost, so a burst is better dropped here than queued without end.
const MAX_QUEUED_DATAGRAMS = 512;

class Socket {
  isOpen = false;
  failure;
  arrived = [];

  receive() {
    return this.arrived.shift();
  }

  fail(why) {
    this.isOpen = false;
    this.failure ??= why;
  }
}

class MessageSocket extends Socket {
  #socket;

  constructor() {
    super();
    const url = new URL(".", location.href);
    url.protocol = url.protocol.replace("http", "ws");
    this.#socket = Object.assign(new WebSocket(url), {
      binaryType: "arraybuffer",
      onopen: () => (this.isOpen = true),
      onmessage: ({ data }) => data instanceof ArrayBuffer && this.arrived.push(new Uint8Array(data)),
      onclose: () => this.fail(this.isOpen ? "the relay closed the connection" : "no WebSocket could be opened"),
    });
  }

  get bufferedBytes() {
    return this.#socket.bufferedAmount;
  }

  send(bytes) {
    this.#socket.send(bytes);
  }

  close() {
    this.#socket.close();
  }
}

class DatagramSocket extends Socket {
  #session;
  #writer;
  #isClosed = false;
  #queued = 0;
  #lastWrite;

  constructor() {
    super();
    this.#run().catch((error) => this.fail(error.message));
  }

  async #run() {
    if (!window.WebTransport) throw new Error("this browser has no WebTransport, or none over plain HTTP");
    // Asked for each time, since the relay renews its certificate.
    const { port, hashes } = await fetchJson("transport");
    if (!port) throw new Error("the relay has no WebTransport");
    if (this.#isClosed) return;
    const serverCertificateHashes = hashes.map((hash) => ({
      algorithm: "sha-256",
      value: Uint8Array.from(hash.match(/../g), (byte) => parseInt(byte, 16)),
    }));
    this.#session = new WebTransport(`https://${location.hostname}:${port}/`, hashes.length ? { serverCertificateHashes } : {});
    this.#session.closed.catch(() => {}).then(() => this.fail(this.isOpen ? "the relay closed the connection" : "no WebTransport session could be opened"));
    await this.#session.ready;

    const { datagrams } = this.#session;
    // By default a browser holds a single datagram each way, and drops the rest of a burst.
    datagrams.incomingHighWaterMark = datagrams.outgoingHighWaterMark = MAX_QUEUED_DATAGRAMS;
    datagrams.incomingMaxBufferedDatagrams = datagrams.outgoingMaxBufferedDatagrams = MAX_QUEUED_DATAGRAMS;
    this.#writer = (datagrams.createWritable?.() ?? datagrams.writable).getWriter();
    this.isOpen = true;
    const reader = datagrams.readable.getReader();
    for (let read; !(read = await reader.read()).done; ) this.arrived.push(read.value);
  }

  send(bytes) {
    if (this.#queued >= MAX_QUEUED_DATAGRAMS) return;
    this.#queued++;
    // `bytes` is a view of the wasm's memory, and the write is still to come.
    this.#lastWrite = this.#writer.write(bytes.slice()).catch(() => {}).then(() => this.#queued--);
  }

  async close() {
    this.#isClosed = true;
    await this.#lastWrite;
    this.#session?.close();
  }
}

export const openWebSocket = () => new MessageSocket();

export const openWebTransport = () => new DatagramSocket();
