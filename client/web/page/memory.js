// What outlasts a reload. A browser may refuse to store anything, and the page then does without.

const SECRET_BYTES = 16;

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

// This tab's player. A duplicated tab gets a copy of the tab's storage, and would take the seat,
// so the secret lies there only from one load of the page to the next.
export function takeSecret() {
  const key = "tickwire.secret";
  const kept = ifAllowed(() => Uint8Array.from(JSON.parse(sessionStorage.getItem(key))));
  const secret = kept?.length === SECRET_BYTES ? kept : crypto.getRandomValues(new Uint8Array(SECRET_BYTES));
  const withdraw = () => ifAllowed(() => sessionStorage.removeItem(key));
  withdraw();
  addEventListener("pageshow", withdraw);
  addEventListener("pagehide", () => ifAllowed(() => sessionStorage.setItem(key, JSON.stringify([...secret]))));
  return secret;
}

// A room's password is kept for as long as its tab, so that a reload keeps the seat.
const passwords = new Map();

export const recallPassword = (room) => passwords.get(room) ?? ifAllowed(() => sessionStorage.getItem(`tickwire.password.${room}`));

export function rememberPassword(room, password) {
  passwords.set(room, password);
  ifAllowed(() => sessionStorage.setItem(`tickwire.password.${room}`, password));
}
