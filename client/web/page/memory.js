// What outlasts a reload. A browser may refuse to store anything, and the page then does without.

const SECRET_BYTES = 16;
// Tabs beyond this many are new players each time.
const MAX_TABS = 64;
// How long another tab has to say that it is a player.
const ANSWER_TIME_MS = 300;
// The same if the player's last tab has had no pagehide: it may be open and busy, or discarded.
const BUSY_ANSWER_TIME_MS = 3000;

function ifAllowed(action) {
  try {
    return action();
  } catch {
    return null;
  }
}

export const recall = (key) => ifAllowed(() => localStorage.getItem(`tickwire.${key}`));

export const remember = (key, value) => ifAllowed(() => localStorage.setItem(`tickwire.${key}`, value));

export const randomTag = () => String(100 + Math.floor(Math.random() * 900));

const readSecret = (text) => ifAllowed(() => Uint8Array.from(JSON.parse(text))) ?? new Uint8Array();

// Takes the player with this number for as long as the page lives, unless another tab has it.
function takePlayer(number) {
  const name = `tickwire.player.${number}`;
  return new Promise((resolve) => {
    if (navigator.locks) {
      const hold = (lock) => (resolve(Boolean(lock)), lock && new Promise(() => {}));
      return navigator.locks.request(name, { ifAvailable: true }, hold).catch(() => resolve(false));
    }
    // A page over plain HTTP has no locks. Of two that ask at once, the older has the player.
    const [channel, age] = [new BroadcastChannel(name), performance.timeOrigin + Math.random()];
    let isMine = false;
    channel.onmessage = ({ data }) => {
      if (isMine || data > age) return data > 0 && channel.postMessage(0);
      channel.close();
      clearTimeout(timer);
      resolve(false);
    };
    const take = () => {
      remember(`open.${number}`, "yes");
      addEventListener("pageshow", () => remember(`open.${number}`, "yes"));
      addEventListener("pagehide", () => remember(`open.${number}`, ""));
      resolve((isMine = true));
    };
    const timer = setTimeout(take, recall(`open.${number}`) ? BUSY_ANSWER_TIME_MS : ANSWER_TIME_MS);
    channel.postMessage(age);
  });
}

// This tab's player: the one that it had before a reload, or else the first that no open tab has.
export async function takeSecret() {
  const fresh = crypto.getRandomValues(new Uint8Array(SECRET_BYTES));
  const last = Number(ifAllowed(() => sessionStorage.getItem("tickwire.player")));
  for (const number of new Set([last || 1, ...Array.from({ length: MAX_TABS }, (_, index) => index + 1)])) {
    if (!(await takePlayer(number))) continue;
    ifAllowed(() => sessionStorage.setItem("tickwire.player", number));
    const kept = readSecret(recall(`secret.${number}`));
    if (kept.length === SECRET_BYTES) return kept;
    remember(`secret.${number}`, JSON.stringify([...fresh]));
    break;
  }
  return fresh;
}

// What the first release left in the tab for its next load.
export const recallFormerSecret = () => readSecret(ifAllowed(() => sessionStorage.getItem("tickwire.secret")));

// A room's password and its ticket are kept for as long as the tab, so that a reload keeps the seat.
const passes = new Map();

const recallPass = (key) => passes.get(key) ?? ifAllowed(() => sessionStorage.getItem(`tickwire.${key}`));

function rememberPass(key, pass) {
  passes.set(key, pass);
  ifAllowed(() => sessionStorage.setItem(`tickwire.${key}`, pass));
}

export const recallPassword = (room) => recallPass(`password.${room}`);
export const rememberPassword = (room, password) => rememberPass(`password.${room}`, password);
export const recallTicket = (room) => recallPass(`ticket.${room}`);
export const rememberTicket = (room, ticket) => rememberPass(`ticket.${room}`, ticket);
