// The loop. It draws at the display's rate, and goes on without drawing while the tab is hidden.

import { hasCrashed, showCrash } from "./message.js";
import { Painter } from "./painter.js";

// With no frame for this long, the browser has stopped drawing the page.
const MAX_FRAME_GAP_MS = 40;

export function runFrames(host, canvas, afterFrame) {
  const painter = new Painter(canvas);
  let lastFrameMs = 0;

  function frame(isDrawn) {
    if (hasCrashed) return;
    try {
      const { clientWidth, clientHeight } = canvas;
      if (isDrawn) painter.begin(clientWidth, clientHeight);
      host.frame(clientWidth, clientHeight, isDrawn ? painter : undefined);
      afterFrame();
    } catch (error) {
      showCrash(String(error));
    }
    lastFrameMs = performance.now();
  }

  requestAnimationFrame(function draw() {
    frame(true);
    if (!hasCrashed) requestAnimationFrame(draw);
  });

  // A hidden tab's timers slow to once a second or a minute, which would cost the seat. A
  // worker's do not.
  const pulse = new Worker("pulse.js");
  pulse.onmessage = () => {
    if (performance.now() - lastFrameMs > MAX_FRAME_GAP_MS) frame(false);
    if (!hasCrashed) pulse.postMessage(null);
  };
}
