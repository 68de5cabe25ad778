// Random numbers and trigonometry that are the same in every browser and every language.

import { direction, draw, seedRng, sine } from "./core.js";

/** A whole turn, in the units of an angle. Angles wrap. */
export const TURN = 2 ** 32;

/** @internal Rust's generator saves this beside its state. */
export const RNG_INCREMENT = 109n;

/** A generator of random numbers. It is plain, so keep it in the state. */
export interface Rng {
  state: bigint;
  readonly increment: bigint;
}

export const createRng = (seed: bigint): Rng => ({ state: seedRng(seed), increment: RNG_INCREMENT });

/** A whole number from `low` to `high`, both included. Each has to fit 32 bits with a sign. */
export function random(rng: Rng, low: number, high: number): number {
  const [state = 0n, number] = draw(rng.state, int32(low), int32(high));
  rng.state = BigInt.asUintN(64, state);
  return Number(number);
}

/** `length` times the sine, to the nearest whole number. */
export const sin = (angle: number, length: number): number => sine(angle, int32(length));

/** `length` times the cosine, to the nearest whole number. */
export const cos = (angle: number, length: number): number => sin(angle + TURN / 4, length);

/** The angle of a point, from 0 up to `TURN`. */
export const atan2 = (y: number, x: number): number => direction(int32(y), int32(x));

function int32(number: number): number {
  if ((number | 0) !== number) throw new RangeError(`${number} is no whole number of 32 bits`);
  return number;
}
