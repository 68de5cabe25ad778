// Plays what the wasm mixes, in short buffers end to end. Plain HTTP has no audio worklets.

const BUFFER_SAMPLES = 1024;
// How far ahead buffers are queued: enough for a few slow frames, and too little to hear as lag.
const LEAD_S = 0.06;

// A file is decoded at this rate, which needs no leave to play.
const FILE_RATE_HZ = 48000;

export async function decodeSound(file, bytes) {
  const sound = await new OfflineAudioContext(2, 1, FILE_RATE_HZ).decodeAudioData(bytes);
  file.supplySamples(FILE_RATE_HZ, sound.getChannelData(0), sound.getChannelData(Math.min(1, sound.numberOfChannels - 1)));
}

export class Speakers {
  #host;
  #context;
  #samples = new Float32Array(2 * BUFFER_SAMPLES);
  // Counted in samples, so that buffers meet exactly.
  #next = 0;

  constructor(host) {
    this.#host = host;
    // A browser allows sound only after one of these.
    for (const type of ["keydown", "mousedown", "touchend"]) addEventListener(type, () => this.#wake());
  }

  feed() {
    if (this.#context?.state !== "running") return;
    const { currentTime, sampleRate } = this.#context;
    if (this.#next < currentTime * sampleRate) this.#next = Math.round((currentTime + LEAD_S / 2) * sampleRate);
    for (; this.#next < (currentTime + LEAD_S) * sampleRate; this.#next += BUFFER_SAMPLES) {
      this.#host.mix(sampleRate, this.#samples);
      if (this.#samples.some(Boolean)) this.#queue();
    }
  }

  #wake() {
    if (!window.AudioContext) return;
    this.#context ??= new AudioContext();
    // With no audio device the game is as playable in silence.
    if (this.#context.state !== "running") this.#context.resume().catch(() => {});
  }

  #queue() {
    const context = this.#context;
    const buffer = context.createBuffer(2, BUFFER_SAMPLES, context.sampleRate);
    for (const side of [0, 1]) {
      const channel = buffer.getChannelData(side);
      for (let at = 0; at < BUFFER_SAMPLES; at++) channel[at] = this.#samples[2 * at + side];
    }
    const source = new AudioBufferSourceNode(context, { buffer });
    source.connect(context.destination);
    source.start(this.#next / context.sampleRate);
  }
}
