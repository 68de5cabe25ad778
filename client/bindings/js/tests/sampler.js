// A game with every kind of field, and the fault that FAULT names. The other languages have the same.

import { atan2, createRng, defineGame, random, sin } from "tickwire";

const fault = globalThis.process?.env.FAULT;
let unsaved = 0;

function height(state, length) {
  if (fault === "usual") return Math.floor(Math.random() * 1e9);
  if (fault === "fraction") return length / 7;
  return sin(atan2(random(state.rng, -9, 9), 4), length) + (fault === "unsaved" ? unsaved++ : 0);
}

export default defineGame({
  name: "sampler",
  settings: { goal: 10 },

  create({ goal }, seed) {
    if (goal < 1) throw new Error("goal must be above 0");
    return { rng: createRng(seed), big: 0n, goal, odd: false, guest: null, marks: [] };
  },

  isCommand: (command) => typeof command?.length === "number" && typeof command === "object" && !Array.isArray(command),

  step(state, { events, players, emit }) {
    for (const { type, seat, command } of events) {
      const player = players.find((it) => it.seat === seat);
      if (type === "join" && player) state.guest = player.account ?? player.name;
      if (type !== "do") continue;
      if (fault === "crash" && command.length === 1000) throw new Error("the planted crash");
      state.marks.length %= 20;
      state.marks.push({ seat, height: height(state, command.length) });
      state.big = BigInt.asUintN(64, state.big * 31n + 7n);
      state.odd = !state.odd;
      emit({ type: "mark", length: command.length }, seat);
    }
  },

  outcome: ({ marks, goal }) => (marks.length >= goal ? { winner: marks[0].seat } : undefined),
  bot: (_state, _seat, rng) => [{ length: random(rng, -30, 10) * 100 }].filter((it) => it.length > 0),
});
