import assert from "node:assert/strict";
import { globSync } from "node:fs";
import * as fc from "fast-check";
import { waitUntil } from "../../../tests/support/sandbox.ts";
import { TempTree } from "../../../tests/support/tree.ts";
import { readFileStat } from "../scan/stat_reader.ts";
import { findDotenvFiles } from "./dotenv_search.ts";

Deno.test("after any changes, a cached search finds every .env file of a large checkout", async () => {
  using tree = TempTree.createDirectory(
    Object.fromEntries(Array.from({ length: 200 }, (_, index) => [`a/${index}.txt`, ""])),
  );
  const directory = fc.constantFrom("a", "b", "a/b", "a/b/c", "b/c", "a/node_modules");
  const script = fc.constantFrom('mkdir -p "$1"; : > "$1/.env"', 'rm -f "$1/.env"', 'rm -rf "$1"', 'mv "$1" "$2"');
  const steps = await fc.sample(fc.tuple(script, directory, directory), { seed: 2, numRuns: 30, unbiased: true });
  let foundCount = 0;
  for (const [script, ...directories] of [[":"], ...steps]) {
    tree.run("sh", "-c", `{ ${script}; } 2> /dev/null; touch ../time`, "sh", ...directories);
    await waitUntil(() => !readFileStat(tree.getSiblingPath("time")).isRacy);
    const expected = globSync(`${tree.root}/**/.env`).filter((path) => !path.includes("node_modules")).sort();
    assert.deepEqual(findDotenvFiles(tree.root, tree.getSiblingPath("cache")).sort(), expected);
    foundCount += expected.length;
  }
  assert.ok(foundCount > 0);
});
