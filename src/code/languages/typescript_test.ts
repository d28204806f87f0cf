import assert from "node:assert/strict";
import { assertCallers, assertNeighbors, buildGraph, parseDefinitions } from "../../../tests/support/graph.ts";

Deno.test("TypeScript: the outline lists definitions and merges overloads", async () => {
  const text = `export function open(a: string): Pool;
    export function open(a: any) {
      const retry = () => {};
      const local = 1;
    }
    interface Closer { close(): void; size: number }
    export abstract class Pool {
      private count = 0;
      drain = () => {};
    }
    const LIMIT = 1, api = { get() {} };
    export { api };
    export namespace Net { export type Port = number; }
    enum Mode { Fast }
    export default function () {}`;
  assert.deepEqual(await parseDefinitions("a.ts", text), [
    "+function open 1-5",
    "function open.retry 3-3",
    "interface Closer 6-6",
    "method Closer.close 6-6",
    "field Closer.size 6-6",
    "+class Pool 7-10",
    "field Pool.count 8-8",
    "+method Pool.drain 9-9",
    "constant LIMIT 11-11",
    "+constant api 11-11",
    "+method api.get 11-11",
    "+module Net 13-13",
    "+type Net.Port 13-13",
    "enum Mode 14-14",
    "+function default 15-15",
  ]);
});

Deno.test("TypeScript: callers resolve through renamed, default, star and cyclic re-exports", async () => {
  const graph = await buildGraph({
    "lib/core.ts": "export function work() {}\nexport const alias = work;\nexport default work;",
    "lib/index.ts":
      `export { work as labour, default as main, default } from "./core.js"; export * as all from "./core";`,
    "ring/a.ts": `export * from "./b"; export * from "../lib";`,
    "ring/b.ts": `export * from "./a"; export { labour as toil } from "./a"; export { lost } from "./a";`,
    "use.ts": `
      import anything, { labour as job, main, all } from "./lib";
      import * as ring from "./ring/b";
      import { alias } from "./lib/core";
      import core = require("./lib/core");
      function byDefault() { anything(); }
      function renamed() { job(); }
      function defaultRenamed() { main(); }
      function namespaced() { all.work(); }
      function cyclic() { ring.toil(); ring.lost(); }
      function aliased() { alias(); }
      function required() { core.work.call(null); }
      async function dynamic() { const { work: w } = await import("./lib/core"); w(); }
      function onlyMentions() { return [job]; }`,
  });
  const callers = ["byDefault", "renamed", "defaultRenamed", "namespaced", "cyclic", "aliased", "required", "dynamic"];
  assertCallers(graph, "work", callers);
  assertCallers(graph, "lib/index.ts:labour", callers);
  assertCallers(graph, "toil", callers);
});

Deno.test("TypeScript: a local name shadows an import", async () => {
  const graph = await buildGraph({
    "a.ts": "export function run() {}",
    "b.ts": `import { run } from "./a";
      function parameter(run: () => void) { run(); }
      function destructured({ x: [run] }: any) { run(); }
      function hoisted() { run(); function run() {} }
      function lifted() { { var run = other; } run(); }
      function caught() { try {} catch (run) { run(); } }
      function looped(all) { for (const run of all) run(); }
      function afterBlock() { { const run = 1; } run(); }
      function method(job) { job.run(); }`,
  });
  const { unresolved_sites } = assertCallers(graph, "a.ts:run", ["afterBlock"]);
  assert.deepEqual(unresolved_sites.map(({ name }) => name), ["method"]);
});

Deno.test("TypeScript: imports resolve through paths, baseUrl and extends in JSONC configurations", async () => {
  const graph = await buildGraph({
    "config/base.json": `{ // shared\n "compilerOptions": { "baseUrl": "..", /* root */
      "paths": { "@/*": ["missing/*", "src/*"], "@util": ["src/util/index.ts"], }, }, }`,
    "tsconfig.json": `{ "extends": ["./loop", "./config/base"] }`,
    "loop.json": `{ "extends": "./tsconfig.json" }`,
    "web/tsconfig.json": `{ "references": [{ "path": "./tsconfig.app.json" }] }`,
    "web/tsconfig.app.json": `{ "compilerOptions": { "paths": { "~/*": ["../src/*"] } } }`,
    "broken/tsconfig.json": "{ not json",
    "src/util/index.ts": "export function tidy() {}",
    "src/a.ts": `import { tidy } from "@/util"; function pattern() { tidy(); }`,
    "src/b.ts": `import { tidy } from "@util"; function exact() { tidy(); }`,
    "src/c.ts": `import { tidy } from "src/util"; function fromBase() { tidy(); }`,
    "web/d.ts": `import { tidy } from "~/util"; function referred() { tidy(); }`,
    "broken/e.ts": `import { tidy } from "@/util"; function lost() { tidy(); }`,
  });
  assert.equal(assertCallers(graph, "tidy", ["pattern", "exact", "fromBase", "referred"]).unresolved, 1);
});

Deno.test("TypeScript: workspace packages resolve to their source and dependencies as external", async () => {
  const graph = await buildGraph({
    "package.json": `{ "dependencies": { "lodash": "4" } }`,
    "packages/core/package.json":
      `{ "name": "@shop/core", "main": "dist/main.js", "imports": { "#x/*": "./src/*.ts" } }`,
    "packages/core/src/main.ts": "export function merge() {}",
    "packages/core/src/own.ts": `import { merge } from "#x/main"; function privately() { merge(); }`,
    "packages/kit/package.json": `{ "name": "kit", "exports": { "./t/*": { "import": "./dist/tools/*.js" } } }`,
    "packages/kit/src/tools/all.ts": `export * from "@shop/core";`,
    "app/a.ts": `import { merge } from "@shop/core"; function main() { merge(); }`,
    "app/b.ts": `import { merge } from "kit/t/all"; function subpath() { merge(); }`,
    "app/c.ts": `import { merge } from "lodash"; function foreign() { merge(); }`,
  });
  const { unresolved, external } = assertCallers(graph, "merge", ["main", "subpath", "privately"]);
  assert.deepEqual({ unresolved, external }, { unresolved: 0, external: 1 });
});

Deno.test("TypeScript: methods are found through declared types, inheritance and interfaces", async () => {
  const graph = await buildGraph({
    "pool.ts": `export interface Closer { close(): void }
      export class Base<T> { constructor() {} reset() {} }
      export class Pool extends Base<string> implements Closer {
        constructor() { super(); }
        close() { this.reset(); }
        reset() { super.reset(); }
      }
      export class Door { close() {} }
      export async function open(): Promise<Pool> { return new Pool(); }`,
    "use.ts": `import { Closer, Door, open, Pool } from "./pool";
      class Shop {
        spare?: Pool | null;
        constructor(private main: Pool) {}
        field() { this.spare?.close(); }
        parameter() { [1].forEach(() => this.main.close()); }
      }
      async function awaited() { (await open()).close(); }
      function each(pools: Pool[]) { for (const pool of pools) pool.close(); }
      function dispatched(closer: Closer) { closer.close(); }
      function other() { new Door().close(); }`,
  });
  const { callers } = assertCallers(graph, "Pool.close", [
    "Shop.field",
    "Shop.parameter",
    "awaited",
    "each",
    "dispatched",
  ]);
  assert.deepEqual(callers.map(({ via }) => via), [null, null, null, null, "Closer.close"]);
  assertCallers(graph, "Door.close", ["other"]);
  assertCallers(graph, "Pool.reset", ["Pool.close"]);
  assertCallers(graph, "Base.reset", ["Pool.reset"]);
  assertCallers(graph, "Pool.constructor", ["open"]);
  assertCallers(graph, "Base.constructor", ["Pool.constructor"]);
  assertNeighbors(graph, "Base", "in", "extends", ["Pool"]);
  assertNeighbors(graph, "Pool", "out", "implements", ["Closer"]);
  assertNeighbors(graph, "Closer.close", "in", "overrides", ["Pool.close"]);
});

Deno.test("TSX: an element calls its component", async () => {
  const graph = await buildGraph({
    "panel.tsx": "export default function Panel() { return <div />; }\nexport function div() {}",
    "app.tsx": `import Box, { div } from "./panel"; const App = () => <div><Box>\n</Box></div>;`,
  });
  assertCallers(graph, "Panel", ["App"]);
  assertCallers(graph, "div", []);
});

Deno.test("TypeScript: a receiver's type is inferred from symbol keys, instanceof and ?? operands", async () => {
  const graph = await buildGraph({
    "a.ts": `const kPool = Symbol();
      class Pool { close() {} tune(): this { return this; } }
      class Shop { [kPool]: Pool; keyed() { this[kPool].close(); } }
      function tested(x: unknown) { if (x instanceof Pool && ready) { x.close(); } }
      function otherBranch(x: any) { if (x instanceof Pool) return; else x.close(); }
      function fallback(x) { (x ?? new Pool()).tune().close(); }`,
  });
  assert.equal(assertCallers(graph, "close", ["Shop.keyed", "tested", "fallback"]).unresolved, 1);
});
