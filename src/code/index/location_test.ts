import assert from "node:assert/strict";
import { TempTree } from "../../../tests/support/tree.ts";
import { listDirectory, removeIfPresent } from "../../system/fs/files.ts";
import { collectIndexGarbage } from "./gc.ts";
import { type IndexLocation, withFreshIndex } from "./location.ts";
import { ProjectIndex } from "./project_index.ts";
import { loadIndexStatus, rebuildIndex } from "./status.ts";

function getLocation(tree: TempTree, overrides: Partial<IndexLocation> = {}): IndexLocation {
  return {
    directory: tree.getSiblingPath("index"),
    checkout: tree.root,
    scanCache: tree.getSiblingPath("scans"),
    ...overrides,
  };
}

/** Returns the refreshed index and the numbers of contents analyzed and stored. */
async function refreshIndex(tree: TempTree, overrides: Partial<IndexLocation> = {}) {
  let analyzedCount = 0;
  const location = getLocation(tree, { onProgress: ({ done }) => analyzedCount = done, ...overrides });
  const index = await withFreshIndex(location, (index) => index);
  return { index, analyzedCount, storedCount: index.database.value("SELECT count(*) FROM contents") };
}

function buildTextFiles(count: number, text: string) {
  return Object.fromEntries(Array.from({ length: count }, (_, number) => [`${number}.txt`, `${text} ${number}`]));
}

Deno.test("only new contents are analyzed, regardless of path, branch or checkout", async () => {
  using tree = TempTree.createCommittedRepository({ "a.txt": "one", "twin.txt": "one", "b.txt": "two" });
  const first = await refreshIndex(tree);
  assert.equal(first.analyzedCount, 2);
  assert.equal((await refreshIndex(tree)).index, first.index);

  tree.write({ "b.txt": "2\r\n2\r\n" });
  const { index, analyzedCount } = await refreshIndex(tree);
  assert.deepEqual([analyzedCount, index.files.get("b.txt")?.lines, index.readText("b.txt")], [1, 2, "2\n2\n"]);
  assert.equal(index.files.get("a.txt"), first.index.files.get("a.txt"));

  tree.git("checkout", ".");
  tree.git("mv", "a.txt", "moved.txt");
  tree.git("worktree", "add", tree.getSiblingPath("other"));
  assert.equal((await refreshIndex(tree)).analyzedCount, 0);
  assert.equal((await refreshIndex(tree, { checkout: tree.getSiblingPath("other") })).analyzedCount, 0);
});

Deno.test("readText returns an empty string for a file that is not indexed", async () => {
  using tree = TempTree.createDirectory({ ".env": "A=1", "a.txt": "a", "../outside": "secret" });
  const { index } = await refreshIndex(tree);
  tree.remove("a.txt");
  Deno.symlinkSync("../outside", tree.getPath("a.txt"));
  assert.deepEqual([".env", "../outside", "a.txt"].map(index.readText), ["", "", ""]);
});

Deno.test("a file that changes while it is being indexed is corrected by the next refresh", async () => {
  using tree = TempTree.createDirectory({
    ...buildTextFiles(200, "note"),
    "last.txt": "a long line of text",
    "gone.txt": "a long line to go",
  });
  await refreshIndex(tree, {
    onProgress() {
      tree.write({ "last.txt": "a\nb\nc" });
      removeIfPresent(tree.getPath("gone.txt"));
    },
  });
  tree.write({ "last.txt": "a long line of text", "gone.txt": "a long line to go" });
  const { index } = await refreshIndex(tree);
  assert.deepEqual([index.files.get("last.txt")?.lines, index.files.get("gone.txt")?.lines], [1, 1]);
});

Deno.test("an interrupted build keeps the contents already analyzed", async () => {
  using tree = TempTree.createDirectory(buildTextFiles(400, "note"));
  const controller = new AbortController();
  await assert.rejects(refreshIndex(tree, { signal: controller.signal, onProgress: () => controller.abort() }), {
    name: "AbortError",
  });

  const { index, analyzedCount } = await refreshIndex(tree);
  assert.equal(index.files.size, 400);
  assert.ok(analyzedCount > 0 && analyzedCount < 400);
});

Deno.test("unused contents are dropped, oldest first, but the last branch's are kept", async () => {
  using tree = TempTree.createDirectory({});
  for (const branch of ["a", "b", "c", "d"]) {
    tree.write(buildTextFiles(120, branch));
    await refreshIndex(tree);
  }
  tree.write(buildTextFiles(120, "c"));
  const { analyzedCount, storedCount } = await refreshIndex(tree);
  assert.deepEqual([analyzedCount, storedCount], [0, 120 + 150]);
  tree.write(buildTextFiles(120, "a"));
  assert.equal((await refreshIndex(tree)).analyzedCount, 120);
});

Deno.test("an open index that is deleted, corrupt or missing a table is rebuilt", async () => {
  using tree = TempTree.createDirectory({ "a.txt": "one" });
  const countContents = () =>
    withFreshIndex(getLocation(tree), ({ database }) => database.value("SELECT count(*) FROM contents"));
  (await refreshIndex(tree)).index.database.exec("DROP TABLE contents");
  assert.equal(await countContents(), 1);
  for (const name of listDirectory(tree.getSiblingPath("index"))) {
    Deno.writeTextFileSync(tree.getSiblingPath(`index/${name}`), "garbage");
  }
  assert.equal(await countContents(), 1);
  removeIfPresent(tree.getSiblingPath("index"));
  assert.equal(await countContents(), 1);
  assert.equal(listDirectory(tree.getSiblingPath("index")).filter((name) => name.endsWith(".db")).length, 1);
});

Deno.test("an error thrown by the callback propagates without a rebuild", async () => {
  using tree = TempTree.createDirectory({ "a.txt": "one" });
  const { index } = await refreshIndex(tree);
  await assert.rejects(withFreshIndex(getLocation(tree), () => JSON.parse("{")), SyntaxError);
  assert.equal((await refreshIndex(tree)).index, index);
});

Deno.test("calls concurrent with a rebuild all get a complete index", async () => {
  using tree = TempTree.createDirectory(buildTextFiles(30, "note"));
  const results = await Promise.all(
    Array.from({ length: 6 }, (_, callIndex) => (callIndex % 2 ? loadIndexStatus : rebuildIndex)(getLocation(tree))),
  );
  for (const { state, files } of results) assert.equal(files, state === "missing" ? 0 : 30);
  assert.equal(results[0].state, "ready");
});

Deno.test("garbage collection frees a deleted checkout's contents, and the index after the last checkout", async () => {
  using tree = TempTree.createDirectory({ "a.txt": "shared" });
  using other = TempTree.createDirectory({ "a.txt": "shared", ...buildTextFiles(200, "only here") });
  const directory = tree.getSiblingPath("index");
  await refreshIndex(tree);
  await refreshIndex(tree, { checkout: other.root });
  removeIfPresent(other.root);
  assert.deepEqual((await collectIndexGarbage(directory, true)).checkouts, [other.root]);
  assert.equal((await refreshIndex(tree)).storedCount, 201);

  assert.ok((await collectIndexGarbage(directory)).bytes > 0);
  const { analyzedCount, storedCount } = await refreshIndex(tree);
  assert.deepEqual([analyzedCount, storedCount], [0, 1]);
  removeIfPresent(tree.root);
  await collectIndexGarbage(directory);
  assert.deepEqual(listDirectory(directory), []);
});

Deno.test("an index whose unsynced build was interrupted is kept, unless the system has restarted since", async () => {
  using tree = TempTree.createDirectory(buildTextFiles(20, "note"));
  const reopenAfterCrash = async (bootTime: number) => {
    (await refreshIndex(tree)).index.database.run("UPDATE state SET unsynced_boot_time = ?", bootTime);
    ProjectIndex.getInstance(tree.getSiblingPath("index")).close();
    return (await refreshIndex(tree)).analyzedCount;
  };
  assert.equal(await reopenAfterCrash(Math.round(Date.now() - Deno.osUptime() * 1000)), 0);
  assert.equal(await reopenAfterCrash(1), 20);
});
