// Tug of war: even seats pull one way, and odd seats the other.

import { defineGame, random } from "tickwire";

export default defineGame({
  name: "tug",
  create: () => ({ rope: 0, wins: [0, 0] as [number, number] }),
  isCommand: (pull): pull is number => typeof pull === "number" && pull >= 0 && pull <= 255,

  validate({ rope, wins }) {
    if (![rope, wins[0], wins[1]].every(Number.isInteger) || !Array.isArray(wins)) throw new Error("that is no tug");
  },

  step(tug, { events }) {
    for (const event of events) {
      if (event.type === "do") tug.rope += Math.min(event.command, 3) * (event.seat % 2 ? 1 : -1);
    }
    if (Math.abs(tug.rope) >= 10) {
      tug.wins[tug.rope > 0 ? 1 : 0] += 1;
      tug.rope = 0;
    }
  },

  bot: (_tug, _seat, rng) => [random(rng, -4, 3)].filter((pull) => pull > 0),
});
