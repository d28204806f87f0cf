import assert from "node:assert/strict";
import { TempTree } from "../../../../tests/support/tree.ts";
import { withFreshIndex } from "../../index/location.ts";
import { ProjectIndex } from "../../index/project_index.ts";
import { searchCode } from "../search.ts";

Deno.test("a new process that starts from the saved file list finds what a new index finds", async () => {
  const notes = Array.from({ length: 300 }, (_, number) => [`${number}.txt`, `note ${number}`]);
  using tree = TempTree.createDirectory({ ...Object.fromEntries(notes), "logo.png": "x", "data.bin": "\0" });
  const search = (directoryName: string) => {
    const directory = tree.getSiblingPath(directoryName);
    ProjectIndex.getInstance(directory).close();
    return withFreshIndex({ directory, checkout: tree.root, scanCache: tree.getSiblingPath("scans") }, (index) => ({
      files: index.files.values().map(({ path, size, lines }) => [path, size, lines]).toArray(),
      skipped: [...index.skipped],
      results: ["ledger note 7", "shop/ledger.txt"].map((query) => searchCode(index, { query, limit: 5 })),
    }));
  };
  assert.deepEqual(await search("index"), await search("index"));
  tree.write({ "7.txt": "a\nledger\n", "shop/ledger.txt": "note", "data.bin": "now text", "8.txt": "\0" });
  tree.remove("0.txt");
  tree.remove("logo.png");
  assert.deepEqual(await search("index"), await search("new index"));
});
