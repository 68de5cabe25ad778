// Uses all of a connection, and returns what it has seen. The C# tests have the same.

import assert from "node:assert/strict";

import { Connection } from "tickwire";

import sampler from "./sampler.js";

export async function play(address, options) {
  const connection = new Connection(sampler, address, options);
  const seen = new Set();
  connection.on("effect", ({ type, length }) => seen.add(`effect ${type} ${length}`));
  connection.on("chat", ({ from, text }) => seen.add(`chat ${from.name} ${from.seat} ${text}`));
  connection.on("notice", ({ kind }) => seen.add(`notice ${kind}`));
  connection.on("report", ({ kind }) => seen.add(`report ${kind}`));
  connection.on("result", ({ outcome }) => seen.add(`result ${typeof outcome.winner}`));
  const until = async (holds) => {
    for (let sight; !((sight = connection.update()) && holds(sight)); ) {
      if (connection.failure) throw new Error(connection.failure);
      await new Promise((done) => setTimeout(done, 10));
    }
  };

  assert.throws(() => connection.order("unlock", true), TypeError);
  assert.throws(() => connection.order("kick", 258), TypeError);
  assert.throws(() => new Connection(sampler, address, { settings: { gaol: 5 } }), /no setting "gaol"/);
  const second = connection.local(1);
  connection.sit("ada", { team: 2 });
  second.sit("bo");
  await until(() => connection.seat !== null && second.seat !== null && connection.status === "live");
  connection.say("héllo <b>");
  for (let count = 0; count < 15; count++) second.send({ length: 500 });
  await until(({ confirmed }) => confirmed.after.big > 2n ** 53n && seen.has("result number"));
  await until(({ players }) => seen.add(`player ${players[0].account} ${players[0].data.team}`));
  if (options.corruptAt) await until(() => seen.has("notice repaired") && seen.has("report desync"));
  if (globalThis.process?.env.FAULT === "crash") {
    connection.send({ length: 1000 });
    await until(() => seen.has("report crash") && seen.has("notice commands-refused") && connection.status === "live");
  }
  await until(() => [...seen].some((it) => it.startsWith("chat")));
  await connection.close();
  return [...seen].sort();
}
