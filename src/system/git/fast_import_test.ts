import assert from "node:assert/strict";
import { Sandbox } from "../../../tests/support/sandbox.ts";
import { writeTempCommits } from "./fast_import.ts";
import { readEntries } from "./trees.ts";

Deno.test("temporary commits take any path, swap files and directories, and leave no reference", async () => {
  await using sandbox = Sandbox.createRepository({ "file": "1", "directory/inner": "1" });
  const entry = (await readEntries(sandbox.repo, "HEAD")).get("file");
  const paths = ['a "b"\\\n c', "directory", "file/inner", "File", "é "];
  const edits = [
    [],
    [...paths.map((path) => [path, entry]), ["file", null], ["directory/inner", null]],
    paths.map((path) => [path, null]),
  ];
  const tree = sandbox.git(["rev-parse", "HEAD^{tree}"]);
  const [same, swapped, empty] = await writeTempCommits(sandbox.repo, tree, edits);
  assert.equal(same.tree, tree);
  assert.deepEqual(await readEntries(sandbox.repo, swapped.tree), new Map(paths.map((path) => [path, entry])));
  assert.equal((await readEntries(sandbox.repo, empty.tree)).size, 0);
  assert.equal(sandbox.git(["rev-list", empty.commit]), [empty.commit, swapped.commit, same.commit].join("\n"));
  assert.equal(sandbox.git(["for-each-ref", "--format=%(refname)"]), "refs/heads/main");
});
