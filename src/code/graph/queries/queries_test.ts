import assert from "node:assert/strict";
import * as fc from "fast-check";
import { assertCallers, buildGraph, UNLIMITED_PAGE } from "../../../../tests/support/graph.ts";
import { findCallers } from "./callers.ts";
import { findImpact } from "./impact.ts";
import { findNeighbors } from "./neighbors.ts";
import { findPathsBetween } from "./paths_between.ts";
import { querySymbols } from "./symbols.ts";

const DEEP_TRAVERSAL = { ...UNLIMITED_PAGE, maxDepth: 10 };

const SHOP_FILES = {
  "db/pool.ts": `export interface Store { save(): void }
export class Pool implements Store {
  save() { write(); }
}
export function write() {}
export function save() {}`,
  "db/orders.ts": `import { Store } from "./pool";
export function place(store: Store) {
  store.save();
}
export function unrelated() {}`,
  "web/routes.ts":
    `import { place } from "../db/orders";\nexport const post = () => place(null);\nexport const all = [post];`,
  "web/other.ts": `import { unrelated } from "../db/orders";\nunrelated();`,
  "tests/routes.test.ts": `import { post } from "../web/routes";\ntest("posts", () => post());`,
};

const formatLocations = (entries) => entries.map(({ depth, path, line }) => `${depth} ${path}:${line}`);

Deno.test("a symbol is found by name, qualifier, path or line", async () => {
  const graph = await buildGraph(SHOP_FILES);
  const findNames = (query, kinds) =>
    querySymbols(graph, query, kinds, UNLIMITED_PAGE).symbols.map((it) => it.qualified_name);
  assert.deepEqual(findNames("save"), ["save", "Store.save", "Pool.save"]);
  assert.deepEqual(findNames("save", ["method"]), ["Store.save", "Pool.save"]);
  for (
    const query of [
      "Pool.save",
      "Pool::save",
      "Pool#save",
      "Pool.save()",
      "pool.ts:Pool.save",
      "/checkout/db/pool.ts:3",
    ]
  ) {
    assert.deepEqual(findNames(query), ["Pool.save"], query);
  }
  assert.deepEqual(findNames("db/orders.ts"), ["place", "unrelated"]);
  assert.deepEqual(querySymbols(graph, "POOL", undefined, UNLIMITED_PAGE).similar, ["Pool"]);
  for (const query of ['"', "a-b", "x::y", "it's", "C++", "NOT", "*", "::", "a:", "名前", "web:save"]) {
    assert.deepEqual(findNames(query), []);
  }
  assert.throws(() => findCallers(graph, "missing", UNLIMITED_PAGE), { code: "not_found" });
});

Deno.test("an unqualified name selects the function and lists same-name methods separately", async () => {
  const { ambiguous, namesakes: sameNameSymbols } = assertCallers(await buildGraph(SHOP_FILES), "save", []);
  assert.deepEqual([ambiguous, sameNameSymbols.map((it) => it.qualified_name)], [false, ["Store.save", "Pool.save"]]);
});

Deno.test("a callers query returns transitive callers and the nearest tests", async () => {
  const { callers, tests } = findCallers(await buildGraph(SHOP_FILES), "Pool.save", DEEP_TRAVERSAL);
  assert.deepEqual(formatLocations(callers), ["1 db/orders.ts:3", "2 web/routes.ts:2", "3 tests/routes.test.ts:2"]);
  assert.deepEqual([callers[0].text, callers[0].via], ["store.save();", "Store.save"]);
  assert.deepEqual(formatLocations(tests), ["3 tests/routes.test.ts:2"]);
});

Deno.test("impact traverses references for a symbol and imports for a file", async () => {
  const graph = await buildGraph(SHOP_FILES);
  const symbolImpact = findImpact(graph, "write", DEEP_TRAVERSAL);
  assert.deepEqual(formatLocations(symbolImpact.files), ["1 db/pool.ts:3", "2 db/orders.ts:3", "3 web/routes.ts:2"]);
  assert.deepEqual([formatLocations(symbolImpact.tests), symbolImpact.truncated], [
    ["4 tests/routes.test.ts:2"],
    false,
  ]);
  const fileImpact = findImpact(graph, "db/pool.ts", DEEP_TRAVERSAL);
  assert.deepEqual(formatLocations(fileImpact.files), ["1 db/orders.ts:3", "2 web/other.ts:1", "2 web/routes.ts:1"]);
  const directImpact = findImpact(graph, "db", UNLIMITED_PAGE);
  assert.deepEqual([directImpact.total, directImpact.total_tests, directImpact.truncated], [2, 0, true]);
});

Deno.test("a Go file's impact includes its own package", async () => {
  const graph = await buildGraph({
    "a/a.go": "package a\nfunc one() {}",
    "a/b.go": "package a\nfunc two() { one() }",
    "a/c.go": "package a\nfunc three() {}",
    "a/b_test.go": "package a\nfunc TestTwo() { two() }",
  });
  const { files, tests } = findImpact(graph, "a/a.go", DEEP_TRAVERSAL);
  assert.deepEqual(formatLocations([...files, ...tests]), ["1 a/b.go:2", "2 a/b_test.go:2"]);
});

Deno.test("a path query traverses call, dispatch or import edges", async () => {
  const graph = await buildGraph(SHOP_FILES);
  const findRoutes = (from, to, options = DEEP_TRAVERSAL) =>
    findPathsBetween(graph, from, to, options).paths.map((path) => path.map((step) => step.qualified_name).join(" "));
  assert.deepEqual(findRoutes("post", "write"), ["post place Store.save Pool.save write"]);
  assert.deepEqual(findRoutes("all", "place"), ["all post place"]);
  assert.deepEqual(findRoutes("all", "place", { ...DEEP_TRAVERSAL, kinds: ["calls"] }), []);
  assert.deepEqual(findRoutes("write", "post"), []);
  assert.deepEqual(findRoutes("web/other.ts", "db/pool.ts"), ["web/other.ts db/orders.ts db/pool.ts"]);
  assert.equal(findPathsBetween(graph, "post", "write", UNLIMITED_PAGE).truncated, true);
});

Deno.test("neighbor pagination interleaves edge kinds and omits no entry", async () => {
  const users = Array.from({ length: 9 }, (_, index) => `function user${index}() { hub(); }`).join("\n");
  const graph = await buildGraph({ "a.ts": `function leaf() {}\nfunction hub() { leaf(); lost(); }\n${users}` });
  const pages = [0, 4, 8].map((offset) => findNeighbors(graph, "hub", { ...UNLIMITED_PAGE, limit: 4, offset }));
  assert.ok(pages[0].neighbors.some(({ name }) => name === "leaf"));
  assert.deepEqual([pages[0].total, pages[0].unresolved], [10, 1]);
  assert.deepEqual(pages.flatMap(({ neighbors }) => neighbors), findNeighbors(graph, "hub", UNLIMITED_PAGE).neighbors);
});

Deno.test("in any star-export graph, a caller is found if and only if its module reaches the definition", async () => {
  const exportGraphs = fc.array(fc.subarray([0, 1, 2, 3, 4, 5]), { minLength: 6, maxLength: 6 });
  const property = fc.asyncProperty(exportGraphs, async (exportGraph) => {
    const files = { "m0.ts": "export function target() {}" };
    exportGraph.forEach((sources, index) => {
      files[`m${index}.ts`] = (files[`m${index}.ts`] ?? "") +
        sources.map((source) => `\nexport * from "./m${source}";`).join("");
      files[`use${index}.ts`] = `import { target as it } from "./m${index}"; function user${index}() { it(); }`;
    });
    const exportingModules = new Set([0]);
    for (const moduleIndex of exportingModules) {
      exportGraph.forEach((sources, index) => sources.includes(moduleIndex) && exportingModules.add(index));
    }
    const { unresolved } = assertCallers(
      await buildGraph(files),
      "target",
      [...exportingModules].map((index) => `user${index}`),
    );
    assert.equal(unresolved, exportGraph.length - exportingModules.size);
  });
  await fc.assert(property, { seed: 4, numRuns: 30 });
});

Deno.test("chains of base classes and of configurations may be deeper than the call stack", async () => {
  const links = Array.from({ length: 4000 }, (_, index) => [index + 1, index]);
  const classes = links.map(([next, base]) => `class C${next}(C${base}): pass\n`).join("");
  const graph = await buildGraph({
    "chain.py": `class C0:\n  def root(self): pass\n${classes}def user():\n  C4000().root()\n`,
    "t0.json": '{ "compilerOptions": { "paths": { "@/*": ["./*"] } } }',
    ...Object.fromEntries(links.map(([next, base]) => [`t${next}.json`, `{ "extends": "./t${base}.json" }`])),
    "tsconfig.json": '{ "extends": "./t4000.json" }',
    "a.ts": "export function aliased() {}",
    "b.ts": 'import { aliased } from "@/a";\nfunction importer() { aliased(); }',
  });
  assertCallers(graph, "root", ["user"]);
  assertCallers(graph, "aliased", ["importer"]);
});

Deno.test("impact reads its first level whatever its size, and stops before a level that exceeds maxBytes", async () => {
  const texts = {
    "base.c": "int base(void) { return 1; }",
    "first.c": "static int local(void) { return base(); }\nint first(void) { return local(); }",
    "second.c": "int second(void) { return first() + local(); }",
  };
  const graph = await buildGraph(texts);
  const summarize = (maxBytes) => {
    const { files, depth, truncated } = findImpact(graph, "base", { ...UNLIMITED_PAGE, maxDepth: 6 }, maxBytes);
    return [files.map(({ path }) => path), depth, truncated];
  };
  assert.deepEqual(summarize(0), [["first.c"], 1, true]);
  assert.deepEqual(summarize(texts["base.c"].length + texts["first.c"].length), [["first.c"], 2, true]);
  assert.deepEqual(summarize(Infinity), [["first.c", "second.c"], 4, false]);
});

Deno.test("C: a call that fits several definitions counts for the impact of all of them, but not of one", async () => {
  const graph = await buildGraph({
    "slab/free.c": "void release(void *p) {}",
    "slob/free.c": "void release(void *p) {}",
    "driver/card.c": "void stop(void) { release(0); }",
  });
  const summarize = (query) => {
    const { files, unresolved } = findImpact(graph, query, UNLIMITED_PAGE);
    return [files.map(({ path }) => path), unresolved];
  };
  assert.deepEqual(summarize("release"), [["driver/card.c"], 0]);
  assert.deepEqual(summarize("slab/free.c:release"), [[], 1]);
});
