// Loads the wasm, which has all of the protocol, the prediction and the repair.

import load from "./game.js";

export * from "./game.js";

// Node cannot fetch a file. A bundler does not see this import, so it stays out of a page.
const files = globalThis.process?.getBuiltinModule?.("node:fs");
await load(files && { module_or_path: files.readFileSync(new URL("game_bg.wasm", import.meta.url)) });
