// What wasm-bindgen generates from wasm/src/lib.rs.

interface Host {
  answer(request: string): string;
}

export default function load(source?: { module_or_path: Uint8Array }): Promise<unknown>;

export class Link {
  constructor(host: Host, wish: string);
  update(): string;
  sit(local: number, name: string, data: string | undefined): void;
  stand(local: number): void;
  send(local: number, command: string, isHeld: boolean): string | undefined;
  order(kind: "lock" | "pause" | "kick", value: number): string | undefined;
  say(name: string, text: string): string | undefined;
  mute(player: string, isMuted: boolean): void;
  quit(): void;
  free(): void;
}

export function seedRng(seed: bigint): bigint;
export function draw(state: bigint, low: number, high: number): BigInt64Array;
export function sine(angle: number, length: number): number;
export function direction(y: number, x: number): number;
export function measure(host: Host): Float64Array;
