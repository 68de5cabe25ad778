// What the page shows: the room in its link, a log, or why neither can be had.

import { recallPassword, recallTicket, rememberPassword, rememberTicket } from "./memory.js";
import { element, hasCrashed, hideMessage, showMessage } from "./message.js";
import { fetchRoom, fetchRooms, linkTo, readLink } from "./rooms.js";

const RETRY_PAUSE_MS = 2000;
// The wasm has the same limit for a log's text, but would have to be handed the file to say so.
const MAX_LOG_BYTES = 256 << 20;
const LINK_KEYS = ["room", "game", "quick", "ticket", "key", "carrier"];

export const quickPlay = (game) => ({ room: game, game, quick: true });

// The program's own options stay in the link, for a reload.
function linkLike({ room, game }) {
  const { room: _room, game: _game, quick: _quick, ticket: _ticket, key, carrier, ...options } = readLink();
  return linkTo({ room, game, key, carrier }, options);
}

// The wasm reads UTF-8 and gzip. A file that starts with a byte-order mark is the browser's to convert.
async function readLog(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  if (!(bytes[0] >= 0xef)) return bytes;
  const text = await new Promise((resolve, reject) => {
    const reader = Object.assign(new FileReader(), { onload: () => resolve(reader.result), onerror: () => reject(reader.error) });
    reader.readAsText(file);
  });
  return new TextEncoder().encode(text);
}

export class Visit {
  // The room that is shown, with its game.
  room = null;
  // What the message's button for choosing another room does.
  onchoose = null;
  #host;
  // The same with its rules, for entering again with a password.
  #entered;
  // Counts what has been asked for, so that a slow answer cannot undo a later choice.
  #turn = 0;
  #isReplaying = false;

  constructor(host) {
    this.#host = host;
    addEventListener("hashchange", () => this.followLink());
    // A replay has a place in the history but no link of its own, so Back changes no hash.
    addEventListener("popstate", () => this.#isReplaying && this.followLink());
    // People type a query where a link has a fragment.
    const query = [...new URLSearchParams(location.search)].filter(([name]) => LINK_KEYS.includes(name));
    if (query.length) history.replaceState(null, "", `${location.pathname}#${new URLSearchParams({ ...Object.fromEntries(query), ...readLink() })}`);
  }

  async followLink() {
    const turn = ++this.#turn;
    try {
      this.#takeTicket();
    } catch (error) {
      return this.#giveUp("The room cannot be opened", error.message, {});
    }
    const { room, game, quick } = readLink();
    const [rooms, stored] = await Promise.all([fetchRooms(this.#host).catch(() => null), room && !game && fetchRoom(room).catch(() => null)]);
    if (turn !== this.#turn || hasCrashed) return;
    if (!rooms) return this.#awaitRelay("The page keeps trying, and goes on by itself once the relay is back.");

    try {
      if (quick !== undefined && !room) this.#enter(quickPlay(this.#host.games().find((own) => !game || own.toLowerCase() === game.toLowerCase()) ?? game));
      else this.#enter(JSON.parse(this.#host.followLink(room || undefined, game || undefined, stored || undefined)));
    } catch (error) {
      this.#giveUp("The room cannot be opened", error.message);
    }
  }

  // If it throws, what was shown goes on.
  go(room, password) {
    this.#enter(room, password);
    if (!room.quick && linkLike(room) !== location.href) history.pushState(null, "", linkLike(room));
  }

  // Quick play has a room only once the relay has chosen one.
  watchForRoom() {
    const room = this.#entered?.quick && this.#host.room();
    if (!room) return;
    this.#entered = { ...this.#entered, room, quick: false };
    this.#show({ room, game: this.#entered.game });
    history["quick" in readLink() ? "replaceState" : "pushState"](null, "", linkLike(this.room));
  }

  // If it throws, what was shown goes on.
  async replay(file) {
    if (file.size > MAX_LOG_BYTES) throw new Error(`a page opens logs of up to ${MAX_LOG_BYTES >> 20} MiB`);
    this.#host.replay(await readLog(file));
    this.#show(null);
    this.#isReplaying = true;
    if (!history.state?.isReplay) history.pushState({ isReplay: true }, "");
  }

  // For a room that the game itself has chosen.
  change(room, password) {
    try {
      this.go({ ...this.#entered, room }, password || undefined);
    } catch (error) {
      this.#giveUp("The room cannot be opened", error.message);
    }
  }

  leave(cause) {
    if (cause) this.#giveUp("The game did not load", cause, { retry: () => location.reload() });
    else this.#giveUp("You have left the room", "");
  }

  watchForFailure() {
    const failure = this.#host.failure();
    if (!failure) return;
    if (failure.isPassing) this.#awaitRelay(failure.cause);
    else if (failure.needsPassword) this.#askForPassword(this.#entered);
    else {
      // The room may have lost its password, and then takes nobody who brings one.
      if (this.#entered) rememberPassword(this.#entered.room, "");
      this.#giveUp(failure.hasStopped ? "The game has crashed" : "Not connected", failure.cause);
    }
  }

  #askForPassword(wish) {
    const cause = recallPassword(wish.room) ? "That is not its password." : "Ask whoever invited you for it.";
    const unlock = (password) => {
      try {
        this.#enter(wish, password);
      } catch (error) {
        this.#giveUp(`Room ${wish.room} has a password`, error.message, { unlock });
      }
    };
    this.#giveUp(`Room ${wish.room} has a password`, cause, { unlock });
  }

  // A ticket leaves the link at once, so that it is in no history and no copy of the link.
  #takeTicket() {
    const { ticket } = readLink();
    if (ticket === undefined) return;
    history.replaceState(null, "", linkLike({ room: "", game: "" }));
    const [room, game] = this.#host.readTicket(ticket);
    rememberTicket(room, ticket);
    history.replaceState(null, "", linkLike({ room, game }));
  }

  #enter({ room, game, rules, quick, unlisted, settings }, password = quick ? "" : recallPassword(room)) {
    const { key, carrier } = readLink();
    const ticket = quick ? null : recallTicket(room);
    const wish = { room, game, rules, quick, unlisted, settings: Object.keys(settings ?? {}).length ? settings : null, ticket, carrier, password: password || null, link: location.href };
    const isShown = !quick && this.room?.room === room && this.#entered.key === key && this.#entered.ticket === ticket;
    if (!isShown) this.#host.enter(JSON.stringify(wish));
    if (password) rememberPassword(room, password);
    this.#entered = { room, game, rules, quick, key, ticket };
    this.#show(quick ? null : { room, game });
  }

  #show(room) {
    this.#turn++;
    this.#isReplaying = false;
    this.room = room;
    element("copy-shortcut").hidden = !room;
    hideMessage();
  }

  #giveUp(headline, cause, actions = { retry: () => this.followLink() }) {
    this.#host.leave();
    this.room = null;
    const sentence = cause.charAt(0).toUpperCase() + cause.slice(1);
    showMessage(headline, sentence, { ...actions, choose: this.onchoose });
  }

  #awaitRelay(cause) {
    this.#giveUp("The relay does not answer", cause);
    const turn = this.#turn;
    setTimeout(() => turn === this.#turn && this.followLink(), RETRY_PAUSE_MS);
  }
}
