import assert from "node:assert/strict";
import { UNLIMITED_PAGE } from "../../../tests/support/graph.ts";
import { TempTree } from "../../../tests/support/tree.ts";
import { getGraph } from "../graph/graph.ts";
import { runWithParsedFiles } from "../graph/on_demand.ts";
import { findCallers } from "../graph/queries/callers.ts";
import { findImpact } from "../graph/queries/impact.ts";
import { parseRemainingFiles } from "../index/deferred_parsing.ts";
import { withFreshIndex } from "../index/location.ts";
import { buildIndex, completeIndex } from "../index/status.ts";
import { retrieveCode } from "./retrieve.ts";
import { searchCode } from "./search.ts";

const FILES = {
  "shop/tax.py": "RATE = 2\n\n\ndef compute_tax(price):\n    return price * RATE\n",
  "shop/cart.py": "from shop.tax import compute_tax\n\n\ndef total(price):\n    return price + compute_tax(price)\n",
  "shop/views.py": "from shop.cart import total\n\n\ndef show():\n    return total(1)\n",
  "tools/report.py": "from shop.tax import compute_tax as tax\n\n\ndef report():\n    return tax(3)\n",
  "tools/unrelated.py": "def sleep():\n    pass\n",
};

function getLocation(tree, maxEagerBytes = 0) {
  const directory = tree.getSiblingPath(`index ${maxEagerBytes}`);
  return { directory, checkout: tree.root, scanCache: tree.getSiblingPath("scans"), maxEagerBytes };
}

function queryGraph(location, maxBytes, runQuery) {
  return withFreshIndex(location, (index) => runWithParsedFiles(index, maxBytes, (it) => runQuery(getGraph(it))));
}

const findTaxImpact = (graph) => findImpact(graph, "compute_tax", { ...UNLIMITED_PAGE, maxDepth: 6 });

Deno.test("a search finds a definition before any file is parsed", async () => {
  // Enough files for the settings of a bulk build.
  const notes = Object.fromEntries(Array.from({ length: 20 }, (_, number) => [`${number}.txt`, `note ${number}`]));
  using tree = TempTree.createDirectory({ ...FILES, ...notes });
  const { results: [first] } = await withFreshIndex(
    getLocation(tree),
    (index) => searchCode(index, { query: "compute_tax", limit: 3 }),
  );
  assert.deepEqual([first.path, first.line_start, first.reasons[0]], ["shop/tax.py", 4, "defines compute_tax"]);
  const { state, pending_files } = await buildIndex(getLocation(tree));
  assert.deepEqual([state, pending_files], ["partial", 5]);
});

Deno.test("a graph query parses only the files that it needs, and then agrees with the complete graph", async () => {
  using tree = TempTree.createDirectory(FILES);
  assert.deepEqual(
    await queryGraph(getLocation(tree), Infinity, findTaxImpact),
    await queryGraph(getLocation(tree, Infinity), 0, findTaxImpact),
  );
  assert.deepEqual(await withFreshIndex(getLocation(tree), ({ pending }) => pending.listPaths()), [
    "tools/unrelated.py",
  ]);
});

Deno.test("uses in the files that a query may not parse are listed as occurrences", async () => {
  using tree = TempTree.createDirectory(FILES);
  const result = await queryGraph(getLocation(tree), 1, (graph) => findCallers(graph, "compute_tax", UNLIMITED_PAGE));
  assert.equal(result.total, 0);
  assert.deepEqual(
    result.occurrence_sites.map(({ path, line, reason }) => `${path}:${line} ${reason}`).sort(),
    ["shop/cart.py:1 unparsed", "shop/cart.py:5 unparsed", "tools/report.py:1 unparsed"],
  );
});

Deno.test("a claim on a partial index delivers the same function as on a complete one", async () => {
  using tree = TempTree.createDirectory(FILES);
  const retrieve = async (location) =>
    (await retrieveCode(location, { title: "compute_tax rounds badly", body: "" }, 4000)).snippets[0];
  assert.deepEqual({ ...await retrieve(getLocation(tree)), score: 0 }, {
    ...await retrieve(getLocation(tree, Infinity)),
    score: 0,
  });
});

Deno.test("a completed index equals one that was parsed at once, also if a file was edited while it was pending", async () => {
  using tree = TempTree.createDirectory(FILES);
  await withFreshIndex(getLocation(tree), async (index) => {
    tree.write({ "shop/cart.py": "def other():\n    pass\n" });
    assert.deepEqual((await parseRemainingFiles(index, {})).pending.listPaths(), ["shop/cart.py"]);
    tree.write(FILES);
  });
  const describeIndex = async (location) => ({
    status: await completeIndex(location),
    impact: await queryGraph(location, 0, findTaxImpact),
    search: await withFreshIndex(location, (index) => searchCode(index, { query: "RATE total", limit: 9 })),
  });
  assert.deepEqual(await describeIndex(getLocation(tree)), await describeIndex(getLocation(tree, Infinity)));
});
