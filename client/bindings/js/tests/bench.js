// The cost of a tick and of a rollback in wasm, for the game in the file that is named.

import { pathToFileURL } from "node:url";

import { measure } from "../dist/core.js";
import { Host } from "../dist/host.js";

const [tick, rollback] = measure(new Host((await import(pathToFileURL(process.argv[2]))).default));
console.log(`a tick takes ${tick.toFixed()} ns, and a rollback of eight ${rollback.toFixed()} ns`);
