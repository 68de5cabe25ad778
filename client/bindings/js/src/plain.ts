// Plain values, to and from the JSON that the core speaks.

import { RNG_INCREMENT } from "./math.js";

type Fields = Record<string, unknown>;

/** Is told of each number and bigint, with the name of the field that it is in. */
type Watcher = (name: string, isBig: boolean) => string | undefined;

const MAX_DEPTH = 32;

// A snapshot does not say which numbers were bigints, so that goes by the names of their fields.
// A generator is known by its shape, since `state` is too useful a name to take.
const isRng = (fields: Fields): boolean =>
  (fields.increment === RNG_INCREMENT || fields.increment === Number(RNG_INCREMENT)) &&
  "state" in fields &&
  Object.keys(fields).length === 2;

class NotPlain extends Error {
  path = "";
}

/** Throws with the path of whatever is not plain. `root` names the whole. */
export function write(value: unknown, root: string, watch?: Watcher): string {
  try {
    return writeValue(value, "", 0, watch);
  } catch (error) {
    throw error instanceof NotPlain ? new TypeError(`${root}${error.path} ${error.message}`) : error;
  }
}

/** The same for a value whose reader could not tell which of its numbers were bigints. */
export function writeSmall(value: unknown, root: string): string {
  return write(value, root, (_, isBig) => (isBig ? "a bigint, which only the state can hold: use a number or a string" : undefined));
}

function writeValue(value: unknown, name: string, depth: number, watch?: Watcher): string {
  if (typeof value === "string") {
    if (/\p{Surrogate}/u.test(value)) throw new NotPlain("holds half of a character, as a slice of an emoji does");
    return JSON.stringify(value);
  }
  if (typeof value === "boolean" || value === null) return String(value);
  if (typeof value === "number" || typeof value === "bigint") {
    const fault = faultOf(value) ?? watch?.(name, typeof value === "bigint");
    if (fault) throw new NotPlain(`is ${value}, ${fault}`);
    return String(value);
  }
  if (depth >= MAX_DEPTH) throw new NotPlain("nests too deep, or holds itself");
  const child = (item: unknown, key: string | number, watcher?: Watcher): string => {
    try {
      return writeValue(item, typeof key === "string" ? key : name, depth + 1, watcher);
    } catch (error) {
      if (error instanceof NotPlain) error.path = (typeof key === "string" ? `.${key}` : `[${key}]`) + error.path;
      throw error;
    }
  };
  if (Array.isArray(value)) return `[${Array.from(value, (item, index) => child(item, index, watch)).join()}]`;
  if (!isFields(value)) throw new NotPlain(`is ${value?.constructor?.name ?? typeof value}, which is not plain`);
  const watcher = isRng(value) ? undefined : watch;
  const keys = Object.keys(value).filter((key) => value[key] !== undefined);
  return `{${keys.map((key) => `${JSON.stringify(key)}:${child(value[key], key, watcher)}`).join()}}`;
}

function faultOf(number: number | bigint): string | undefined {
  if (typeof number === "bigint") return number < -(2n ** 63n) || number >= 2n ** 64n ? "which has over 64 bits" : undefined;
  if (Number.isSafeInteger(number)) return undefined;
  return Number.isInteger(number) ? "which needs a bigint" : "which is no whole number";
}

function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && [Object.prototype, null].includes(Object.getPrototypeOf(value));
}

/** The core writes an integer that `JSON.parse` would round as `[0.5,"DIGITS"]`. */
export function read(json: string): unknown {
  const revive = (_: string, value: unknown): unknown => (Array.isArray(value) && value[0] === 0.5 ? BigInt(value[1]) : value);
  return JSON.parse(json, json.includes("[0.5,") ? revive : undefined);
}

/** Makes bigints of the numbers in the fields with these names, in place. */
export function widen(value: unknown, names: ReadonlySet<string>, isBig = false): unknown {
  if (typeof value === "number") return isBig ? BigInt(value) : value;
  if (typeof value === "bigint" && !isBig) throw new TypeError(`${value} is too large for its field`);
  if (Array.isArray(value)) return value.map((item) => widen(item, names, isBig));
  if (!isFields(value)) return value;
  const isGenerator = isRng(value);
  for (const key of Object.keys(value)) value[key] = widen(value[key], names, isGenerator || names.has(key));
  return value;
}

/** What is not plain stays shared, until the next save reports it. */
export function clone<T>(value: T): T {
  if (typeof value !== "object") return value;
  if (Array.isArray(value)) return value.map(clone) as T;
  if (!isFields(value)) return value;
  const copy: Fields = { ...value };
  for (const key of Object.keys(copy)) {
    if (typeof copy[key] === "object") copy[key] = clone(copy[key]);
  }
  return copy as T;
}
