// The fan-out workload on `ws` or on socket.io: node rooms.js ws|socket.io
// Clients are put in rooms of 8 as they come, and each room is sent a frame 30 times a second.

import { createServer } from "node:http";
import { Server } from "socket.io";
import { WebSocketServer } from "ws";

const ROOM_SIZE = 8;
const PERIOD_MS = 1000 / 30;

const http = createServer();
const rooms = [];
let broadcast;

function seat(client) {
  if ((rooms.at(-1)?.clients.length ?? ROOM_SIZE) == ROOM_SIZE) {
    rooms.push({ name: `${rooms.length}`, clients: [], frame: Buffer.alloc(12, "a") });
  }
  rooms.at(-1).clients.push(client);
  return rooms.at(-1);
}

if (process.argv[2] == "ws") {
  new WebSocketServer({ server: http }).on("connection", client => {
    const room = seat(client);
    client.on("message", command => command.copy(room.frame)).on("error", () => {});
  });
  broadcast = room => room.clients.forEach(client => client.send(room.frame));
} else {
  const io = new Server(http, { transports: ["websocket"] });
  io.on("connection", client => {
    const room = seat(client);
    client.join(room.name);
    client.on("c", command => room.frame.write(command));
  });
  // As text, since binary data would take a second WebSocket frame.
  broadcast = room => io.to(room.name).emit("f", room.frame.toString("latin1"));
}

let due = performance.now();
function tick() {
  rooms.forEach(broadcast);
  due = Math.max(due + PERIOD_MS, performance.now());
  setTimeout(tick, due - performance.now());
}
tick();
http.listen(0, "127.0.0.1", () => console.log(http.address().port));
