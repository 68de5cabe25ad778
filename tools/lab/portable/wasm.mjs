// Prints the results of the module that is named on the command line. It is given no imports, so
// a simulation that asks its host for anything fails to load.
import { readFileSync } from "node:fs";

const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]));
const start = instance.exports.results() >>> 0;
const bytes = new Uint8Array(instance.exports.memory.buffer, start);
process.stdout.write(bytes.subarray(0, bytes.indexOf(0)));
