// The frame loop of the example `tally`.

import load, { Player } from "./game.js";

await load();
const player = Player.open(location.origin);
requestAnimationFrame(function frame() {
  document.body.textContent = player.frame();
  requestAnimationFrame(frame);
});
