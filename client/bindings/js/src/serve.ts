// Serves a game to `tickwire js`, over standard input and output.

import { Console } from "node:console";
import { Worker } from "node:worker_threads";

import { Host } from "./host.js";

// A step that never ends would never see its input close.
const WATCHDOG = `setInterval(() => {
  try {
    process.kill(${process.ppid}, 0);
  } catch {
    process.kill(process.pid, "SIGKILL");
  }
}, 1000);`;

export async function serve(file: URL): Promise<void> {
  globalThis.console = new Console(process.stderr);
  // The terminal sends Ctrl-C to both processes, and the other still needs this one to leave its room.
  process.on("SIGINT", () => undefined);
  new Worker(WATCHDOG, { eval: true, execArgv: [], env: {} }).unref();
  const loaded = await import(file.href).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ERR_UNKNOWN_FILE_EXTENSION") throw error;
    console.error("This Node cannot read TypeScript. Use Node 22.18 or later, or compile the file with tsc first.");
    process.exit(2);
  });
  const host = new Host(loaded.default);
  // `readline` would also end a line at U+2028, which a player's name can hold.
  let rest = "";
  process.stdin.setEncoding("utf8").on("data", (text: string) => {
    const requests = text.split("\n");
    requests[0] = rest + requests[0];
    rest = requests.pop() ?? "";
    requests.forEach((request) => process.stdout.write(`${host.answer(request)}\n`));
  });
  process.stdin.on("end", () => process.exit());
}
