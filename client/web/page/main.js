// Loads the wasm and starts the page's parts.

import load, { Host } from "./game.js";
import { runFrames } from "./frames.js";
import { Gamepads } from "./gamepads.js";
import { listenForInput } from "./input.js";
import { recall, recallFormerSecret, remember, randomTag, takeSecret } from "./memory.js";
import { Menu, toggleFullscreen } from "./menu.js";
import { showCrash, showMessage } from "./message.js";
import { Speakers } from "./speakers.js";
import { Visit } from "./visit.js";

function newHost(secret) {
  const host = new Host(location.origin + new URL(".", location).pathname, `guest-${randomTag()}`, secret, recallFormerSecret());
  try {
    host.name = recall("name") ?? host.name;
  } catch {
    // What was stored is no name, and the guest's takes its place.
  }
  remember("name", host.name);
  host.muted = recall("muted") === "true";
  return host;
}

function start([secret]) {
  const canvas = document.getElementById("game");
  const host = newHost(secret);
  const visit = new Visit(host);
  const menu = new Menu(host, visit);
  const gamepads = new Gamepads(host, menu);
  const speakers = new Speakers(host);
  listenForInput(host, canvas);

  let muted = host.muted;
  runFrames(host, canvas, () => {
    gamepads.poll();
    speakers.feed();
    if (host.takeMenuRequest()) menu.open();
    if (host.takeFullscreenRequest()) toggleFullscreen();
    if (host.muted !== muted) remember("muted", (muted = host.muted));
    if (host.wantsQuit()) quit(host, visit, menu);
    visit.watchForFailure();
    menu.offerReport(host.takeReport());
    const title = host.title() ?? "Tickwire";
    if (document.title !== title) document.title = title;
  });

  window.tickwire = { account: () => JSON.parse(host.account() ?? "null") };
  visit.followLink();
}

// A page cannot close itself, so quitting goes one step back instead.
function quit(host, visit, menu) {
  if (visit.room) {
    host.stand();
    menu.open();
  } else {
    host.leave();
    visit.followLink();
  }
}

addEventListener("error", ({ error }) => {
  if (error instanceof WebAssembly.RuntimeError) showCrash(error.message);
});

Promise.all([takeSecret(), load()]).then(start).catch((error) => {
  showMessage("The game did not load", error.message, { retry: () => location.reload() });
});
