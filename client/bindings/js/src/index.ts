export { Connection, LocalPlayer } from "./connection.js";
export type { Between, Chat, Events, Notice, Options, Report, Sight, Status } from "./connection.js";
export { defineGame } from "./definition.js";
export type { Event, Game, Player, Step } from "./definition.js";
export { TURN, atan2, cos, createRng, random, sin } from "./math.js";
export type { Rng } from "./math.js";
