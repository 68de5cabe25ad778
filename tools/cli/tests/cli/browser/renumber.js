// Brings a link's packet numbers to their wrap within seconds, as playing would take many minutes.
// Each way, it moves the numbers on in three leaps, which the receiver takes for lost packets,
// and seals the packet anew. docs/protocol.md has the layout.

const HANDSHAKE = 0xff;
const OFFER = 2;
const BRIEF = 64;
const WRAP = 0x10000;
const leap = (number) => (number < 16 ? 0 : number < 32 ? 22000 : number < 48 ? 44000 : WRAP - 80);
// A brief packet's one byte cannot leap, so the first few of each leap are replaced by empty ones.
const isLeaping = (number) => leap(number) !== leap(number - 6);

// How many packets have passed after the wrap.
window.wrapped = { up: 0, down: 0 };
const latest = { up: 0, down: 0 };
let key;

function sipHash(bytes) {
  const u64 = (value) => BigInt.asUintN(64, value);
  const words = (of) => new BigUint64Array(Uint8Array.from(of).buffer);
  const [k0, k1] = words(key);
  const v = [k0 ^ 0x736f6d6570736575n, k1 ^ 0x646f72616e646f6dn, k0 ^ 0x6c7967656e657261n, k1 ^ 0x7465646279746573n];
  const rotate = (value, by) => u64(value << by) | (value >> (64n - by));
  const mix = (a, b, by) => (v[b] = rotate(v[b], by) ^ (v[a] = u64(v[a] + v[b])));
  const rounds = (count) => {
    for (; count > 0; count--) {
      mix(0, 1, 13n), (v[0] = rotate(v[0], 32n)), mix(2, 3, 16n);
      mix(0, 3, 21n), mix(2, 1, 17n), (v[2] = rotate(v[2], 32n));
    }
  };
  for (const word of words([...bytes, ...Array(7 - (bytes.length % 8)).fill(0), bytes.length])) {
    (v[3] ^= word), rounds(1), (v[0] ^= word);
  }
  (v[2] ^= 0xffn), rounds(3);
  return v[0] ^ v[1] ^ v[2] ^ v[3];
}

function renumber(datagram, way) {
  if (datagram[0] === HANDSHAKE) {
    if (datagram[1] === OFFER) key ??= datagram.slice(-16);
    return datagram;
  }
  const isBrief = datagram[0] & BRIEF;
  const step = ((datagram[1] - latest[way]) << 24) >> 24;
  const own = (latest[way] = isBrief ? latest[way] + step : datagram[1] | (datagram[2] << 8));
  const number = own + leap(own);
  if (number >= WRAP) wrapped[way]++;
  const seal = datagram.slice(way === "up" ? -8 : -4);
  const copy = isLeaping(own) ? Uint8Array.of(0, 0, 0, ...seal) : datagram.slice();
  copy.set(copy[0] & BRIEF ? [number] : [number, number >> 8], 1);
  const head = new Uint8Array(BigUint64Array.of(BigInt(number * 256 + (way === "up" ? 2 : 3))).buffer);
  const tag = sipHash([...head, ...copy.slice(0, -4)]);
  new DataView(copy.buffer).setUint32(copy.length - 4, Number(tag & 0xffffffffn), true);
  return copy;
}

const { write } = WritableStreamDefaultWriter.prototype;
WritableStreamDefaultWriter.prototype.write = function (datagram) {
  return write.call(this, renumber(datagram, "up"));
};
const { read } = ReadableStreamDefaultReader.prototype;
ReadableStreamDefaultReader.prototype.read = async function () {
  const { value, done } = await read.call(this);
  return { value: value && renumber(value, "down"), done };
};
