// A client of one room.

import { Link } from "./core.js";
import type { Game, Player } from "./definition.js";
import { Host } from "./host.js";
import { read, writeSmall } from "./plain.js";

const GOODBYE_MS = 1000;
const GOODBYE_POLL_MS = 10;
/** A page that is hidden gets no frames. Its timers still run, and keep the seat. */
const HIDDEN_POLL_MS = 250;

export interface Options<Settings> {
  /** The room, which is created if need be. The default is the game's name. */
  room?: string;
  password?: string;
  /** A studio's ticket, which names the room. */
  ticket?: string;
  /** For a new room. */
  settings?: Partial<Settings>;
  /** 16 random bytes. Whoever has them is this player. The default is a new player. */
  secret?: Uint8Array;
  /** Has the relay choose a public room with a free seat. Call `sit` before the first update. */
  quick?: boolean;
  /** Keeps a new room out of the list. */
  unlisted?: boolean;
  /** Gives the room's log, as `line` events. */
  record?: boolean;
  /** Adds this much to the round trip, to try a bad network. */
  lagMs?: number;
  jitterMs?: number;
  lossPercent?: number;
  /** Damages the state once, at this tick, to try a repair. */
  corruptAt?: number;
}

export type Status = "connecting" | "catching-up" | "live" | "paused" | "waiting" | "reconnecting" | "left" | "failed";

/** A moment between two ticks. Draw `before` moved `blend` of the way to `after`, and change neither. */
export interface Between<State> {
  readonly before: Readonly<State>;
  readonly after: Readonly<State>;
  readonly tick: number;
  readonly blend: number;
}

/** What there is to draw. It holds until the next update. */
export interface Sight<State> {
  /** What every client agrees on. */
  readonly confirmed: Between<State>;
  /** A guess, some ticks ahead, that includes this client's own latest commands. */
  readonly predicted: Between<State>;
  /** Who is seated, longest first. */
  readonly players: readonly Player[];
  readonly locked: boolean;
  readonly rate: number;
}

export interface Notice {
  /** Such as `seated`, `no-seat`, `kicked`, `reconnected`, `desync`, `repaired` or `crashed`. */
  readonly kind: string;
  /** In words for the player. */
  readonly text: string;
}

export interface Chat {
  /** `null` for the operator. A spectator has no seat, and can give any name. */
  readonly from: { readonly id: string; readonly name: string; readonly seat: number | null } | null;
  /** It is as typed, so set it as text and never as HTML. */
  readonly text: string;
}

/** Save its text to a file, which the `diff` command explains. */
export interface Report {
  readonly kind: string;
  readonly tick: number;
  readonly text: string;
}

export interface Events<Effect> {
  effect: Effect;
  /** An earlier effect came from a wrong guess, and has not happened. */
  retracted: Effect;
  notice: Notice;
  chat: Chat;
  result: { readonly tick: number; readonly outcome: unknown };
  /** Of a desync or a crash. */
  report: Report;
  line: string;
}

type Moment = [before: number, after: number, tick: number, blend: number];

interface Message {
  kind: keyof Events<never>;
  name: string;
  text: string;
  id: string | null;
  seat: number | null;
  value: unknown;
  tick: number;
}

interface Update {
  status: Status;
  failure: string | null;
  room: string | null;
  roundTripMs: number;
  sight: { confirmed: Moment; predicted: Moment; seats: (number | null)[]; players: Player[]; locked: boolean; rate: number } | null;
  messages: Message[];
}

/** @internal */
export interface Shared {
  link: Link | null;
  latest: Update;
}

const CLOSED = "the connection is closed";

/** One of up to 16 players who share a connection. A connection is itself the first. */
export class LocalPlayer<Command> {
  readonly #shared: Shared;
  readonly #number: number;

  /** @internal */
  constructor(shared: Shared, number: number) {
    this.#shared = shared;
    this.#number = number;
  }

  /** Their seat, as of the last update. */
  get seat(): number | null {
    return this.#shared.latest.sight?.seats[this.#number] ?? null;
  }

  /** Asks for a seat. The game finds `data` with the player. */
  sit(name: string, data?: unknown): void {
    this.#shared.link?.sit(this.#number, name, data === undefined ? undefined : writeSmall(data, "data"));
  }

  /** Gives the seat up, and goes on watching. */
  stand(): void {
    this.#shared.link?.stand(this.#number);
  }

  /** Sends a command, which then runs exactly once on every client. If it cannot, it returns why. */
  send(command: Command): string | undefined {
    return this.#shared.link ? this.#shared.link.send(this.#number, writeSmall(command, "command"), false) : CLOSED;
  }

  /** The same for what the player holds down. It is sent only if it has changed. */
  hold(command: Command): string | undefined {
    return this.#shared.link ? this.#shared.link.send(this.#number, writeSmall(command, "command"), true) : CLOSED;
  }
}

/** Joining late, prediction, reconnecting and repair all happen inside. */
export class Connection<State extends object, Command, Settings, Effect> extends LocalPlayer<Command> {
  readonly #shared: Shared;
  readonly #host: Host<State, Command, Settings, Effect>;
  readonly #listeners = new Set<{ kind: string; listener: (event: never) => void }>();
  readonly #timer: ReturnType<typeof setInterval> | undefined;

  /** `address` is `HOST`, `HOST:PORT`, or the URL of a relay's page or a room's link. */
  constructor(game: Game<State, Command, Settings, Effect>, address: string, options: Options<Settings> = {}) {
    if (!globalThis.WebSocket) throw new Error("there is no WebSocket: use Node 22, or --experimental-websocket");
    if (options.secret && options.secret.length !== 16) throw new TypeError("options.secret has 16 bytes");
    const host = new Host(game);
    const link = new Link(host, writeSmall({ ...options, address, secret: options.secret && [...options.secret] }, "options"));
    const latest: Update = { status: "connecting", failure: null, room: null, roundTripMs: 0, sight: null, messages: [] };
    const shared = { link, latest };
    super(shared, 0);
    this.#shared = shared;
    this.#host = host;
    if (globalThis.document) this.#timer = setInterval(() => document.hidden && this.update(), HIDDEN_POLL_MS);
  }

  get status(): Status {
    return this.#shared.latest.status;
  }

  /** Why it has failed. */
  get failure(): string | null {
    return this.#shared.latest.failure;
  }

  /** The room's name, once the relay has answered. */
  get room(): string | null {
    return this.#shared.latest.room;
  }

  get roundTripMs(): number {
    return this.#shared.latest.roundTripMs;
  }

  /** Sends, receives, runs the ticks that are due and tells the listeners. Call it once a frame. */
  update(): Sight<State> | null {
    if (!this.#shared.link) return null;
    const { sight, messages } = (this.#shared.latest = read(this.#shared.link.update()) as Update);
    const errors = messages.flatMap((message) => this.#tell(message));
    if (errors.length) throw errors[0];
    const confirmed = sight && this.#between(sight.confirmed);
    const predicted = sight && this.#between(sight.predicted);
    if (!sight || !confirmed) return null;
    return { confirmed, predicted: predicted ?? confirmed, players: sight.players, locked: sight.locked, rate: sight.rate };
  }

  /** Adds a listener, and returns a function that removes it. */
  on<Kind extends keyof Events<Effect>>(kind: Kind, listener: (event: Events<Effect>[Kind]) => void): () => void {
    const entry = { kind, listener };
    this.#listeners.add(entry);
    return () => void this.#listeners.delete(entry);
  }

  /** The local player with this number, from 0 to 15. */
  local(number: number): LocalPlayer<Command> {
    return new LocalPlayer(this.#shared, number);
  }

  /** Says a line of chat, or returns why not. `name` counts only for a spectator. */
  say(text: string, name = "guest"): string | undefined {
    return this.#shared.link ? this.#shared.link.say(String(name), String(text)) : CLOSED;
  }

  /** Stops or starts hearing the player with this id. */
  mute(id: string, isMuted = true): void {
    this.#shared.link?.mute(id, isMuted);
  }

  /** For the room's owner: locks the seats, pauses, or turns out the player in a seat. It returns why not. */
  order(...[kind, value]: ["lock" | "pause", boolean] | ["kick", number]): string | undefined {
    const isSeat = Number.isInteger(value) && Number(value) >= 0 && Number(value) <= 255;
    if (kind === "kick" ? !isSeat : !["lock", "pause"].includes(kind)) throw new TypeError('an order is "lock", "pause", or "kick" with a seat');
    return this.#shared.link ? this.#shared.link.order(kind, Number(value)) : CLOSED;
  }

  /** Says goodbye once the last commands have run, which takes up to a second, and frees all. */
  async close(): Promise<void> {
    clearInterval(this.#timer);
    this.#shared.link?.quit();
    const deadline = performance.now() + GOODBYE_MS;
    while (this.#shared.link && !["left", "failed"].includes(this.status) && performance.now() < deadline) {
      await new Promise((done) => setTimeout(done, GOODBYE_POLL_MS));
      this.update();
    }
    this.#shared.link?.free();
    this.#shared.link = null;
    this.#shared.latest = { ...this.#shared.latest, status: this.failure ? "failed" : "left", sight: null };
  }

  #between([first, second, tick, blend]: Moment): Between<State> | null {
    const after = this.#host.stateOf(second);
    return after ? { before: this.#host.stateOf(first) ?? after, after, tick, blend: blend / 65536 } : null;
  }

  /** Returns what listeners have thrown, which must not cost the others their events. */
  #tell({ kind, name, text, id, seat, value, tick }: Message): unknown[] {
    const events: Events<unknown> = {
      effect: value,
      retracted: value,
      notice: { kind: name, text },
      chat: { from: id === null ? null : { id, name, seat }, text },
      result: { tick, outcome: value },
      report: { kind: name, tick, text },
      line: text,
    };
    const errors: unknown[] = [];
    for (const entry of this.#listeners) {
      try {
        if (entry.kind === kind) entry.listener(events[kind] as never);
      } catch (error) {
        errors.push(error);
      }
    }
    return errors;
  }
}
