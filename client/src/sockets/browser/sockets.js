// The browser's two sockets, in one form that the wasm polls.

const ANSWER_TIME_MS = 5000;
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

  constructor(page) {
    super();
    try {
      this.#open(new URL(page, globalThis.location?.href));
    } catch (error) {
      // Such as a relay of the cluster that has no TLS, when this page has.
      this.fail(error.message);
    }
  }

  #open(url) {
    url.protocol = url.protocol.replace("http", "ws");
    this.#socket = Object.assign(new WebSocket(url), {
      binaryType: "arraybuffer",
      onopen: () => (this.isOpen = true),
      onmessage: ({ data }) => data instanceof ArrayBuffer && this.arrived.push(new Uint8Array(data)),
      onclose: () => this.fail(this.isOpen ? "the relay closed the connection" : "no WebSocket could be opened"),
    });
  }

  get bufferedBytes() {
    return this.#socket?.bufferedAmount ?? 0;
  }

  send(bytes) {
    this.#socket.send(bytes);
  }

  close() {
    this.#socket?.close();
  }
}

class DatagramSocket extends Socket {
  #session;
  #writer;
  #isClosed = false;
  #queued = 0;
  #lastWrite;

  constructor(page) {
    super();
    this.#run(page).catch((error) => this.fail(error.message));
  }

  async #run(page) {
    if (!globalThis.WebTransport) throw new Error("this browser has no WebTransport, or none over plain HTTP");
    // Asked for each time, since the relay renews its certificate.
    const relay = new URL(page, globalThis.location?.href);
    const answer = await fetch(new URL("transport", relay), { cache: "no-store", signal: AbortSignal.timeout(ANSWER_TIME_MS) });
    if (!answer.ok) throw new Error(`it answered with status ${answer.status}`);
    const { port, hashes } = await answer.json();
    if (!port) throw new Error("the relay has no WebTransport");
    if (this.#isClosed) return;
    const serverCertificateHashes = hashes.map((hash) => ({
      algorithm: "sha-256",
      value: Uint8Array.from(hash.match(/../g), (byte) => parseInt(byte, 16)),
    }));
    this.#session = new WebTransport(`https://${relay.hostname}:${port}/`, hashes.length ? { serverCertificateHashes } : {});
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

  get maxDatagramBytes() {
    return this.#session?.datagrams.maxDatagramSize;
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

export const openWebSocket = (page) => new MessageSocket(page);

export const openWebTransport = (page) => new DatagramSocket(page);
