// Gamepads. A browser has no events for them, so they are polled.

// Buttons of the standard layout.
const [A, START, UP, DOWN, LEFT, RIGHT, FIRST_EXTRA] = [0, 9, 12, 13, 14, 15, 17];
// Any other layout usually starts with the four on the right and the bumpers.
const COMMON_BUTTONS = 6;
// A worn stick rests up to this share of its travel from the middle.
const DEAD_ZONE = 0.25;

export class Gamepads {
  #host;
  #menu;
  // By their index.
  #pads = new Map();

  constructor(host, menu) {
    this.#host = host;
    this.#menu = menu;
  }

  poll() {
    const pads = navigator.getGamepads?.() ?? [];
    for (const pad of pads) if (pad && !this.#pads.has(pad.index)) this.#pads.set(pad.index, { held: [], leans: ["0,0", "0,0"], hasRested: false });
    for (const [index, known] of this.#pads) {
      const pad = pads[index];
      const held = heldButtons(pad);
      known.held.filter((button) => !held.includes(button)).forEach((button) => this.#host.padButton(index, button, false));
      held.filter((button) => !known.held.includes(button)).forEach((button) => this.#press(index, button));
      known.held = held;

      // In another layout an axis may be a trigger or a pedal, which rests at one end. So only the
      // first two count, once they have been seen in the middle.
      known.hasRested ||= Boolean(pad) && String(leanOf(pad, 0)) === "0,0";
      known.leans = known.leans.map((before, stick) => {
        const counts = pad?.mapping === "standard" || (pad && stick === 0 && known.hasRested);
        const lean = counts && !this.#menu.isOpen ? leanOf(pad, stick) : [0, 0];
        if (String(lean) !== before) this.#host.lean(index, stick === 1, ...lean);
        return String(lean);
      });
      if (!pad) this.#pads.delete(index);
    }
  }

  #press(pad, button) {
    if (!this.#menu.isOpen) {
      this.#host.padButton(pad, button, true);
    } else if (button === START) {
      this.#menu.close();
    } else if (button === A) {
      document.activeElement.click();
    } else if ([UP, DOWN, LEFT, RIGHT].includes(button)) {
      this.#menu.moveFocus(button === UP || button === LEFT ? -1 : 1);
    }
  }
}

function heldButtons(pad) {
  const standard = (index) => (pad.mapping === "standard" || index < COMMON_BUTTONS ? index : index - COMMON_BUTTONS + FIRST_EXTRA);
  return (pad?.buttons ?? []).flatMap((button, index) => (button.pressed ? [standard(index)] : []));
}

function leanOf({ axes }, stick) {
  const lean = [axes[2 * stick] ?? 0, axes[2 * stick + 1] ?? 0];
  const length = Math.hypot(...lean);
  const share = Math.min(1, (length - DEAD_ZONE) / (1 - DEAD_ZONE));
  return share > 0 ? lean.map((part) => (part * share) / length) : [0, 0];
}
