import assert from "node:assert/strict";
import {
  buildFinishCommand,
  createSandboxWithRun,
  FAILING_EDIT,
  PASSING_EDIT,
  SHOP_FILES,
} from "../support/fixtures.ts";
import { asActor, Sandbox } from "../support/sandbox.ts";

const DONE = "task done 1 --note Done";
const DONE_UNCHANGED = `${DONE} --justification Unchanged`;

Deno.test("an unmodified main checkout is not evidence for changes in a worktree, and --dir moves the run permanently", async () => {
  await using sandbox = await createSandboxWithRun();
  await sandbox.runJson("check add test -- sh test.sh");
  const worktree = sandbox.addWorktree("pricing");
  sandbox.write(FAILING_EDIT, worktree);
  for (const cwd of [sandbox.repo, worktree]) {
    const { hint, details } = await sandbox.expectError(DONE, "checkout_missing", { cwd });
    assert.deepEqual([/--dir/.test(hint), details.candidates], [true, [worktree]]);
  }
  await sandbox.expectError(`${DONE} --dir ${worktree}`, "evidence_failed");
  await sandbox.expectError(DONE, "evidence_failed");
  sandbox.write(PASSING_EDIT, worktree);
  assert.equal((await sandbox.runJson(DONE_UNCHANGED)).evidence.checkout, worktree);
  assert.match(await sandbox.runText("task show 1"), /moved the run to .*pricing/);
});

Deno.test("ending the run first does not make the main checkout valid evidence", async () => {
  await using sandbox = await createSandboxWithRun();
  const worktree = sandbox.addWorktree("pricing");
  sandbox.write(FAILING_EDIT, worktree);
  sandbox.commit("Reprice", worktree);
  await sandbox.runJson("run validate --task 1 -- sh test.sh");
  await sandbox.runJson(buildFinishCommand(sandbox.initialRun));
  await sandbox.expectError(DONE, "checkout_missing");

  await sandbox.runJson("task start --title Elsewhere", { cwd: worktree });
  sandbox.write({ "cart.txt": "" }, worktree);
  await sandbox.runJson("task handoff 2 --note Nearly --release", { cwd: worktree });
  await sandbox.expectError("task done 2 --note Done", "checkout_missing");
});

Deno.test("another run's worktree is not a candidate checkout, and a pass applies only to its own checkout", async () => {
  await using sandbox = await createSandboxWithRun();
  const [otherWorktree, unusedWorktree] = [sandbox.addWorktree("theirs"), sandbox.addWorktree("spare")];
  await sandbox.runJson("task start --title Other", asActor("other", { cwd: otherWorktree }));
  sandbox.write(FAILING_EDIT, otherWorktree);
  await sandbox.runJson("run validate --task 1 -- sh test.sh");
  await sandbox.expectError(`${buildFinishCommand(sandbox.initialRun)} --dir ${unusedWorktree}`, "evidence_stale");
  await sandbox.expectError(`${DONE} --dir ${sandbox.home}`, "project_not_found");
  assert.equal((await sandbox.runJson(DONE_UNCHANGED)).evidence.checkout, unusedWorktree);
});

Deno.test("a CLI lease is bound to its actor and checkout", async () => {
  await using sandbox = await createSandboxWithRun();
  const cwd = sandbox.addWorktree("second");
  await sandbox.expectError("task start 1", "active_run_exists", { cwd });
  await sandbox.expectError("run validate --task 1 -- sh test.sh", "lease_invalid", { cwd });
  await sandbox.expectError(DONE, "active_run_exists", { cwd });
  assert.equal((await sandbox.runJson("task start", { cwd })).run, null);

  await sandbox.runJson(`task start --title Steered --dir ${cwd}`);
  assert.equal((await sandbox.runJson("run validate --task 2 -- sh test.sh")).run.checkout, cwd);
});

Deno.test("a run whose checkout was removed continues in the checkout given by --dir", async () => {
  await using sandbox = await Sandbox.createProject(SHOP_FILES);
  await sandbox.runJson("check add test -- sh test.sh");
  const cwd = sandbox.addWorktree("brief");
  const { run } = await sandbox.runJson("task start --title Reprice", { cwd });
  sandbox.git(["worktree", "remove", cwd]);
  assert.match((await sandbox.expectError(DONE, "checkout_missing")).hint, /--dir/);
  assert.equal((await sandbox.runJson(`run show ${run.id}`)).evidence, null);
  assert.equal((await sandbox.runJson("task start 1 --dir .")).run.id, run.id);
  assert.equal((await sandbox.runJson(DONE_UNCHANGED)).evidence.checkout, sandbox.repo);
});

Deno.test("a claim warns about a shared checkout and about missing commits of a blocker", async () => {
  await using sandbox = await Sandbox.createProject(SHOP_FILES);
  await sandbox.runJson("check add test -- sh test.sh");
  const cwd = sandbox.addWorktree("base");
  await sandbox.runJson("task start --title Base", { cwd });
  sandbox.write({ "cart.txt": "" }, cwd);
  sandbox.commit("Add the cart", cwd);
  await sandbox.runJson(DONE, { cwd });
  assert.match(
    (await sandbox.runJson("task start --title Next --blocked-by 1")).warnings.join(),
    /lacks the commits .*task 1/,
  );
  sandbox.git(["merge", "-q", "base"]);
  const { warnings } = await sandbox.runJson("task start --title Also --blocked-by 1", asActor("other"));
  assert.equal(warnings.length, 1);
  assert.match(warnings[0], /shared with the live run of task 2 \(tester\)/);
});

Deno.test("a takeover in another checkout reports the previous checkout, and unmodified files are not evidence", async () => {
  await using sandbox = await Sandbox.createProject(SHOP_FILES);
  await sandbox.runJson("check add test -- sh test.sh");
  const worktree = sandbox.addWorktree("pricing");
  await sandbox.runJson("task start --title Reprice", asActor("first", { cwd: worktree }));
  sandbox.write({ "lint.sh": "[ -f price.txt ]\n" }, worktree);
  await sandbox.runJson("task handoff 1 --note Nearly --release", asActor("first", { cwd: worktree }));

  const { warnings } = await sandbox.runJson("task start 1");
  assert.ok(warnings[0].includes(`istok task start 1 --dir ${worktree}`), warnings[0]);
  assert.deepEqual((await sandbox.expectError(DONE, "checkout_missing")).details.candidates, [worktree]);
  await sandbox.runJson(`task start 1 --dir ${worktree}`);
  assert.equal((await sandbox.runJson(DONE)).evidence.checkout, worktree);
});

Deno.test("a claim warns about missing changes from a blocker's earlier run", async () => {
  await using sandbox = await Sandbox.createProject(SHOP_FILES);
  await sandbox.runJson("check add test -- sh test.sh");
  const worktreeOptions = { cwd: sandbox.addWorktree("pricing") };
  await sandbox.runJson("task start --title Reprice", worktreeOptions);
  sandbox.write({ "lint.sh": "[ -f price.txt ]\n" }, worktreeOptions.cwd);
  await sandbox.runJson("task handoff 1 --note Nearly --release", worktreeOptions);
  assert.deepEqual((await sandbox.runJson("task start 1", worktreeOptions)).warnings, []);
  await sandbox.runJson(DONE, worktreeOptions);
  const { warnings } = await sandbox.runJson("task start --title Announce --blocked-by 1");
  assert.match(warnings[0], /lacks the changes of its blocker, task 1/);
});

for (const layout of ["a separate git directory", "a submodule's git directory"]) {
  Deno.test(`with ${layout}, a run has only its own commits, and changes in the other checkout are detected`, async () => {
    await using sandbox = Sandbox.createRepository(SHOP_FILES);
    const gitDirectory = `${sandbox.root}/shop.git`;
    sandbox.git(["init", "-q", "--separate-git-dir", gitDirectory]);
    if (layout.includes("submodule")) sandbox.git(["config", "core.worktree", "../repo"]);
    const worktree = sandbox.addWorktree("pricing");
    await sandbox.runJson("init");
    await sandbox.runJson("check add test -- sh test.sh");
    for (const [index, [cwd, other]] of [[sandbox.repo, worktree], [worktree, sandbox.repo]].entries()) {
      const done = `task done ${index + 1} --note Done`;
      await sandbox.runJson("task start --title Reprice", { cwd });
      sandbox.write({ "cart.txt": `${index}` }, other);
      sandbox.commit("Add the cart", other);
      assert.deepEqual((await sandbox.expectError(done, "checkout_missing", { cwd })).details.candidates, [other]);
      assert.deepEqual(
        (await sandbox.runJson(`${done} --justification Unchanged --dir ${cwd}`, { cwd })).evidence.commits,
        [],
      );
    }
  });
}
