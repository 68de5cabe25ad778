// The menu. Whatever comes from the relay or from a file is only ever set as text.

import { randomTag, remember } from "./memory.js";
import { element } from "./message.js";
import { fetchRoom, fetchRooms, linkTo, readLink, searchRooms } from "./rooms.js";
import { quickPlay } from "./visit.js";

const REFRESH_MS = 2000;
const COPIED_MS = 1500;
const ROOMS_A_PAGE = 20;

export class Menu {
  #host;
  #visit;
  #dialog = element("menu");
  #page = 1;
  #listed = "";
  // The name that the menu was opened with, which stands while the field holds none.
  #formerName;

  constructor(host, visit) {
    this.#host = host;
    this.#visit = visit;
    visit.onchoose = () => this.open();
    this.#wireButtons();
    this.#wireName();
    this.#wireStart();
    this.#wireList();
    this.#wireLogs();
    // So that the list has its size when the menu first opens, and nothing moves under a finger.
    this.#refresh();
    setInterval(() => this.isOpen && this.#refresh(), REFRESH_MS);
  }

  get isOpen() {
    return this.#dialog.open;
  }

  open() {
    if (this.isOpen) return;
    this.#host.loseFocus();
    element("name").value = this.#formerName = this.#host.name;
    element("leave-for-log").hidden = true;
    const own = [...element("games").querySelectorAll("input")].find((it) => it.value === this.#visit.room?.game);
    if (own && !own.checked) own.click();
    element("room").placeholder = `room-${randomTag()}`;
    for (const id of ["name-note", "room-note", "log-note"]) note(id, "");
    this.#refresh();
    this.#dialog.showModal();
    this.#dialog.focus();
  }

  close() {
    this.#dialog.close();
    // The button that opened the menu would get the focus back, and with it the space bar.
    document.activeElement?.blur();
  }

  // For a gamepad.
  moveFocus(step) {
    const stops = [...this.#dialog.querySelectorAll("button, a[href], summary, [type=radio], [type=checkbox]")].filter((it) => it.offsetParent);
    stops.at((stops.indexOf(document.activeElement) + step) % stops.length).focus({ focusVisible: true });
  }

  offerReport([kind, text] = []) {
    const link = element("report");
    if (!text || link.download === `${kind}.jsonl`) return;
    link.download = `${kind}.jsonl`;
    link.textContent = `Save the ${kind}'s report`;
    link.href = URL.createObjectURL(new Blob([text]));
    link.hidden = false;
  }

  #invitation(room) {
    return linkTo({ ...room, key: this.#host.relayKey() ?? readLink().key });
  }

  #wireButtons() {
    const actions = {
      "show-rooms": () => this.open(),
      "show-name": () => {
        this.open();
        element("name").select();
      },
      close: () => this.close(),
      copy: (button) => this.#copyLink(button),
      "copy-shortcut": (button) => this.#copyLink(button),
      "open-log": () => element("log").click(),
      sound: () => (this.#host.muted = !this.#host.muted),
      fullscreen: toggleFullscreen,
      stand: () => {
        this.#host.stand();
        this.close();
      },
    };
    for (const [id, action] of Object.entries(actions)) {
      element(id).onclick = () => {
        action(element(id));
        this.#showSwitches();
      };
    }
    element("fullscreen").hidden = !document.fullscreenEnabled;
    document.onfullscreenchange = () => this.#showSwitches();
    element("shortcuts").onmousedown = (event) => event.preventDefault();
    element("link").onclick = () => element("link").select();
    this.#dialog.addEventListener("pointerdown", ({ target }) => target === this.#dialog && this.close());
    this.#dialog.addEventListener("close", () => this.isOpen || this.close());
  }

  #wireName() {
    element("own-name").textContent = this.#host.name;
    element("name").oninput = ({ target }) => {
      try {
        this.#host.name = target.value.trim();
        note("name-note", this.#host.isSeated() ? "It is used when you next take a seat." : "");
      } catch (error) {
        this.#host.name = this.#formerName;
        note("name-note", new Error(`You are still ${this.#formerName}: ${error.message}`));
      }
      remember("name", this.#host.name);
      element("own-name").textContent = this.#host.name;
    };
    element("naming").onsubmit = (event) => {
      event.preventDefault();
      if (element("name").value.trim() === this.#host.name) this.close();
    };
  }

  #wireStart() {
    for (const [index, game] of this.#host.games().entries()) {
      const choice = element("game-choice").content.cloneNode(true);
      Object.assign(choice.querySelector("input"), { value: game, checked: index === 0 });
      const picture = this.#host.picture(game);
      if (picture) choice.querySelector("img").src = picture;
      else choice.querySelector("img").remove();
      choice.querySelector("span").append(game);
      element("games").append(choice);
    }
    element("starting").hidden = element("choosing").hidden = !chosenGame();
    element("games").hidden = this.#host.games().length < 2;
    element("games").onchange = () => this.#showSettings();
    if (chosenGame()) this.#showSettings();
    element("visit").onclick = async () => {
      await fetchRooms(this.#host).catch(() => {});
      this.#go(() => JSON.parse(this.#host.followLink(chosenGame(), chosenGame())), "rooms-note");
    };
    element("quick").onclick = () => this.#go(() => quickPlay(chosenGame()), "rooms-note");
    element("starting").onsubmit = async (event) => {
      event.preventDefault();
      const room = element("room").value.trim() || element("room").placeholder;
      const isStored = await Promise.all([fetchRoom(room), fetchRooms(this.#host)]).then(([stored]) => Boolean(stored), () => null);
      if (isStored === null) return note("room-note", new Error("the relay cannot say just now whether that name is free"));
      const newRoom = () => ({ ...JSON.parse(this.#host.newRoom(room, chosenGame(), isStored)), unlisted: element("unlisted").checked, settings: chosenSettings() });
      if (this.#go(newRoom, "room-note", element("room-password").value)) {
        element("room").value = element("room-password").value = "";
      }
    };
  }

  #showSettings() {
    const defaults = JSON.parse(this.#host.settings(chosenGame())) ?? {};
    const rows = Object.entries(defaults).map(([name, value]) => {
      const row = element("setting").content.cloneNode(true);
      row.querySelector("span").textContent = name;
      const input = Object.assign(row.querySelector("input"), { name });
      if (typeof value === "boolean") Object.assign(input, { type: "checkbox", defaultChecked: value });
      else input.defaultValue = typeof value === "string" && readSetting(value) === value ? value : JSON.stringify(value);
      return row;
    });
    element("starting").querySelector("h2 label").textContent = `Start a room of ${chosenGame()}`;
    element("visit").textContent = `Play ${chosenGame()}`;
    element("settings").replaceChildren(...rows);
  }

  #wireList() {
    const turnTo = (page) => {
      this.#page = page;
      this.#refresh();
    };
    for (const id of ["filters", "games"]) element(id).addEventListener("input", () => turnTo(1));
    element("earlier").onclick = () => turnTo(this.#page - 1);
    element("later").onclick = () => turnTo(this.#page + 1);
  }

  #filter() {
    const game = { game: chosenGame() };
    const shown = { all: {}, game, open: { ...game, free: 1, has_password: false } }[element("show").value];
    return { ...shown, search: element("search").value.trim(), page: Math.max(this.#page, 1), per_page: ROOMS_A_PAGE };
  }

  #wireLogs() {
    const holdsFile = (event) => event.dataTransfer.types.includes("Files");
    element("log").onchange = ({ target }) => {
      this.#replay(target.files[0]);
      target.value = "";
    };
    addEventListener("dragover", (event) => {
      if (!holdsFile(event)) return;
      event.preventDefault();
      element("drop").hidden = false;
    });
    addEventListener("dragleave", () => (element("drop").hidden = true));
    addEventListener("drop", (event) => {
      if (!holdsFile(event)) return;
      event.preventDefault();
      element("drop").hidden = true;
      this.#replay(event.dataTransfer.files[0]);
    });
  }

  async #replay(file, mayLeaveSeat = false) {
    if (!file) return;
    const mustAsk = this.#host.isSeated() && !mayLeaveSeat;
    if (mustAsk) this.open();
    Object.assign(element("leave-for-log"), { hidden: !mustAsk, onclick: () => this.#replay(file, true) });
    if (mustAsk) return note("log-note", `To replay ${file.name}, you would leave your seat.`);
    note("log-note", `Reading ${file.name}`);
    try {
      await this.#visit.replay(file);
      this.close();
    } catch (error) {
      this.open();
      note("log-note", error, `${file.name}: `);
    }
  }

  #go(findRoom, noteId, password) {
    try {
      this.#visit.go(findRoom(), password);
    } catch (error) {
      note(noteId, error);
      return false;
    }
    this.close();
    return true;
  }

  #showSwitches() {
    element("sound").setAttribute("aria-pressed", !this.#host.muted);
    element("fullscreen").setAttribute("aria-pressed", Boolean(document.fullscreenElement));
    element("stand").hidden = !this.#host.isSeated();
  }

  async #refresh() {
    this.#showSwitches();
    const { room } = this.#visit;
    element("inviting").hidden = !room;
    element("close").textContent = room ? "Back to the game" : "Close";
    if (room && element("link").value !== this.#invitation(room)) element("link").value = this.#invitation(room);

    const filter = this.#filter();
    const list = await searchRooms(filter).catch(() => null);
    if (JSON.stringify(filter) !== JSON.stringify(this.#filter())) return;
    const { rooms = [], total, page = 1, pages = 1 } = list ?? {};
    note("rooms-note", !list ? "The relay does not answer." : total ? "" : "No room is like that.");
    this.#page = Math.min(page, pages);
    element("pages").hidden = pages < 2;
    element("page").textContent = `Page ${this.#page} of ${pages}`;
    [element("earlier").disabled, element("later").disabled] = [page <= 1, page >= pages];
    rooms.sort((one, other) => other.standing - one.standing);
    // Rows that are made anew lose the focus, so they are left alone while they are right.
    const listed = JSON.stringify([room, rooms], ["room", "game", "rules", "seats", "has_password", "players", "name"]);
    if (listed === this.#listed) return;
    this.#listed = listed;
    const focused = document.activeElement?.href;
    element("rooms").replaceChildren(...rooms.map((other) => this.#row(other)));
    [...element("rooms").querySelectorAll("a")].find((link) => link.href === focused)?.focus();
  }

  #row(room) {
    const row = element("room-row").content.cloneNode(true);
    const link = row.querySelector("a");
    const [name, game, count, names] = link.children;
    name.textContent = room.room;
    game.textContent = room.game === room.room ? "" : room.game;
    count.textContent = `${room.players.length} of ${room.seats}`;
    for (const player of room.has_password ? [] : room.players) {
      if (names.hasChildNodes()) names.append(", ");
      names.appendChild(document.createElement("bdi")).textContent = player.name;
    }
    if (!names.hasChildNodes()) names.textContent = room.has_password ? "needs a password" : "nobody yet";
    if (room.room === this.#visit.room?.room) link.setAttribute("aria-current", "true");
    if (!this.#host.knows(room.game, room.rules)) link.setAttribute("aria-disabled", "true");
    link.href = linkTo({ ...room, key: readLink().key });
    link.onclick = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      this.#go(() => room, "rooms-note");
    };
    return row;
  }

  async #copyLink(button) {
    const { room } = this.#visit;
    if (!room || !(await copy(this.#invitation(room)))) {
      this.open();
      return element("link").select();
    }
    button.textContent = "Copied";
    button.classList.add("done");
    setTimeout(() => {
      button.textContent = "Copy link";
      button.classList.remove("done");
    }, COPIED_MS);
  }
}

const chosenGame = () => element("games").querySelector(":checked")?.value;

// Only those that were changed, since JavaScript would round a default of 64 bits.
function chosenSettings() {
  const changed = [...element("settings").querySelectorAll("input")].filter((it) => (it.type === "checkbox" ? it.checked !== it.defaultChecked : it.value !== it.defaultValue));
  const entries = changed.map((it) => [it.name, it.type === "checkbox" ? it.checked : readSetting(it.value)]);
  return Object.fromEntries(entries);
}

// As on the command line, it is JSON or else a string.
function readSetting(text) {
  try {
    const value = JSON.parse(text);
    return typeof value === "number" && !Number.isInteger(value) ? text : value;
  } catch {
    return text;
  }
}

export function toggleFullscreen() {
  const change = document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen?.();
  // Where the browser refuses, the game is as playable in its window.
  change?.catch(() => {});
}

function note(id, words, prefix = "") {
  const isWrong = words instanceof Error;
  element(id).textContent = prefix + (isWrong ? words.message : words);
  element(id).classList.toggle("wrong", isWrong);
  if (isWrong) element(id).scrollIntoView({ block: "nearest" });
}

// Plain HTTP has no `navigator.clipboard`, but may still answer a command to copy.
async function copy(text) {
  let isCopied = false;
  document.oncopy = (event) => {
    event.preventDefault();
    event.clipboardData.setData("text/plain", text);
    isCopied = true;
  };
  document.execCommand("copy");
  document.oncopy = null;
  return isCopied || navigator.clipboard?.writeText(text).then(() => true, () => false);
}
