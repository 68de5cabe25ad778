// The card that stands where there is no game to show.

export const element = (id) => document.getElementById(id);

export let hasCrashed = false;

// A button is shown for each action that is given, and a field for `unlock`, which takes a password.
export function showMessage(headline, cause, { retry, choose, unlock } = {}) {
  if (hasCrashed) return;
  element("headline").textContent = headline;
  element("cause").textContent = cause;
  for (const [id, action] of Object.entries({ retry, choose })) {
    element(id).hidden = !action;
    element(id).onclick = action;
  }
  element("message").hidden = false;
  element("shortcuts").hidden = true;
  element("unlocking").hidden = !unlock;
  element("unlocking").onsubmit = (event) => {
    event.preventDefault();
    element("password").blur();
    unlock(element("password").value);
  };
  element("password").value = "";
  if (unlock) element("password").focus();
}

export function hideMessage() {
  if (hasCrashed) return;
  element("message").hidden = true;
  element("shortcuts").hidden = false;
}

// Nothing in the wasm can be trusted afterwards, so the first cause stays until a reload.
export function showCrash(cause) {
  console.error(cause);
  element("menu").close();
  showMessage("The game has crashed", cause, { retry: () => location.reload() });
  hasCrashed = true;
}
