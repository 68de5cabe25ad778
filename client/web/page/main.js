// Loads the wasm and starts the page's parts.

import load, { File, Host } from "./game.js";
import { runFrames } from "./frames.js";
import { Gamepads } from "./gamepads.js";
import { followTyping, listenForInput } from "./input.js";
import { recall, recallFormerSecret, remember, randomTag, takeSecret } from "./memory.js";
import { Menu, toggleFullscreen } from "./menu.js";
import { element, showCrash, showMessage } from "./message.js";
import { decodeFont, decodeImage } from "./painter.js";
import { fetchAsset } from "./rooms.js";
import { Speakers, decodeSound } from "./speakers.js";
import { Visit } from "./visit.js";

const DOWNLOAD_TIME_MS = 60000;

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

  element("program").textContent = host.program();
  if (host.icon() === undefined) showIcon("icon.svg");
  const requests = {
    menu: () => menu.open(),
    leave: () => visit.leave(),
    room: (room, password) => visit.change(room, password),
    save: (text) => download(`${visit.room.room}.jsonl`, text),
  };

  let muted = host.muted;
  let files = 0;
  runFrames(host, canvas, () => {
    gamepads.poll();
    speakers.feed();
    followTyping(host);
    for (let file; (file = File.get(files)); files++) loadFile(host, file, files).catch((error) => visit.leave(error.message));
    for (let request; (request = host.takeRequest()); ) requests[request[0]](...request.slice(1));
    const without = host.without();
    if (document.body.dataset.without !== without) document.body.dataset.without = without;
    if (host.takeFullscreenRequest()) toggleFullscreen();
    if (host.muted !== muted) remember("muted", (muted = host.muted));
    if (host.wantsQuit()) quit(host, visit, menu);
    visit.watchForRoom();
    visit.watchForFailure();
    menu.offerReport(host.takeReport());
    const title = host.title();
    if (document.title !== title) document.title = title;
  });

  window.tickwire = { account: () => JSON.parse(host.account() ?? "null") };
  visit.followLink();
}

async function loadFile(host, file, id) {
  const refuse = (why) => (error) => Promise.reject(new Error(`cannot load ${file.name()}: ${why ?? error.message}`));
  const bytes = file.url() ? await fetchAsset(file.url()).catch(refuse()) : file.bytes().buffer;
  if (id === host.icon()) showIcon(file.url() ?? `data:image/png;base64,${btoa(Array.from(file.bytes(), (byte) => String.fromCharCode(byte)).join(""))}`);
  const decoders = { image: () => decodeImage(id, bytes), font: () => decodeFont(id, bytes), sound: () => decodeSound(file, bytes) };
  await decoders[file.kind()]().catch(refuse("it is damaged, or of a kind that this browser cannot read"));
}

function showIcon(url) {
  document.querySelector("link[rel=icon]").href = url;
  for (const image of document.querySelectorAll(".icon")) Object.assign(image, { src: url, hidden: false });
}

function download(name, text) {
  const href = URL.createObjectURL(new Blob([text]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_TIME_MS);
}

// A page cannot close itself, so quitting goes one step back instead.
function quit(host, visit, menu) {
  if (visit.room) {
    host.stand();
    if (host.without().includes("menu")) visit.leave();
    else menu.open();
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
