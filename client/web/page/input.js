// The keyboard, the mouse and fingers.

import { element, hasCrashed } from "./message.js";

// Reloading, fullscreen and the developer's tools stay the browser's.
const BROWSER_KEYS = ["F5", "F11", "F12"];
// By `WheelEvent.deltaMode`: pixels, lines and pages.
const DELTA_PER_NOTCH = [100, 3, 1];

export function listenForInput(host, canvas) {
  const on = (target, type, listener) =>
    target.addEventListener(type, (event) => hasCrashed || listener(event), { passive: false });

  on(window, "keydown", (event) => {
    const isPagesOwn = element("menu").open || !element("message").hidden || event.target.closest?.("button");
    const isModifier = /^(Control|Alt)/.test(event.code);
    const isShortcut = !isModifier && (event.ctrlKey || event.metaKey || (event.altKey && event.key !== "Enter"));
    if (isPagesOwn || isShortcut || BROWSER_KEYS.includes(event.code)) return;
    if (host.key(event.code, true, event.repeat)) event.preventDefault();
  });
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

  const touches = { touchstart: "fingerDown", touchmove: "fingerMove", touchend: "fingerUp", touchcancel: "fingerUp" };
  for (const [type, method] of Object.entries(touches)) {
    on(canvas, type, (event) => {
      // Or the browser would follow each tap with a click of the mouse.
      if (event.cancelable) event.preventDefault();
      for (const touch of event.changedTouches) host[method](touch.identifier, touch.clientX, touch.clientY);
    });
  }
  if (matchMedia("(pointer: coarse)").matches) host.useTouch();
}
