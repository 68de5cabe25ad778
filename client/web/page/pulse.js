// A worker that wakes the page. It waits for each answer, so that no beats pile up.

const BEAT_MS = 50;

onmessage = () => setTimeout(() => postMessage(null), BEAT_MS);
postMessage(null);
