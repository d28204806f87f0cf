import assert from "node:assert/strict";
import { assertCallers, assertNeighbors, buildGraph, parseDefinitions } from "../../../tests/support/graph.ts";

Deno.test("JavaScript: assignments define functions and methods", async () => {
  const text = `const fs = require("fs");
    function Queue() {}
    Queue.prototype.push = function () {};
    exports.make = () => new Queue();
    class Stack { #top; static of() {} }
    module.exports.Queue = Queue;`;
  assert.deepEqual(await parseDefinitions("a.js", text), [
    "+function Queue 2-2",
    "+method push 3-3",
    "+function make 4-4",
    "class Stack 5-5",
    "field Stack.#top 5-5",
    "method Stack.of 5-5",
  ]);
});

Deno.test("JavaScript: callers resolve through CommonJS modules", async () => {
  const graph = await buildGraph({
    "lib/whole.js": "module.exports = function whole() {};",
    "lib/parts.js": "function one() {}\nmodule.exports = { first: one, two() {}, three: () => {} };",
    "lib/named.cjs": "exports.four = function () {};\nexports.own = () => exports.four();",
    "lib/index.js": `module.exports = { ...require("./parts"), entire: require("./whole") };`,
    "relay.js": `module.exports = require("./lib");`,
    "use.js": `
      const call = require("./lib/whole");
      const { first: uno, entire } = require("./lib");
      const relay = require("./relay"), four = require("./lib/named.cjs").four;
      function a() { call(); }
      function b() { entire(); }
      function c() { uno(); }
      function d() { relay.two(); require("./lib/parts").three(); }
      function e() { (0, four)(); }`,
    "use.mjs":
      `import parts from "./lib/parts.js"; import it from "./lib/whole.js"; function f() { parts.two(); it(); }`,
  });
  assertCallers(graph, "whole", ["a", "b", "f"]);
  assertCallers(graph, "one", ["c"]);
  assertCallers(graph, "two", ["d", "f"]);
  assertCallers(graph, "three", ["d"]);
  assertCallers(graph, "four", ["e", "own"]);
});

Deno.test("JavaScript: callers resolve through an entry file that re-exports the default export", async () => {
  const graph = await buildGraph({
    "index.js": `module.exports = require("./lib/app");`,
    "lib/app.js": `exports = module.exports = create;
      function create() {}
      var app = {};
      app.start = function () { this.listen(); };
      app.listen = function () {};`,
    "loop/a.js": `module.exports = require("./b");`,
    "loop/b.js": `module.exports = require("./a");`,
    "use/a.js": `const shop = require("../"); function required() { shop(); require("../loop/a")(); }`,
    "use/b.mjs": `import shop from ".."; function imported() { shop(); }`,
  });
  assertCallers(graph, "create", ["required", "imported"]);
  assertCallers(graph, "listen", ["app.start"]);
});

Deno.test("JavaScript: method calls resolve on prototypes, classes and object literals", async () => {
  const graph = await buildGraph({
    "a.js": `export function Queue() { this.clear(); }
      Queue.prototype.clear = function () {};
      Queue.prototype.reset = function () { this.clear(); };
      export const api = { get() {}, refresh() { this.get(); } };
      export default class { stop() {} }`,
    "b.js": `import Base, { api, Queue } from "./a.js";
      class Shop extends Base {
        constructor() { this.queue = new Queue(); }
        close() { this.queue.clear(); this.stop(); api.get(); }
        later() { setTimeout(function () { this.stop(); }); }
      }`,
  });
  assertCallers(graph, "Queue.clear", ["Queue", "Queue.reset", "Shop.close"]);
  assertCallers(graph, "api.get", ["api.refresh", "Shop.close"]);
  assert.equal(assertCallers(graph, "stop", ["Shop.close"]).unresolved, 1);
  assertNeighbors(graph, "Shop", "out", "extends", ["default"]);
});
