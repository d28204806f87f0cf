import assert from "node:assert/strict";
import { createSandboxWithRun, FAILING_EDIT, SHOP_FILES } from "../support/fixtures.ts";
import { Sandbox } from "../support/sandbox.ts";

async function resolveProjectCheckout(sandbox, cwd) {
  const { project, checkout } = await sandbox.runJson("project show", { cwd });
  return [project.name, checkout];
}

Deno.test("init is idempotent, suggests a check, and never registers the home directory by default", async () => {
  await using sandbox = Sandbox.createRepository({ "go.mod": "module shop\n" });
  assert.match((await sandbox.expectError("task list", "project_not_found")).hint, /istok init/);
  assert.match(await sandbox.runText("init --name shop"), /istok check add test -- go test \.\/\.\.\./);
  Deno.symlinkSync(sandbox.repo, `${sandbox.root}/link`);
  const { project, created } = await sandbox.runJson("init link", { cwd: sandbox.root });
  assert.deepEqual([project.name, project.root, created], ["shop", sandbox.repo, false]);
  assert.equal((await sandbox.runJson("project show --dir link", { cwd: sandbox.root })).project.id, project.id);
  for (const cwd of [sandbox.home, "/"]) await sandbox.expectError("init", "invalid_argument", { cwd });
  await sandbox.expectError("init missing", "checkout_missing");
});

Deno.test("the innermost project is selected, in worktrees too, and a nested project covers only its subtree", async () => {
  await using sandbox = await Sandbox.createProject({
    "apps/web/src/a.txt": "",
    "apps/website/b.txt": "",
    "apps/web/t.sh": ":",
  });
  await sandbox.runJson("init apps/web");
  for (
    const checkoutRoot of [
      sandbox.repo,
      sandbox.addWorktree("beside"),
      sandbox.addWorktree("inside", `${sandbox.repo}/.trees/inside`),
    ]
  ) {
    assert.deepEqual(await resolveProjectCheckout(sandbox, `${checkoutRoot}/apps/web/src`), [
      "web",
      `${checkoutRoot}/apps/web`,
    ]);
    assert.deepEqual(await resolveProjectCheckout(sandbox, `${checkoutRoot}/apps/website`), ["repo", checkoutRoot]);
  }
  const cwd = `${sandbox.root}/beside/apps/web`;
  assert.equal((await sandbox.runJson("init", { cwd })).created, false);
  await sandbox.runJson("task create --title Unclaimed", { cwd });
  await sandbox.runJson("check add test -- sh t.sh", { cwd });
  sandbox.write({ "src/a.txt": "inside", "../website/b.txt": "outside" }, cwd);
  const { evidence } = await sandbox.runJson("task done 1 --note Done", { cwd });
  assert.deepEqual(evidence.changed_files, [{ path: "src/a.txt", change: "modified" }]);
  assert.equal((await sandbox.runJson("task list")).total, 0);
});

Deno.test("the worktrees of a bare repository share one project", async () => {
  await using sandbox = Sandbox.createRepository();
  const [bare, one, two] = ["shop.git", "one", "two"].map((name) => `${sandbox.root}/${name}`);
  sandbox.git(["clone", "-q", "--bare", ".", bare]);
  for (const path of [one, two]) sandbox.git(["worktree", "add", "-q", path], bare);
  await sandbox.runJson("init --name shop", { cwd: one });
  assert.deepEqual(await resolveProjectCheckout(sandbox, two), ["shop", two]);
});

Deno.test("evidence is recorded in a directory that is not a git repository", async () => {
  await using sandbox = Sandbox.createRepository();
  const cwd = `${sandbox.root}/plain`;
  sandbox.write({ ...SHOP_FILES, "cover.sh": "sh test.sh && echo $$ > coverage.out\n" }, cwd);
  for (const command of ["init", "task start --title Reprice", "run validate --task 1 -- sh cover.sh"]) {
    await sandbox.runJson(command, { cwd });
  }
  sandbox.write(FAILING_EDIT, cwd);
  await sandbox.expectError("task done 1 --note Done", "evidence_failed", { cwd });
  sandbox.write(SHOP_FILES, cwd);
  assert.equal(
    (await sandbox.runJson("task done 1 --note Done --justification Unchanged", { cwd })).evidence.level,
    "checked",
  );
});

Deno.test("the error in a moved repository suggests a rebind that keeps its tasks and open run", async () => {
  await using sandbox = await createSandboxWithRun({ "cover.sh": "echo $$ > coverage.out\n" });
  await sandbox.runJson("run validate --task 1 -- sh cover.sh");
  const cwd = `${sandbox.root}/elsewhere`;
  Deno.renameSync(sandbox.repo, cwd);
  const { hint } = await sandbox.expectError("task list", "project_not_found", { cwd });
  assert.equal((await sandbox.runJson(/`istok (project rebind .*?)`/.exec(hint)[1], { cwd })).project.root, cwd);
  assert.equal(
    (await sandbox.runJson("task done 1 --note Done --justification Unchanged", { cwd })).run.id,
    sandbox.initialRun.id,
  );
});

Deno.test("a project can be renamed, deleted and restored, and its name and directory are unique", async () => {
  await using sandbox = await Sandbox.createProject();
  await sandbox.runJson("task create --title Kept");
  await sandbox.runJson("project rename shop");
  assert.equal((await sandbox.expectError("project delete", "invalid_argument")).exitCode, 2);
  await sandbox.runJson("project delete --yes");
  assert.match((await sandbox.expectError("task list", "project_not_found")).hint, /project restore shop/);
  assert.deepEqual((await sandbox.runJson("project list --deleted")).projects.map(({ name }) => name), ["shop"]);

  await sandbox.runJson("init --name fresh");
  assert.equal((await sandbox.runJson("task list")).total, 0);
  await sandbox.expectError("project restore shop", "invalid_argument");
  sandbox.write({}, `${sandbox.root}/other`);
  await sandbox.runJson("project restore shop ../other");
  await sandbox.expectError("project rename SHOP", "invalid_argument");
  await sandbox.expectError("project rebind shop", "invalid_argument");
  assert.equal((await sandbox.runJson("project show shop")).project.tasks.ready, 1);
});

Deno.test("a worktree of a submodule belongs to the submodule's project", async () => {
  await using sandbox = await Sandbox.createProject();
  await using library = Sandbox.createRepository();
  sandbox.git(["-c", "protocol.file.allow=always", "submodule", "add", "-q", library.repo, "library"]);
  await sandbox.runJson("init library");
  sandbox.git(["worktree", "add", "-q", "-b", "fix", `${sandbox.root}/fix`], `${sandbox.repo}/library`);
  const { project, checkout } = await sandbox.runJson("project show", { cwd: `${sandbox.root}/fix` });
  assert.deepEqual([project.name, checkout], ["library", `${sandbox.root}/fix`]);
});

Deno.test("with a separate git directory, either checkout finds the project that the other registered", async () => {
  await using sandbox = Sandbox.createRepository({ "web/a.txt": "", "api/b.txt": "" });
  sandbox.git(["init", "-q", "--separate-git-dir", `${sandbox.root}/shop.git`]);
  const worktree = sandbox.addWorktree("fix");
  await sandbox.runJson("init web");
  await sandbox.runJson("init api", { cwd: worktree });
  assert.deepEqual(await resolveProjectCheckout(sandbox, `${worktree}/web`), ["web", `${worktree}/web`]);
  assert.deepEqual(await resolveProjectCheckout(sandbox, `${sandbox.repo}/api`), ["api", `${sandbox.repo}/api`]);
  await sandbox.expectError("project show", "project_not_found", { cwd: worktree });
});
