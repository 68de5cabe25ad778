// The relay's rooms, and links to them.

const ANSWER_TIME_MS = 5000;

async function fetchText(path) {
  const response = await fetch(path, { cache: "no-store", signal: AbortSignal.timeout(ANSWER_TIME_MS) });
  if (response.status === 404) return null;
  if (!response.ok) throw new Error(`it answered with status ${response.status}`);
  return response.text();
}

// Tells the wasm of the rooms, for following a link or starting one.
export const fetchRooms = async (host) => (host.listRooms((await fetchText("rooms")) ?? ""), true);

export const searchRooms = async (filter) => JSON.parse(await fetchText(`rooms?${new URLSearchParams(filter)}`));

// The room that has this name, even if it is only stored.
export const fetchRoom = (name) => fetchText(`rooms/${encodeURIComponent(name)}`);

// The game is part of a link, so that the link opens the room again once it has closed.
export function linkTo({ room, game, key, carrier }, options = {}) {
  const link = new URL(location.href);
  link.hash = new URLSearchParams({ ...options, room, game, ...(key && { key }), ...(carrier && { carrier }) });
  return link.href;
}

export const readLink = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export const linkValue = (name) => new URLSearchParams(location.hash.slice(1)).get(name) ?? undefined;

// A file that a game has shipped with `asset!`.
export async function fetchAsset(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`the relay answered with status ${response.status}`);
  return response.arrayBuffer();
}
