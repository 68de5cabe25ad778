// The keyboard, the mouse and fingers.

import { element, hasCrashed } from "./message.js";

// Reloading, fullscreen and the developer's tools stay the browser's.
const BROWSER_KEYS = ["F5", "F11", "F12"];
// By `WheelEvent.deltaMode`: pixels, lines and pages.
const DELTA_PER_NOTCH = [100, 3, 1];

export function listenForInput(host, canvas) {
  const on = (target, type, listener) =>
    target.addEventListener(type, (event) => hasCrashed || listener(event), { passive: false });

  const field = element("typing");
  on(window, "keydown", (event) => {
    const isPagesOwn = element("menu").open || !element("message").hidden || event.target.closest?.("button");
    const isModifier = /^(Control|Alt)/.test(event.code);
    const isShortcut = !isModifier && (event.ctrlKey || event.metaKey || (event.altKey && event.key !== "Enter"));
    if (isPagesOwn || isShortcut || BROWSER_KEYS.includes(event.code)) return;
    if (!event.shiftKey && !event.getModifierState("AltGraph")) host.label(event.code, event.key);
    if (event.isComposing) return;
    // The field turns such a key into text.
    const isTyped = event.target === field && ([...event.key].length === 1 || event.key === "Dead");
    // The Enter of a keyboard on the screen has no code.
    if (host.key(event.code || event.key, true, event.repeat) && !isTyped) event.preventDefault();
    followTyping(host);
  });
  // Where a browser does not tell the layout, it is learnt from the keys that are pressed.
  navigator.keyboard?.getLayoutMap().then((keys) => keys.forEach((text, code) => host.label(code, text)), () => {});

  const takeText = (event) => {
    if (event.isComposing) return;
    if (host.wantsText()) host.typeText(field.value);
    field.value = "";
  };
  on(field, "input", takeText);
  on(field, "compositionend", takeText);
  // A keyboard on the screen has no keys to report.
  on(field, "beforeinput", (event) => {
    if (event.inputType === "deleteContentBackward" && !event.isComposing) [true, false].forEach((down) => host.key("Backspace", down, false));
  });
  // A phone shows that keyboard only in answer to a touch.
  on(window, "touchend", () => followTyping(host));
  on(window, "keyup", (event) => host.key(event.code, false, false));
  on(window, "blur", () => host.loseFocus());
  on(document, "visibilitychange", () => host.loseFocus());

  // Pointer events do not tell of a second button, so the mouse has its own. It is followed
  // beyond the canvas, for a drag that ends there.
  on(canvas, "mousedown", (event) => host.button(event.clientX, event.clientY, event.button, true));
  on(window, "mouseup", (event) => host.button(event.clientX, event.clientY, event.button, false));
  on(window, "mousemove", (event) => element("menu").open || host.point(event.clientX, event.clientY));
  on(canvas, "contextmenu", (event) => event.preventDefault());
  on(canvas, "wheel", (event) => {
    event.preventDefault();
    host.wheel(-event.deltaY / DELTA_PER_NOTCH[event.deltaMode]);
  });

  const touches = { touchstart: "fingerDown", touchmove: "fingerMove", touchend: "fingerUp" };
  for (const [type, method] of Object.entries(touches)) {
    on(canvas, type, (event) => {
      // Or the browser would follow each tap with a click of the mouse.
      if (event.cancelable) event.preventDefault();
      for (const touch of event.changedTouches) host[method](touch.identifier, touch.clientX, touch.clientY);
    });
  }
  on(canvas, "touchcancel", () => host.loseFocus());
  if (matchMedia("(pointer: coarse)").matches) host.useTouch();
}

// Gives the keyboard to a field that nobody sees, while the game wants text.
export function followTyping(host) {
  const field = element("typing");
  const isWanted = host.wantsText() && !element("menu").open;
  if (isWanted !== (document.activeElement === field)) isWanted ? field.focus() : field.blur();
}
