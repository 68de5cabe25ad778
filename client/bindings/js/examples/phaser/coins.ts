// The rules: each player steers a ship, and whoever touches the coin scores.

import { TURN, atan2, cos, createRng, defineGame, random, sin, type Rng } from "tickwire";

// Lengths are in hundredths of a pixel, since a state has no fractions.
export const WIDTH = 64_000;
export const HEIGHT = 40_000;
const SPEED = 450;
const TURN_RATE = TURN / 64;
const REACH = 2_200;

export interface Ship {
  seat: number;
  x: number;
  y: number;
  heading: number;
  turn: number;
  score: number;
}

const anywhere = (rng: Rng): { x: number; y: number } => ({
  x: random(rng, REACH, WIDTH - REACH),
  y: random(rng, REACH, HEIGHT - REACH),
});

const wrap = (value: number, limit: number): number => (value + limit) % limit;

export default defineGame({
  name: "coins",

  create(_settings, seed) {
    const rng = createRng(seed);
    return { rng, coin: anywhere(rng), ships: [] as Ship[] };
  },

  isCommand: (turn): turn is number => turn === -1 || turn === 0 || turn === 1,

  step(state, { events, emit }) {
    for (const event of events) {
      const { seat } = event;
      const ship = state.ships.find((it) => it.seat === seat);
      if (event.type === "join") state.ships.push({ seat, ...anywhere(state.rng), heading: 0, turn: 0, score: 0 });
      if (event.type === "leave") state.ships = state.ships.filter((it) => it !== ship);
      if (event.type === "do" && ship) ship.turn = event.command;
    }
    for (const ship of state.ships) {
      ship.heading = wrap(ship.heading + ship.turn * TURN_RATE, TURN);
      ship.x = wrap(ship.x + cos(ship.heading, SPEED), WIDTH);
      ship.y = wrap(ship.y + sin(ship.heading, SPEED), HEIGHT);
      if ((ship.x - state.coin.x) ** 2 + (ship.y - state.coin.y) ** 2 < REACH ** 2) {
        ship.score += 1;
        state.coin = anywhere(state.rng);
        emit("scored", ship.seat);
      }
    }
  },

  bot({ ships, coin }, seat) {
    const ship = ships.find((it) => it.seat === seat);
    if (!ship) return [];
    const off = wrap(atan2(coin.y - ship.y, coin.x - ship.x) - ship.heading, TURN);
    const turn = Math.min(off, TURN - off) < 3 * TURN_RATE ? 0 : off < TURN / 2 ? 1 : -1;
    return turn === ship.turn ? [] : [turn];
  },
});
