// What an author writes.

import type { Rng } from "./math.js";

/**
 * A game. Its state, commands, settings, effects and outcome are plain: whole numbers, strings, booleans,
 * `null`, arrays and objects. A fraction is an error. The state can also hold bigints of up to 64 bits.
 */
export interface Game<State extends object, Command = unknown, Settings = object, Effect = unknown> {
  /** 1 to 32 of `A-Z a-z 0-9 - _`. */
  name: string;
  /** Raise this whenever the same stream would give another state. The default is 1. */
  rules?: number;
  /** Ticks a second. The default is 30. */
  rate?: number;
  /** How many can play at once. The default is 8. */
  seats?: number;
  /** How long a player who has lost their link keeps the seat. The default is 5,000. */
  graceMs?: number;
  /** Whether clients run ahead with their own commands. The default is true. */
  predict?: boolean;
  /** Ticks by which commands are held back. */
  inputDelay?: number;
  /** How late a command can arrive, up to 100, and still run in its own tick. */
  slackMs?: number;
  /** Whether the longest seated player can lock the seats, pause and kick. */
  hasOwner?: boolean;
  /** Up to 65,536. The default is 1,024. */
  maxCommandBytes?: number;
  /** Whether there is chat. The default is true. */
  chat?: boolean;
  /** What a room is created with, and the defaults. */
  settings?: Settings;
  /** The names of the state's fields that hold bigints, where tick 0 does not show it. */
  bigints?: readonly string[];

  /** Makes the state of tick 0, or throws if the settings are wrong. */
  create(settings: Settings, seed: bigint): State;
  /** Any value can arrive as a command. `step` sees only those that pass this. */
  isCommand?(value: unknown): value is Command;
  /** Advances the state by one tick, in place. An exception is a crash, which the room survives. */
  step(state: State, step: Step<Command, Settings, Effect>): void;
  /** How the match has ended, or `undefined` while it has not. */
  outcome?(state: State): unknown;
  /** Throws for a state that a step could not cope with. Another client may have forged it. */
  validate?(state: State, settings: Settings): void;
  /** The commands of a computer player just now. `check` needs it. */
  bot?(state: State, seat: number, rng: Rng, tick: number): NoInfer<Command>[];
}

/** What a step has to work with. */
export interface Step<Command, Settings, Effect> {
  /** The tick that this step produces. The first is 1. */
  readonly tick: number;
  /** What has happened in it, in order. */
  readonly events: readonly Event<Command>[];
  /** Who is seated once that has happened, longest first. */
  readonly players: readonly Player[];
  /** The room's ticks a second. */
  readonly rate: number;
  readonly settings: Readonly<Settings>;
  /**
   * Emits something to show once, such as a sound. With a seat it is of that player's own doing, and
   * they get it as soon as it is predicted. Give an effect that is an object a `type`.
   */
  readonly emit: (effect: Effect, seat?: number) => void;
}

export type Event<Command> = { readonly seat: number } & (
  | { readonly type: "do"; readonly command: Command }
  | { readonly type: "join"; readonly name: string; readonly id: string }
  | { readonly type: "leave"; readonly reason: "quit" | "timeout" | "kicked" | "other" }
  | { readonly type: "away" | "back" }
  | { readonly type: "lock"; readonly locked: boolean }
  | { readonly type: "pause"; readonly paused: boolean }
);

export interface Player {
  readonly seat: number;
  readonly name: string;
  /** The same whenever they come back. */
  readonly id: string;
  /** Whether their link is lost. */
  readonly away: boolean;
  /** The account in their ticket. */
  readonly account: string | null;
  /** The value that they have brought, or `null`. */
  readonly data: unknown;
}

/** Gives a game its types. Export it as its file's default, where the tools look for it. */
export function defineGame<State extends object, Command = unknown, Settings = object, Effect = unknown>(
  game: Game<State, Command, Settings, Effect>,
): Game<State, Command, Settings, Effect> {
  return game;
}
