// Keeps a game's states, and does with them what the core asks. `scripted.rs` is the other end.

import type { Event, Game, Player } from "./definition.js";
import { createRng } from "./math.js";
import { clone, read, widen, write, writeSmall } from "./plain.js";

type Request<Settings> =
  | ["describe"]
  | ["create", settings: Settings, seed: string]
  | ["clone" | "drop" | "save", handle: number]
  | ["load", handle: number, state: unknown]
  | ["step", handle: number, tick: number, rate: number, events: Event<unknown>[], players: Player[] | null]
  | ["think", handle: number, seat: number, tick: number, seed: number];

interface Match<State, Settings> {
  state: State;
  players: readonly Player[];
  readonly settings: Settings;
  readonly bigints: ReadonlySet<string>;
}

export class Host<State extends object, Command, Settings, Effect> {
  readonly #game: Game<State, Command, Settings, Effect>;
  readonly #matches = new Map<number, Match<State, Settings>>();
  #lastHandle = 0;

  constructor(game: Game<State, Command, Settings, Effect>) {
    if (typeof game?.create !== "function" || typeof game.step !== "function") {
      throw new TypeError("that is no game: it needs `name`, `create` and `step`, and for the tools `export default`");
    }
    this.#game = game;
  }

  stateOf(handle: number): State | undefined {
    return this.#matches.get(handle)?.state;
  }

  /** No exception leaves this, since it would have to pass through the wasm. */
  answer(request: string): string {
    try {
      return this.#serve(read(request) as Request<Settings>);
    } catch (error) {
      const place = error instanceof Error ? error.stack?.match(/[\w.-]+:\d+:\d+/)?.[0] : undefined;
      const isOurs = !place || /^(host|plain|math)\.js/.test(place);
      return `!${error instanceof Error ? error.message : String(error)}${isOurs ? "" : `, at ${place}`}`.replaceAll("\n", " ");
    }
  }

  #serve(request: Request<Settings>): string {
    if (request[0] === "describe") {
      const constants = Object.entries(this.#game).filter(([, value]) => typeof value !== "function");
      return writeSmall(Object.fromEntries(constants), "game");
    }
    if (request[0] === "create") return this.#create(request[1], BigInt(request[2]));
    const match = this.#matches.get(request[1]);
    if (!match) throw new Error("the state has been dropped");
    switch (request[0]) {
      case "step":
        match.players = request[5] ?? match.players;
        return this.#step(match, request[2], request[3], request[4]);
      case "clone":
        return this.#keep({ ...match, state: clone(match.state) });
      case "drop":
        return String(this.#matches.delete(request[1]));
      case "save":
        return save(match);
      case "load":
        return this.#load(match, request[2]);
      case "think": {
        const commands = this.#game.bot?.(match.state, request[2], createRng(BigInt(request[4])), request[3]) ?? [];
        if (!Array.isArray(commands)) throw new TypeError("`bot` must return an array of commands");
        return writeSmall(commands, "commands");
      }
    }
  }

  #keep(match: Match<State, Settings>): string {
    this.#matches.set(++this.#lastHandle, match);
    return String(this.#lastHandle);
  }

  #create(settings: Settings, seed: bigint): string {
    const state = this.#game.create(settings, seed);
    if (typeof state !== "object" || !state) throw new TypeError("a state is an object or an array");
    const bigints = new Set(this.#game.bigints);
    write(state, "state", (name, isBig) => void (isBig && bigints.add(name)));
    const match = { state, players: [], settings, bigints };
    save(match);
    const outcome = this.#outcome(state);
    return `[${this.#keep(match)},${outcome}]`;
  }

  #step({ state, players, settings }: Match<State, Settings>, tick: number, rate: number, all: Event<unknown>[]): string {
    const isKnown = (event: Event<unknown>): event is Event<Command> =>
      event.type !== "do" || (this.#game.isCommand?.(event.command) ?? true);
    const effects: string[] = [];
    const emit = (effect: Effect, seat?: number): void => {
      const kind = typeof effect === "string" ? effect : String((effect as { type?: unknown } | null)?.type ?? "");
      effects.push(`[${write(seat ?? null, "seat")},${JSON.stringify(kind)},${writeSmall(effect, "effect")}]`);
    };
    const returned: unknown = this.#game.step(state, { tick, events: all.filter(isKnown), players, rate, settings, emit });
    if (typeof returned === "object" && returned !== null && returned !== state) {
      throw new TypeError("`step` must change the state in place and at once, so it cannot return another or be async");
    }
    return `[[${effects.join()}],${this.#outcome(state)}]`;
  }

  #load(match: Match<State, Settings>, saved: unknown): string {
    const state = widen(saved, match.bigints) as State;
    if (typeof state !== "object" || !state || Array.isArray(state) !== Array.isArray(match.state)) {
      throw new TypeError("it is of another kind than this game's");
    }
    this.#game.validate?.(state, match.settings);
    const outcome = this.#outcome(state);
    match.state = state;
    return outcome;
  }

  #outcome(state: State): string {
    return write(this.#game.outcome?.(state) ?? null, "outcome");
  }
}

function save({ state, bigints }: Match<unknown, unknown>): string {
  return write(state, "state", (name, isBig) => {
    if (isBig === bigints.has(name)) return undefined;
    return isBig ? `a bigint, so add "${name}" to the game's bigints` : `a number, but fields named "${name}" hold bigints`;
  });
}
