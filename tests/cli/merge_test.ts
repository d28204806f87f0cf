import assert from "node:assert/strict";
import { statIfPresent } from "../../src/system/fs/files.ts";
import {
  createDoneTask,
  createMergeProject,
  editLines,
  finishTask,
  listOutcomes,
  showTask,
  startTask,
  writeHook,
} from "../support/merge.ts";
import { Sandbox } from "../support/sandbox.ts";

const readRepoFile = (sandbox, path) => Deno.readTextFileSync(`${sandbox.repo}/${path}`);
const listTrailers = (sandbox, branch = "main") =>
  sandbox.git(["log", "--reverse", "--format=%(trailers:key=Istok-Task,valueonly)", branch]).split(/\s+/).filter(
    Boolean,
  );

Deno.test("a batch merges in dependency order with one run of the checks, once, and its worktrees are removed", async () => {
  await using sandbox = await createMergeProject({ files: { "old.txt": editLines({ 1: "old" }) } });
  const binary = Uint8Array.of(0, 255, 1, 13, 10);
  const first = await createDoneTask(sandbox, "Edit both", {
    "old.txt": editLines({ 1: "old", 20: "edited" }),
    "logo.bin": binary,
  });
  const second = await startTask(sandbox, "Rename");
  sandbox.git(["mv", "old.txt", "new.txt"], second.checkout);
  sandbox.commit("Rename the file", second.checkout);
  sandbox.write({ "run.sh": "true\n" }, second.checkout);
  Deno.chmodSync(`${second.checkout}/run.sh`, 0o755);
  await finishTask(sandbox, second);
  await sandbox.runJson("task reopen 1");
  await sandbox.runJson("task dependency add 1 --blocker 2");
  await sandbox.runJson("task start 1 --worktree");
  await finishTask(sandbox, first);

  assert.deepEqual((await sandbox.expectError("task merge 1", "task_not_ready")).details.blockers, [2]);
  const objectCount = sandbox.git(["count-objects"]);
  assert.deepEqual(listOutcomes(await sandbox.runJson("task merge --all --dry-run")), ["2 merged", "1 merged"]);
  assert.equal(sandbox.git(["count-objects"]), objectCount);

  const result = await sandbox.runJson("task merge 1 2");
  assert.deepEqual([listOutcomes(result), result.check_runs], [["2 merged", "1 merged"], 1]);
  const head = sandbox.git(["rev-parse", "main"]);
  assert.equal(result.tasks[1].commit, head);
  assert.equal(readRepoFile(sandbox, "new.txt"), editLines({ 1: "old", 20: "edited" }));
  assert.deepEqual(Deno.readFileSync(`${sandbox.repo}/logo.bin`), binary);
  assert.match(sandbox.git(["ls-tree", "main", "run.sh", "old.txt"]), /^100755 .*run\.sh$/);
  assert.match(sandbox.git(["log", "--format=%s"]), /^Rename the file$/m);
  assert.deepEqual(listTrailers(sandbox), ["2", "1"]);
  assert.equal(sandbox.git(["status", "--porcelain"]), "");
  assert.equal(sandbox.git(["branch", "--format=%(refname:short)"]), "main");
  assert.equal(sandbox.git(["worktree", "list"]).split("\n").length, 1);
  assert.equal(statIfPresent(first.checkout), undefined);

  assert.deepEqual(listOutcomes(await sandbox.runJson("task merge 1")), ["1 merged"]);
  assert.equal(sandbox.git(["rev-parse", "main"]), head);
});

Deno.test("a conflict and a pair that fails only together reopen the later task, which merges after rework", async () => {
  await using sandbox = await createMergeProject();
  await createDoneTask(sandbox, "Left", { left: "", "a.txt": editLines({ 5: "left" }) });
  const right = await createDoneTask(sandbox, "Right", { right: "" });
  const conflicting = await createDoneTask(sandbox, "Conflict", {
    "a.txt": editLines({ 5: "other" }),
    "kept.txt": "kept\n",
  });
  await createDoneTask(sandbox, "Independent", { "b.txt": "b\n" }, { commit: true });

  const result = await sandbox.runJson("task merge --all", { code: 1 });
  assert.deepEqual(listOutcomes(result), ["1 merged", "2 checks_failed reopened", "3 conflict reopened", "4 merged"]);
  assert.deepEqual(listTrailers(sandbox), ["1", "4"]);
  assert.ok(statIfPresent(`${right.checkout}/right`));
  assert.match(
    await sandbox.runText("task start 2 --worktree"),
    /The merge into main failed[^]*left and right disagree/,
  );

  const claim = await sandbox.runJson("task start 3 --worktree");
  assert.deepEqual([claim.run.checkout, claim.feedback[0].data.paths], [conflicting.checkout, ["a.txt"]]);
  sandbox.commit("First attempt", conflicting.checkout);
  sandbox.git(["merge", "-X", "theirs", "main", "-m", "Merge main"], conflicting.checkout);
  sandbox.write({ "a.txt": editLines({ 5: "left and other" }) }, conflicting.checkout);
  await finishTask(sandbox, conflicting);
  assert.deepEqual((await sandbox.runJson("task diff 3")).files.map(({ path }) => path), ["a.txt", "kept.txt"]);
  assert.deepEqual(listOutcomes(await sandbox.runJson("task merge 3")), ["3 merged"]);
  assert.deepEqual([readRepoFile(sandbox, "a.txt"), readRepoFile(sandbox, "kept.txt")], [
    editLines({ 5: "left and other" }),
    "kept\n",
  ]);
});

Deno.test("work that is uncommitted in the target's checkout is committed without the user's other edits", async () => {
  await using sandbox = await createMergeProject();
  await createDoneTask(sandbox, "Elsewhere", { "a.txt": editLines({ 28: "three" }) });
  sandbox.write({ "notes.txt": "mine\n" });
  await createDoneTask(sandbox, "One", { "a.txt": editLines({ 2: "one" }), "b.txt": "b\n" }, { worktree: false });
  await createDoneTask(sandbox, "Two", { "a.txt": editLines({ 2: "two" }) }, { worktree: false });
  await sandbox.expectError("task merge 3", "task_not_ready");

  assert.deepEqual(listOutcomes(await sandbox.runJson("task merge 2")), ["2 merged"]);
  assert.equal(`${sandbox.git(["show", "main:a.txt"])}\n`, editLines({ 2: "one" }));
  assert.equal(readRepoFile(sandbox, "a.txt"), editLines({ 2: "two" }));
  assert.deepEqual(listOutcomes(await sandbox.runJson("task merge --all")), ["1 merged", "3 merged"]);
  assert.equal(readRepoFile(sandbox, "a.txt"), editLines({ 2: "two", 28: "three" }));
  assert.equal(sandbox.git(["status", "--porcelain"]), "?? notes.txt");
});

Deno.test("a merge never overwrites an edited or ignored file, and leaves the task done", async () => {
  await using sandbox = await createMergeProject();
  await createDoneTask(sandbox, "Edit", { "a.txt": editLines({ 2: "task" }) });
  await createDoneTask(sandbox, "Add", { "local.txt": "task\n" });
  sandbox.write({ "a.txt": editLines({ 25: "mine" }), "local.txt": "mine\n", ".git/info/exclude": "local.txt\n" });
  const head = sandbox.git(["rev-parse", "main"]);
  const result = await sandbox.runJson("task merge --all", { code: 1 });
  assert.deepEqual(listOutcomes(result), ["1 conflict", "2 conflict"]);
  assert.match(result.tasks[0].detail, /uncommitted edits to a\.txt/);
  assert.match(result.tasks[1].detail, /local\.txt/);
  assert.deepEqual([readRepoFile(sandbox, "a.txt"), readRepoFile(sandbox, "local.txt")], [
    editLines({ 25: "mine" }),
    "mine\n",
  ]);
  assert.equal(sandbox.git(["rev-parse", "main"]), head);

  sandbox.git(["switch", "-q", "--detach"]);
  assert.deepEqual(listOutcomes(await sandbox.runJson("task merge --all")), ["1 merged", "2 merged"]);
  assert.deepEqual([sandbox.git(["rev-parse", "HEAD"]), readRepoFile(sandbox, "a.txt")], [
    head,
    editLines({ 25: "mine" }),
  ]);
});

Deno.test("a target that moves during the checks is checked again, and a failing target reopens no task", async () => {
  await using sandbox = await createMergeProject();
  await createDoneTask(sandbox, "Left", { left: "" });
  await createDoneTask(sandbox, "Other", { other: "" });
  sandbox.write(
    { during_check: `cd '${sandbox.repo}' && touch right && git add right && git commit -qm Right` },
    sandbox.home,
  );
  assert.deepEqual(listOutcomes(await sandbox.runJson("task merge 1", { code: 1 })), ["1 checks_failed reopened"]);
  assert.equal(sandbox.git(["log", "-1", "--format=%s"]), "Right");

  sandbox.write({ bad: "" });
  sandbox.commit("Break main");
  const result = await sandbox.runJson("task merge 2", { code: 1 });
  assert.deepEqual(listOutcomes(result), ["2 checks_failed"]);
  assert.match(result.tasks[0].detail, /fails on main itself[^]*found bad/);
});

Deno.test("the user's hooks, identity and signing settings apply to the commits of a merge", async () => {
  await using sandbox = await createMergeProject();
  await createDoneTask(sandbox, "Tidy", { "tidy.txt": "tidy\n" });
  await createDoneTask(sandbox, "Debug", { "debug.txt": "DEBUG\n" });
  await createDoneTask(sandbox, "WIP", { "wip.txt": "wip\n" });
  writeHook(sandbox, "pre-commit", "if git diff --cached --name-only | xargs grep -H DEBUG; then exit 1; fi");
  writeHook(sandbox, "commit-msg", 'grep -q WIP "$1" && exit 1; echo "Hooked: yes" >> "$1"');
  const signer = `${sandbox.home}/sign`;
  Deno.writeTextFileSync(signer, "#!/bin/sh\nexit 2\n", { mode: 0o755 });
  sandbox.write({
    ".gitconfig": `[includeIf "gitdir:${sandbox.repo}/"]\npath = work\n`,
    work: `[user]\nname = Ada\n[commit]\ngpgSign = true\n[gpg]\nprogram = ${signer}\n`,
  }, sandbox.home);
  const env = { GIT_AUTHOR_NAME: undefined };
  assert.match((await sandbox.expectError("task merge --all", "git_failed", { env })).message, /failed to sign/);
  assert.equal((await showTask(sandbox, 1)).state, "done");

  Deno.writeTextFileSync(
    signer,
    "#!/bin/sh\ncat >/dev/null; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; echo SIGNATURE\n",
  );
  const result = await sandbox.runJson("task merge --all", { code: 1, env });
  assert.deepEqual(listOutcomes(result), ["1 merged", "2 checks_failed reopened", "3 checks_failed"]);
  assert.match(result.tasks[1].detail, /debug\.txt:DEBUG/);
  assert.match(sandbox.git(["cat-file", "commit", "main"]), /^author Ada [^]*^gpgsig SIGNATURE[^]*^Hooked: yes/m);
});

Deno.test("a merge takes the finished work only, and keeps a worktree that holds more", async () => {
  await using sandbox = await createMergeProject();
  const extended = await createDoneTask(sandbox, "Extended", { "b.txt": "proven\n" }, { commit: true });
  sandbox.write({ "b.txt": "later\n" }, extended.checkout);
  sandbox.commit("Later", extended.checkout);
  const dirty = await createDoneTask(sandbox, "Dirty", { "c.txt": "proven\n" });
  sandbox.write({ "draft.txt": "draft\n" }, dirty.checkout);
  const lost = await createDoneTask(sandbox, "Lost", { "d.txt": "kept\n" });
  Deno.removeSync(lost.checkout, { recursive: true });

  const result = await sandbox.runJson("task merge --all");
  assert.deepEqual([listOutcomes(result), result.skipped.map(({ number }) => number)], [["1 merged", "2 merged"], [3]]);
  assert.equal(readRepoFile(sandbox, "b.txt"), "proven\n");
  assert.deepEqual(result.worktrees.kept.map(({ reason }) => reason), [
    "it has unmerged commits that change b.txt",
    "it has uncommitted changes to draft.txt",
  ]);
  assert.deepEqual(listOutcomes(await sandbox.runJson("task merge 3")), ["3 merged"]);
  assert.equal(readRepoFile(sandbox, "d.txt"), "kept\n");
  Deno.removeSync(`${dirty.checkout}/draft.txt`);
  sandbox.git(["worktree", "lock", dirty.checkout]);
  assert.equal((await sandbox.runJson("gc")).worktrees.kept[1].reason, "it is locked");
  sandbox.git(["worktree", "unlock", dirty.checkout]);
  assert.deepEqual((await sandbox.runJson("gc")).worktrees.removed, [dirty.checkout]);
  assert.equal(sandbox.git(["branch", "--format=%(refname:short)"]), "istok/1-extended\nmain");
});

Deno.test("a project in a subdirectory merges into another branch, with line endings converted", async () => {
  await using sandbox = Sandbox.createRepository({
    "app/check.sh": "test -f b.txt\n",
    ".gitattributes": "*.txt text eol=crlf\n",
  });
  sandbox.git(["branch", "release"]);
  const root = sandbox.repo;
  sandbox.repo += "/app";
  await sandbox.runJson("init .");
  await sandbox.runJson("project config review never");
  const task = await startTask(sandbox, "Add");
  sandbox.write({ "b.txt": "one\r\ntwo\r\n" }, task.checkout);
  await sandbox.runJson("run validate --task 1 -- sh check.sh");
  await finishTask(sandbox, task);
  await sandbox.expectError("task merge 1 --into nowhere", "not_found");
  const result = await sandbox.runJson("task merge 1 --into release");
  assert.deepEqual([listOutcomes(result), result.check_runs], [["1 merged"], 1]);
  assert.equal(sandbox.git(["show", "release:app/b.txt"], root), "one\ntwo");
  assert.deepEqual([listTrailers(sandbox), (await showTask(sandbox, 1)).merge_status], [[], "merged"]);
});

Deno.test("without git a task has no merge status, and worktrees and merges fail clearly", async () => {
  await using sandbox = await createMergeProject();
  Deno.removeSync(`${sandbox.repo}/.git`, { recursive: true });
  assert.match(
    (await sandbox.expectError("task start --title Fix --worktree", "git_failed")).message,
    /not in a git repository/,
  );
  const task = await createDoneTask(sandbox, "Fix", { "b.txt": "b\n" }, { worktree: false });
  assert.deepEqual([task.number, task.merge_status], [1, null]);
  await sandbox.expectError("task merge 1", "git_failed");
  await sandbox.expectError("task merge", "invalid_argument");
});

Deno.test("the checks of a merge get the dependencies that the merged files declare", async () => {
  const check = "cmp package.json node_modules/installed\n";
  await using sandbox = await createMergeProject({
    files: { "check.sh": check, ".gitignore": "node_modules/\n", "package.json": "{}" },
  });
  sandbox.write({ "node_modules/installed": "{}" });
  await sandbox.runJson([
    "project",
    "config",
    "worktree_setup",
    "mkdir -p node_modules && cp package.json node_modules/installed",
  ]);
  await createDoneTask(sandbox, "Upgrade", { "package.json": "{ }", "node_modules/installed": "{ }" });
  await createDoneTask(sandbox, "Other", { "b.txt": "b\n" });
  for (const number of [1, 2]) {
    assert.deepEqual(listOutcomes(await sandbox.runJson(`task merge ${number}`)), [`${number} merged`]);
  }
  assert.equal(readRepoFile(sandbox, "node_modules/installed"), "{}");
  assert.equal(sandbox.git(["worktree", "list"]).split("\n").length, 1);
});
