// Gamepads, as keys and two sticks. A browser has no events for them, so they are polled.

// The buttons of the standard layout. Shift comes before Tab, since the left bumper is both.
const KEYS = {
  ArrowUp: [12],
  ArrowDown: [13],
  ArrowLeft: [14],
  ArrowRight: [15],
  Space: [0, 6, 7],
  ContextMenu: [9],
  ShiftLeft: [4],
  Tab: [4, 5],
};
// A worn stick rests up to this share of its travel from the middle.
const DEAD_ZONE = 0.25;

export class Gamepads {
  #host;
  #menu;
  #held = [];
  #leans = [[0, 0], [0, 0]];

  constructor(host, menu) {
    this.#host = host;
    this.#menu = menu;
  }

  poll() {
    const pads = [...(navigator.getGamepads?.() ?? [])].filter(Boolean);
    const isDown = (button) => pads.some((pad) => pad.buttons[button]?.pressed);
    const held = Object.keys(KEYS).filter((code) => KEYS[code].some(isDown));
    this.#held.filter((code) => !held.includes(code)).forEach((code) => this.#host.key(code, false, false));
    held.filter((code) => !this.#held.includes(code)).forEach((code) => this.#press(code));
    this.#held = held;

    this.#leans = this.#leans.map((before, stick) => {
      const lean = this.#menu.isOpen ? [0, 0] : furthestLean(pads, stick);
      if (String(lean) !== String(before)) this.#host.lean(stick === 1, ...lean);
      return lean;
    });
  }

  #press(code) {
    if (!this.#menu.isOpen) {
      this.#host.useGamepad();
      this.#host.key(code, true, false);
    } else if (code === "ContextMenu") {
      this.#menu.close();
    } else if (code === "Space") {
      document.activeElement.click();
    } else if (code.startsWith("Arrow")) {
      this.#menu.moveFocus(code === "ArrowUp" || code === "ArrowLeft" ? -1 : 1);
    }
  }
}

function furthestLean(pads, stick) {
  const leans = pads.map(({ axes }) => [axes[2 * stick] ?? 0, axes[2 * stick + 1] ?? 0]);
  const lean = leans.reduce((a, b) => (Math.hypot(...b) > Math.hypot(...a) ? b : a), [0, 0]);
  const length = Math.hypot(...lean);
  const share = Math.min(1, (length - DEAD_ZONE) / (1 - DEAD_ZONE));
  return share > 0 ? lean.map((part) => (part * share) / length) : [0, 0];
}
