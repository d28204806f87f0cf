import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { ISSUES, toJsonLines } from "../exchange/samples.ts";
import { Sandbox } from "../support/sandbox.ts";

Deno.test("a project imported through a pipe lists its checks and requires a rebind", async () => {
  await using laptop = await Sandbox.createProject();
  await using desktop = Sandbox.createRepository();
  await laptop.runJson(["task", "create", "--title", "Cart \x9b31m \u202e"]);
  await laptop.runJson("check add test -- make test");
  desktop.commit("Later");
  const bundle = await laptop.runText("export");
  assert.doesNotMatch(bundle, /[\x9b\u202e]/);
  assert.deepEqual((await laptop.runJson("export")).bundle, JSON.parse(bundle));
  assert.equal((await laptop.runJson("import -", { stdin: await laptop.runText("export --json") })).format, "bundle");

  assert.match(await desktop.runText("import - --dry-run", { stdin: bundle }), /test: make test.*nothing was changed/s);
  assert.equal((await desktop.runJson("project list")).total, 0);
  assert.match(await desktop.runText("import -", { stdin: bundle }), /1 task.*istok project rebind repo/s);
  assert.match((await desktop.expectError("task list", "project_not_found")).hint, /project rebind/);
  await desktop.runJson("project rebind repo");
  assert.equal(await desktop.runText("export"), bundle);
  assert.equal((await desktop.runJson("task list")).tasks[0].title, "Cart \x9b31m \u202e");
});

Deno.test("the executable reads each tracker's format", async () => {
  await using sandbox = await Sandbox.createProject();
  sandbox.write({
    "export.txt": toJsonLines(ISSUES),
    "backlog/tasks/a.md": "---\nid: task-1\ntitle: A\n---\n",
    "tasks.json": '{"tasks": [\n{"id": 1}]}',
  });
  assert.match(await sandbox.runText("import export.txt"), /from Beads.*4 tasks.*discovered-from \(1\)/s);
  assert.equal((await sandbox.runJson("import backlog")).added.tasks, 1);
  assert.match(
    (await sandbox.expectError("import tasks.json", "invalid_argument")).message,
    /tasks\.json:2: title is missing/,
  );
});

Deno.test("a file over the size limit is rejected without being read", async () => {
  await using sandbox = Sandbox.createRepository();
  sandbox.write({ "huge.json": "{" });
  Deno.truncateSync(`${sandbox.repo}/huge.json`, 256 * 2 ** 20 + 1);
  await sandbox.expectError("import huge.json", "limit_exceeded");
});

Deno.test("backup and export overwrite a file only with --force, and never the store's files", async () => {
  await using sandbox = await Sandbox.createProject();
  await sandbox.runJson("task create --title Cart");
  Deno.symlinkSync(sandbox.database, `${sandbox.repo}/link.db`);
  for (const command of ["backup", "export --output"]) {
    await sandbox.expectError(`${command} README.md`, "invalid_argument");
    for (const path of [sandbox.database, `${sandbox.database}-wal`, "link.db", "."]) {
      await sandbox.expectError(`${command} ${path} --force`, "invalid_argument");
    }
  }
  assert.equal(Deno.readTextFileSync(`${sandbox.repo}/README.md`), "# Shop\n");
  await sandbox.runJson("export --output shop.json");
  assert.equal((await sandbox.runJson("export --output shop.json")).replaced, true);
  const { path } = await sandbox.runJson("backup README.md --force");
  assert.equal(Deno.statSync(path).mode & 0o777, 0o600);
  assert.equal((await sandbox.runJson(`task list --database ${path}`)).total, 1);
  assert.match((await sandbox.expectError(`import ${path}`, "invalid_argument")).hint, /--database/);
});

Deno.test("backup and gc concurrent with eight writers lose no acknowledged write", async () => {
  await using sandbox = await Sandbox.createProject();
  await sandbox.runJson("task create --title First");
  const writers = Array.from({ length: 8 }, async (_, writer) => {
    for (const iteration of [1, 2]) await sandbox.runJson(`task create --title ${writer}-${iteration}`);
  });
  await Promise.all([
    sandbox.runJson(`backup ${sandbox.root}/new/copy.db`),
    sandbox.runJson("gc"),
    sandbox.runJson("index rebuild"),
    ...writers,
  ]);
  assert.equal((await sandbox.runJson("task list")).total, 17);
  const { tasks } = await sandbox.runJson(`task list --database ${sandbox.root}/new/copy.db`);
  assert.deepEqual(
    tasks.map(({ number }) => number),
    Array.from({ length: tasks.length || 1 }, (_, index) => index + 1),
  );
});

Deno.test("gc deletes the index of a removed worktree, logs only on request, and never a record", async () => {
  await using sandbox = await Sandbox.createProject();
  const worktree = sandbox.addWorktree("side");
  await sandbox.runJson(`search shop --dir ${worktree}`);
  sandbox.git(["worktree", "remove", worktree]);
  const logs = [];
  for (const title of ["Ended", "Open"]) {
    const { task, run } = await sandbox.runJson(`task start --title ${title}`);
    const { executions } = await sandbox.runJson(`run validate --task ${task.number} -- grep Shop README.md`);
    logs.push(`${sandbox.home}/data/istok/artifacts/${run.id}/${executions[0].id}.log`);
  }
  await sandbox.runJson("task done 1 --note Done --justification Unchanged");
  const records = await sandbox.runText("export --without-files");
  assert.deepEqual((await sandbox.runJson("gc --dry-run --logs-older-than 1ms")).logs, { count: 1, bytes: 7 });
  assert.deepEqual((await sandbox.runJson("gc")).indexes.checkouts, [worktree]);
  assert.equal((await sandbox.runJson("gc --logs-older-than 90d")).logs.count, 0);
  assert.deepEqual(logs.map(existsSync), [true, true]);
  await sandbox.runJson("gc --logs-older-than 1ms");
  assert.deepEqual(logs.map(existsSync), [false, true]);
  assert.equal(await sandbox.runText("export --without-files"), records);
  assert.match((await sandbox.runJson("run log --task 1")).text, /Shop/);
});
