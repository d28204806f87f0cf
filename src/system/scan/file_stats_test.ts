import assert from "node:assert/strict";
import { waitUntil } from "../../../tests/support/sandbox.ts";
import { TempTree } from "../../../tests/support/tree.ts";
import { readFileStats, stopStatWorker } from "./file_stats.ts";
import { runStatJob } from "./stat_job.ts";
import { readFileStat } from "./stat_reader.ts";
import { ABSENT } from "./stat_signature.ts";

Deno.test("a batch has the signatures of single stats, on one thread, on two, and from its end", async () => {
  using tree = TempTree.createDirectory({ "a b.txt": "a", "d/中": "" });
  Deno.symlinkSync("d", tree.getPath("link"));
  await waitUntil(() => !readFileStat(tree.root).isRacy);
  const names = ["a b.txt", "d/中", "d/", "link/", "missing", "x".repeat(5000), "link"];
  const paths = Array(300).fill(names).flat();
  const records = {
    bytes: new TextEncoder().encode(paths.map((path) => `0 hash ${path}\0`).join("")),
    count: paths.length,
    skippedFieldCount: 2,
  };
  const expected = [...readFileStats(tree.root, records).signatures];
  const followed = names.map((name) => readFileStat(`${tree.root}/${name}`).statSignature);
  assert.deepEqual(expected, Array(300).fill([...followed.slice(0, -1), expected.at(-1)]).flat());
  assert.deepEqual([followed[4], followed[5], followed[6]], [ABSENT, ABSENT, followed[2]]);
  assert.ok(![ABSENT, followed[2]].includes(expected.at(-1)), "The symlink itself has a signature.");

  try {
    for (let round = 0; round < 5; round++) {
      assert.deepEqual([...readFileStats(tree.root, records, 0).signatures], expected);
    }
  } finally {
    stopStatWorker();
  }
  const { count } = records;
  const stats = { signatures: new Float64Array(count), racyFlags: new Uint8Array(count) };
  runStatJob({ ...records, ...stats, root: tree.root, counters: Int32Array.of(count, count) }, "backward");
  assert.deepEqual([[...stats.signatures], new Set(stats.racyFlags)], [expected, new Set([0])]);
});
