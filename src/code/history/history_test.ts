import assert from "node:assert/strict";
import { TempTree } from "../../../tests/support/tree.ts";
import { Database } from "../../store/database.ts";
import { readHeadCommit } from "../../system/git/commits.ts";
import { runGit } from "../../system/git/run_git.ts";
import { loadAddedLines } from "./git_log.ts";
import { loadHistory } from "./history.ts";
import { forEachChangeWithTerm, HISTORY_SCHEMA, pruneChanges } from "./storage.ts";

function createDatabase() {
  const database = new Database(":memory:");
  database.exec(HISTORY_SCHEMA);
  return database;
}

function commitFiles(tree, message, ...paths) {
  tree.write(Object.fromEntries(paths.map((path) => [path, message])));
  tree.git("add", "--all");
  tree.git("commit", "--allow-empty", "--allow-empty-message", "--message", message);
}

async function loadChangedPaths(database, tree) {
  const { changes, paths } = await loadHistory(database, tree.root);
  return changes.map(([, , pathIds]) => pathIds.map((id) => paths[id]));
}

function countChangesWithTerm(database, term) {
  let count = 0;
  forEachChangeWithTerm(database, term, () => count++);
  return count;
}

Deno.test("history has the ancestors of HEAD only, and indexes each commit once", async () => {
  using tree = TempTree.createCommittedRepository({ root: "" });
  const database = createDatabase();
  commitFiles(tree, "Shared work", "a");
  assert.deepEqual(await loadChangedPaths(database, tree), [["a"]]);
  commitFiles(tree, "Later work", "b");
  assert.deepEqual(await loadChangedPaths(database, tree), [["b"], ["a"]]);
  tree.git("reset", "--hard", "HEAD~");
  commitFiles(tree, "Rewritten work", "c");
  assert.deepEqual(await loadChangedPaths(database, tree), [["c"], ["a"]]);
  assert.equal(countChangesWithTerm(database, "work"), 3);

  pruneChanges(database, [], 2);
  assert.equal(countChangesWithTerm(database, "work"), 0);
  assert.deepEqual(await loadChangedPaths(database, tree), [["c"], ["a"]]);
});

Deno.test("history reads unusual names and messages under any log settings, and skips empty and huge commits", async () => {
  using tree = TempTree.createCommittedRepository({ root: "" });
  for (
    const setting of ["log.showRoot=false", "log.decorate=full", "color.ui=always", "i18n.logOutputEncoding=UTF-16"]
  ) {
    tree.git("config", ...setting.split("="));
  }
  const names = ["a b", "line\nbreak", "缓存.ts"];
  commitFiles(tree, "Subject\n\nThrottle in the body", ...names);
  commitFiles(tree, "Nothing");
  commitFiles(tree, "", "quiet");
  commitFiles(tree, "Reformat", ...Array.from({ length: 31 }, (_, index) => `many/${index}`));
  const database = createDatabase();
  assert.deepEqual(await loadChangedPaths(database, tree), [["quiet"], names]);
  assert.deepEqual(["throttl", "reformat"].map((term) => countChangesWithTerm(database, term)), [1, 0]);
});

Deno.test("a secret in a commit message is not indexed", async () => {
  using tree = TempTree.createCommittedRepository({ root: "" });
  commitFiles(tree, "Rotate it\n\nDATABASE_URL=postgres://admin:zq7hunter42@db/shop", "a");
  const database = createDatabase();
  await loadHistory(database, tree.root);
  assert.deepEqual(database.values("SELECT term FROM history_postings WHERE term LIKE '%hunter%'"), []);
  assert.equal(countChangesWithTerm(database, "rotat"), 1);
});

Deno.test("a merge commit has the paths that it brought in", async () => {
  using tree = TempTree.createCommittedRepository({ root: "" });
  tree.git("checkout", "-b", "feature");
  commitFiles(tree, "Feature", "feature");
  tree.git("checkout", "main");
  commitFiles(tree, "Other", "other");
  tree.git("merge", "feature", "--message", "Merge");
  tree.git("config", "log.diffMerges", "off");
  const [merge, ...others] = await loadChangedPaths(createDatabase(), tree);
  assert.deepEqual([merge, others.flat().sort()], [["feature"], ["feature", "other"]]);
});

Deno.test("after its timeout, history has the newest commits, and the next call indexes the others", async () => {
  using tree = TempTree.createCommittedRepository({ root: "" });
  const commits = Array.from(
    { length: 1002 },
    (_, index) =>
      `commit refs/heads/long\ncommitter A <a@example.com> ${index} +0000\ndata 4\nWork\nM 644 inline ${
        index % 7
      }\ndata <<.\n${index}\n.\n`,
  );
  await runGit(tree.root, ["fast-import", "--quiet"], { input: commits.join("") });
  tree.git("symbolic-ref", "HEAD", "refs/heads/long");
  const [database, progress] = [createDatabase(), []];
  const options = { historyTimeoutMs: 0, onHistoryProgress: (...counts) => progress.push(counts) };
  const { changes, paths } = await loadHistory(database, tree.root, options);
  assert.deepEqual([changes.length, paths[changes[0][2][0]], progress], [1000, "0", [[1000, 1001]]]);
  assert.equal((await loadHistory(database, tree.root, options)).changes.length, 1001);
});

Deno.test("the added lines of a commit are read under any diff settings, and not fetched by a partial clone", async () => {
  using tree = TempTree.createCommittedRepository({ root: "" });
  commitFiles(tree, "first", "[a].txt", "a.txt");
  const hash = await readHeadCommit(tree.root);
  commitFiles(tree, "second", "[a].txt", "a.txt");
  for (const setting of ["color.ui=always", "diff.external=false", "log.follow=true", "uploadpack.allowFilter=true"]) {
    tree.git("config", ...setting.split("="));
  }
  const keys = [hash, "a-run-id"];
  assert.deepEqual([...await loadAddedLines(tree.root, keys, "[a].txt")], [[hash, ["first"]]]);
  const clone = tree.getSiblingPath("clone");
  tree.git("clone", "--filter=blob:none", `file://${tree.root}`, clone);
  assert.equal((await loadAddedLines(clone, keys, "[a].txt")).size, 0);
});
