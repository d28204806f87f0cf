import assert from "node:assert/strict";
import { waitUntil } from "../../../tests/support/sandbox.ts";
import { TempTree } from "../../../tests/support/tree.ts";
import { storeUncommittedFiles } from "../content/sources.ts";
import { ContentStore } from "../content/store.ts";
import { computeHash } from "../fs/hashing.ts";
import { listIndexedPaths, loadSeedTable } from "./committed_files.ts";
import { scanCheckout } from "./scan.ts";
import { readFileStat } from "./stat_reader.ts";

/** Does what a claim does, and returns the content store. */
async function storeBase(tree: TempTree): Promise<ContentStore> {
  const [store, cache] = [new ContentStore(tree.getSiblingPath("content")), tree.getSiblingPath("cache")];
  await storeUncommittedFiles(store, cache, await scanCheckout(tree.root, cache), tree.git("rev-parse", "HEAD").trim());
  return store;
}

Deno.test({
  name: "a new worktree's first scan takes known hashes only for files that are as git wrote them",
  ignore: Deno.build.os !== "linux",
  async fn() {
    const names = ["kept", "a b/kept", "edited", "staged", "hidden", "committed", "filtered", "crlf", "executable"];
    using tree = TempTree.createCommittedRepository(Object.fromEntries(names.map((name) => [name, "one\n"])));
    await storeBase(tree);
    tree.write({ committed: "two\n", ".gitattributes": "filtered filter=upper\ncrlf eol=crlf\n" });
    tree.git("add", "--all");
    tree.git("commit", "-m", "Change");
    tree.git("config", "filter.upper.smudge", "tr a-z A-Z");
    tree.git("config", "filter.upper.clean", "tr A-Z a-z");
    const root = tree.getSiblingPath("worktree");
    tree.git("worktree", "add", "--detach", root);
    tree.git("-C", root, "update-index", "--assume-unchanged", "hidden");
    for (const name of ["edited", "staged", "hidden"]) {
      tree.run("touch", "-r", `${root}/${name}`, "../time");
      Deno.writeTextFileSync(`${root}/${name}`, "two\n");
      tree.run("touch", "-r", "../time", `${root}/${name}`);
    }
    Deno.chmodSync(`${root}/executable`, 0o755);
    await waitUntil(() => !readFileStat(`${root}/executable`).isRacy);
    tree.git("-C", root, "add", "--renormalize", "staged");

    const seeded = await loadSeedTable(root, tree.getSiblingPath("cache"));
    assert.deepEqual(seeded.records.map(({ path }) => path), ["a b/kept", "kept"]);
    assert.deepEqual(seeded.findModifiedFiles(root), []);
    const [scan, expected] = await Promise.all(
      ["cache", "empty-cache"].map((name) => scanCheckout(root, tree.getSiblingPath(name))),
    );
    assert.equal(scan.manifest.text, expected.manifest.text);
    const indexedPaths = await listIndexedPaths(scan, tree.git("rev-parse", "HEAD").trim());
    assert.deepEqual([...indexedPaths], [".gitattributes", "a b/kept", "committed", "kept"]);
  },
});

Deno.test("a file that a later commit changed, or whose cached commit was pruned, is compared with git again", async () => {
  using tree = TempTree.createCommittedRepository({ a: "one\n", b: "same\n" });
  const hasStored = async (text: string) => !!(await storeBase(tree)).read(await computeHash(text));
  assert.equal(await hasStored("one\n"), false);
  tree.write({ a: "two\n" });
  tree.git("commit", "--all", "-m", "Change");
  tree.write({ a: "one\n" });
  assert.equal(await hasStored("one\n"), true);

  tree.git("checkout", "--orphan", "other");
  tree.git("rm", "--cached", "b");
  tree.git("commit", "-m", "Start again");
  tree.run("sh", "-c", "git branch -D $(git branch --format='%(refname:short)' | grep -v other)");
  tree.git("reflog", "expire", "--expire=now", "--all");
  tree.git("prune", "--expire=now");
  assert.equal(await hasStored("same\n"), true);
});
