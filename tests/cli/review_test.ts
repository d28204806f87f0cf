import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import { statIfPresent } from "../../src/system/fs/files.ts";
import { Agent } from "../support/mcp.ts";
import {
  createDoneTask,
  createMergeProject,
  editLines,
  finishTask,
  listOutcomes,
  showTask,
  startTask,
} from "../support/merge.ts";

const listNumbers = async (sandbox, flags) =>
  (await sandbox.runJson(`task list ${flags}`)).tasks.map(({ number }) => number);

Deno.test("requested changes lead the next claim with their lines, and an approval is for one diff", async () => {
  await using sandbox = await createMergeProject({ review: "always" });
  const task = await createDoneTask(sandbox, "Fix", { "a.txt": editLines({ 3: "first try" }), "b.txt": "b\n" });
  assert.deepEqual([task.review, task.merge_status, task.branch], ["pending", "uncommitted", "istok/1-fix"]);
  assert.deepEqual(listOutcomes(await sandbox.runJson("task merge 1", { code: 1 })), ["1 review_required"]);
  for (const comment of ["a.txt=No line", "a.txt:31=Past the end", "nowhere.txt:1=No file", "b.txt:-1=No old file"]) {
    await sandbox.expectError(["task", "request-changes", 1, "--body", "No", "--comment", comment], "invalid_argument");
  }
  const { task: reopened } = await sandbox.runJson(
    'task request-changes 1 --body "Try again" --comment "a.txt:3-4=Use x=1" --comment "a.txt:-3=Keep this"',
  );
  assert.deepEqual([reopened.state, reopened.review, reopened.merge_status], ["ready", "changes_requested", null]);
  await sandbox.expectError("task approve 1", "invalid_transition");
  assert.match(
    await sandbox.runText("task start 1 --worktree"),
    /Changes requested by .*\nTry again\s+a\.txt:3-4\n +3 \| first try\n +4 \| line 4\n +Use x=1\s+a\.txt:3 \(before the change\)\n +3 \| line 3\n +Keep this/,
  );
  sandbox.write({ "a.txt": editLines({ 3: "second try" }) }, task.checkout);
  assert.equal((await finishTask(sandbox, task)).review, "pending");
  await sandbox.expectError(`task approve 1 --diff-id ${task.diff_id}`, "revision_conflict");
  await sandbox.expectError("task approve 1", "forbidden", { env: { ISTOK_TASK: "1" } });
  assert.equal((await sandbox.runJson("task approve 1")).task.review, "approved");

  await sandbox.runJson("task reopen 1");
  assert.deepEqual((await sandbox.runJson("task start 1 --worktree")).feedback, []);
  sandbox.write({ "a.txt": editLines({ 3: "third try" }) }, task.checkout);
  assert.equal((await finishTask(sandbox, task)).review, "pending");
  await sandbox.runJson("task approve 1");
  assert.deepEqual(listOutcomes(await sandbox.runJson("task merge 1")), ["1 merged"]);
  assert.equal(sandbox.git(["diff", "--name-only", "main~", "main"]), "a.txt\nb.txt");
});

Deno.test("the review queue is riskiest first and follows the review setting", async () => {
  await using sandbox = await createMergeProject({ review: "flagged" });
  await createDoneTask(sandbox, "Docs", { "README.md": "# Shop\n" });
  await createDoneTask(sandbox, "Override", { "GUIDE.md": "# Guide\n" }, { override: true });
  assert.deepEqual(await listNumbers(sandbox, "--review pending"), [2]);
  await sandbox.runJson("project config review always");
  assert.deepEqual(await listNumbers(sandbox, "--review pending"), [2, 1]);
  await sandbox.runJson("project config review never");
  assert.deepEqual(await listNumbers(sandbox, "--review pending"), []);
  await sandbox.expectError("project config review sometimes", "invalid_argument");
  await sandbox.expectError("project config target_branch a..b", "invalid_argument");
});

Deno.test("the merge status follows commits, squashes, rebases, resets and removed checkouts", async () => {
  await using sandbox = await createMergeProject();
  const getStatus = async (number) => (await showTask(sandbox, number)).merge_status;
  const squashed = await createDoneTask(sandbox, "Squashed", { "a.txt": editLines({ 2: "squashed" }) });
  const rebased = await createDoneTask(sandbox, "Rebased", { "a.txt": editLines({ 15: "rebased" }) }, { commit: true });
  const lost = await createDoneTask(sandbox, "Lost", { "a.txt": editLines({ 22: "lost" }) });
  assert.deepEqual([squashed.merge_status, rebased.merge_status], ["uncommitted", "unmerged"]);
  sandbox.commit("Work", squashed.checkout);
  assert.deepEqual(await listNumbers(sandbox, "--merge-status unmerged"), [2, 1]);

  sandbox.write({ "a.txt": editLines({ 29: "main" }) });
  sandbox.commit("Unrelated");
  sandbox.git(["merge", "--squash", squashed.branch]);
  sandbox.commit("Squash");
  sandbox.write({ "a.txt": editLines({ 2: "rewritten", 29: "main" }) });
  sandbox.commit("Rewrite the squashed line");
  assert.deepEqual([await getStatus(1), await getStatus(2), await getStatus(3)], ["merged", "unmerged", "uncommitted"]);

  sandbox.git(["rebase", "-q", "main"], rebased.checkout);
  assert.equal(await getStatus(2), "unmerged");
  sandbox.git(["merge", "--ff-only", rebased.branch]);
  assert.equal(await getStatus(2), "merged");
  sandbox.git(["reset", "-q", "--hard", "HEAD~"]);
  sandbox.git(["worktree", "remove", "--force", lost.checkout]);
  assert.deepEqual([await getStatus(1), await getStatus(2), await getStatus(3)], ["merged", "unmerged", "missing"]);
  assert.deepEqual((await sandbox.runJson("gc")).worktrees.removed, [squashed.checkout]);
});

Deno.test("merged work is verified through its newest commit alone, and a reset before it is still noticed", async () => {
  await using sandbox = await createMergeProject();
  const task = await createDoneTask(sandbox, "First", { "a.txt": editLines({ 2: "first" }) }, { commit: true });
  const base = sandbox.git(["rev-parse", "HEAD"]);
  sandbox.git(["merge", "--ff-only", task.branch]);
  assert.equal((await showTask(sandbox, 1)).merge_status, "merged");
  using database = new DatabaseSync(sandbox.database);
  const insertAnchor = database.prepare("INSERT INTO merge_anchors SELECT id, 'main', ?, NULL FROM projects");
  for (let index = 0; index < 17; index++) sandbox.git(["commit", "-q", "--allow-empty", "-m", `Later ${index}`]);
  const laterCommits = sandbox.git(["rev-list", "-17", "HEAD"]).split("\n");
  for (const commit of laterCommits) insertAnchor.run(commit);

  assert.equal((await showTask(sandbox, 1)).merge_status, "merged");
  const anchors = database.prepare("SELECT merge_commit FROM merge_anchors").all();
  assert.deepEqual(anchors.map(({ merge_commit }) => merge_commit), [laterCommits[0]]);
  sandbox.git(["reset", "-q", "--hard", laterCommits[5]]);
  assert.deepEqual(await listNumbers(sandbox, "--merge-status merged"), [1]);
  sandbox.git(["reset", "-q", "--hard", base]);
  assert.deepEqual(await listNumbers(sandbox, "--merge-status unmerged"), [1]);
});

Deno.test("work that was edited before it was committed is merged, and discarded work is missing", async () => {
  await using sandbox = await createMergeProject();
  await createDoneTask(sandbox, "Rewritten", { "a.txt": editLines({ 2: "first" }) }, { worktree: false });
  await createDoneTask(sandbox, "Formatted", { "a.txt": editLines({ 2: "second" }), "b.txt": "f( 'a' )\ng()\nh()\n" }, {
    worktree: false,
  });
  await createDoneTask(sandbox, "Discarded", { "c.txt": "one\ntwo\n" }, { worktree: false });
  sandbox.write({ "b.txt": 'f("a");\ng();\n', "c.txt": "other\n" });
  sandbox.commit("All at once");
  assert.deepEqual(await listNumbers(sandbox, "--merge-status merged"), [2, 1]);
  assert.deepEqual(await listNumbers(sandbox, "--merge-status missing"), [3]);
});

Deno.test("a worktree gets the included files and then the setup, which runs again after a failure", async () => {
  await using sandbox = await createMergeProject({
    files: { ".gitignore": ".env\ncache/\nbuilt\nprivate\n", ".worktreeinclude": "\uFEFF.env\r\ncache/\r\ndraft\r\n" },
  });
  sandbox.write({ ".env": "PORT=1\n", "cache/deep/file": "x", private: "x", draft: "x" });
  await sandbox.runJson([
    "project",
    "config",
    "worktree_setup",
    'echo offline; test -e "$HOME/online" && cat .env >> built',
  ]);
  assert.match(
    (await sandbox.expectError('task start --title "Café: fix it!" --worktree', "setup_failed")).message,
    /offline/,
  );
  sandbox.write({ online: "" }, sandbox.home);
  const { run } = await sandbox.runJson("task start 1 --worktree");
  assert.equal(sandbox.git(["branch", "--show-current"], run.checkout), "istok/1-cafe-fix-it");
  assert.deepEqual(["cache/deep/file", "private", "draft"].map((path) => !!statIfPresent(`${run.checkout}/${path}`)), [
    true,
    false,
    false,
  ]);
  assert.equal((await sandbox.runJson("task start 1 --worktree")).resumed, true);
  assert.equal(Deno.readTextFileSync(`${run.checkout}/built`), "PORT=1\n");

  sandbox.write({ "work.txt": "work\n" }, run.checkout);
  await sandbox.runJson("task cancel 1");
  assert.deepEqual((await sandbox.runJson("gc")).worktrees.kept.map(({ path }) => path), [run.checkout]);
});

Deno.test("task start --next skips a task until its blocker's work is in the checkout", async () => {
  await using sandbox = await createMergeProject();
  await createDoneTask(sandbox, "Blocker", { "b.txt": "b\n" });
  await sandbox.runJson("task create --title Dependent --priority 0 --blocked-by 1");
  await sandbox.runJson("task create --title Other");
  assert.equal((await sandbox.runJson("task start --next")).task.number, 3);
  assert.deepEqual((await sandbox.expectError("task start --next --worktree", "task_not_ready")).details.blockers, [1]);
  await sandbox.runJson("task merge 1");
  const { task, run, warnings } = await sandbox.runJson("task start --next --worktree");
  assert.deepEqual([task.number, warnings, Deno.readTextFileSync(`${run.checkout}/b.txt`)], [2, [], "b\n"]);
});

Deno.test("over MCP, a worker gets a worktree, both runs hear of an overlap, and only a supervisor approves", async () => {
  await using sandbox = await createMergeProject({ review: "always" });
  await using worker = await Agent.connect(sandbox);
  const other = await startTask(sandbox, "Other");
  const started = await worker.call("task_start", {
    title: "Fix",
    acceptance_criteria: "- Keeps *the* query",
    worktree: true,
  });
  const checkout = /Run \w+ in (\S+)/.exec(started.text)[1];
  sandbox.write({ "a.txt": editLines({ 2: "worker" }) }, checkout);
  sandbox.write({ "a.txt": editLines({ 20: "other" }) }, other.checkout);
  assert.match(
    (await worker.call("task_done", { task_id: 2, note: "Kept the query" })).text,
    /Task 1 also changes a\.txt/,
  );
  assert.deepEqual((await sandbox.runJson("task progress 1 --body Half")).overlaps, [{ task: 2, paths: ["a.txt"] }]);
  assert.match((await worker.call("task_approve", { task_id: 2 })).text, /forbidden/);
  await using supervisor = await Agent.connect(sandbox, "--profile supervisor");
  assert.match((await supervisor.call("task_approve", { task_id: 2 })).text, /^Approved #2/);

  const { markdown } = await sandbox.runJson("task report 2");
  assert.match(
    markdown,
    /^## Fix\n\nKept the query\n[^]*Keeps \*the\* query[^]*`sh check\.sh`: passed[^]*Approved by[^]*`a\.txt` \(modified\)/,
  );
  assert.ok(!markdown.includes(sandbox.root));
});

Deno.test("a file that a later attempt restores is in neither the task's diff nor its merge", async () => {
  await using sandbox = await createMergeProject();
  for (const commit of [false, true]) {
    const files = { "a.txt": editLines({ 3: "unrelated" }), [`${commit}.txt`]: "work\n" };
    const task = await createDoneTask(sandbox, "Fix", files, { commit });
    await sandbox.runJson(`task request-changes ${task.number} --body "Leave a.txt alone"`);
    await sandbox.runJson(`task start ${task.number} --worktree`);
    sandbox.write({ "a.txt": editLines({}) }, task.checkout);
    await finishTask(sandbox, task);
    const diff = await sandbox.runJson(`task diff ${task.number}`);
    assert.deepEqual(diff.files.map(({ path }) => path), [`${commit}.txt`]);
    await sandbox.runJson(`task merge ${task.number}`);
    assert.equal(sandbox.git(["diff", "--name-only", "main~", "main"]), `${commit}.txt`);
  }
});

Deno.test("without worktree_setup, a worktree gets its own copies of the installed dependencies", async () => {
  await using sandbox = await createMergeProject({
    files: {
      "check.sh": "test -f node_modules/tool/index.js\n",
      ".gitignore": "node_modules/\ndist/\n",
      "package.json": "{}",
      "packages/cart/index.js": "",
    },
  });
  sandbox.write({
    "node_modules/tool/index.js": "installed",
    "node_modules/.package-lock.json": "{}",
    "packages/cart/node_modules/nested/index.js": "nested",
    ".venv/pyvenv.cfg": "",
    ".venv/.gitignore": "*\n",
    ".venv/lib/python3/site-packages/shop.pth": `${sandbox.repo}/src\n`,
    "dist/index.js": "",
  });
  Deno.symlinkSync("../packages/cart", `${sandbox.repo}/node_modules/cart`);
  const { run: { checkout }, warnings } = await sandbox.runJson("task start --title Fix --worktree");
  const readFile = (path) => Deno.readTextFileSync(`${checkout}/${path}`);
  assert.deepEqual(warnings, []);
  assert.equal(readFile("packages/cart/node_modules/nested/index.js"), "nested");
  assert.equal(readFile(".venv/lib/python3/site-packages/shop.pth"), `${checkout}/src\n`);
  assert.equal(Deno.realPathSync(`${checkout}/node_modules/cart`), `${checkout}/packages/cart`);
  assert.equal(statIfPresent(`${checkout}/dist`), undefined);

  sandbox.write({ "node_modules/tool/index.js": "edited", "package.json": "{ }" }, checkout);
  assert.equal(Deno.readTextFileSync(`${sandbox.repo}/node_modules/tool/index.js`), "installed");
  await finishTask(sandbox, { number: 1, checkout });
  assert.deepEqual(listOutcomes(await sandbox.runJson("task merge 1")), ["1 merged"]);
});
