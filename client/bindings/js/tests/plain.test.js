import assert from "node:assert/strict";
import { test } from "node:test";

import { Host } from "../dist/host.js";
import { TURN, atan2, cos, createRng, sin } from "../dist/index.js";

function match(game) {
  const host = new Host({ name: "test", step() {}, ...game });
  return { host, created: host.answer('["create",{},"7"]') };
}

test("what is not plain is named by its path", () => {
  const loop = {};
  loop.next = loop;
  for (const [value, words] of [
    [0.5, "state.list[1].it is 0.5, which is no whole number"],
    [NaN, "no whole number"],
    [2 ** 60, "needs a bigint"],
    [2n ** 64n, "over 64 bits"],
    [new Map(), "is Map, which is not plain"],
    [[undefined], "it[0] is undefined"],
    [loop, "holds itself"],
    ["😀".slice(0, 1), "half of a character"],
  ]) {
    const { created } = match({ create: () => ({ list: [1, { it: value }] }) });
    assert.ok(created.startsWith("!") && created.includes(words), created);
  }
});

test("a small bigint is still one after a load, and one that could not be is refused", () => {
  const create = () => ({ gold: 5n, state: 1, rng: createRng(0n), ids: [] });
  const { host } = match({ create, bigints: ["ids"] });
  host.answer('["load",1,{"gold":6,"state":2,"rng":{"state":3,"increment":109},"ids":[4,[0.5,"18446744073709551615"]]}]');
  assert.deepEqual(host.stateOf(1), { gold: 6n, state: 2, rng: { state: 3n, increment: 109n }, ids: [4n, 2n ** 64n - 1n] });
  host.stateOf(1).debt = 1n;
  assert.match(host.answer('["save",1]'), /state.debt is 1, a bigint, so add "debt"/);
});

test("a forged state changes nothing, and reaches no prototype", () => {
  const validate = ({ score }) => assert.equal(typeof score, "number");
  const { host } = match({ create: () => ({ score: 1 }), validate });
  for (const forged of ["7", "[]", '{"score":"x"}', '{"score":[0.5,"9007199254740993"]}']) {
    assert.ok(host.answer(`["load",1,${forged}]`).startsWith("!"), forged);
  }
  assert.equal(host.answer('["save",1]'), '{"score":1}');
  host.answer('["load",1,{"score":2,"__proto__":{"hidden":1}}]');
  assert.equal(host.stateOf(Number(host.answer('["clone",1]'))).hidden, undefined);
});

test("angles wrap, and lengths are whole", () => {
  assert.deepEqual([sin(TURN / 4, 100), cos(-TURN / 2, 100), sin(TURN / 12, 1000), atan2(-5, 0)], [100, -100, 500, (TURN * 3) / 4]);
  assert.throws(() => sin(0, 0.5), RangeError);
});

test("a step that returns another state, and a bigint outside the state, are refused", () => {
  const step = '["step",1,1,30,[],[]]';
  const create = () => ({ score: 1 });
  assert.match(match({ create, step: (state) => ({ ...state }) }).host.answer(step), /in place/);
  assert.match(match({ create, step: (_, { emit }) => emit({ gold: 5n }) }).host.answer(step), /effect.gold is 5, a bigint/);
  assert.match(match({ create, settings: { gold: 5n } }).host.answer('["describe"]'), /settings.gold is 5, a bigint/);
});
