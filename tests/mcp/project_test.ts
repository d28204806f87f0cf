import assert from "node:assert/strict";
import { Agent } from "../support/mcp.ts";
import { Sandbox } from "../support/sandbox.ts";

const PLACEHOLDER = "${workspaceFolder}";

function createSiblingDirectory(sandbox, name) {
  const directory = `${sandbox.root}/${name}`;
  sandbox.write({ "README.md": `# ${name}\n` }, directory);
  return directory;
}

Deno.test("a server with an unknown working directory registers nothing, requires dir, and reuses it", async () => {
  const launchCases = [
    () => ["", "/"],
    (sandbox) => ["", sandbox.home],
    (sandbox) => ["", createSiblingDirectory(sandbox, PLACEHOLDER)],
    (sandbox) => [`--dir ${PLACEHOLDER}`, createSiblingDirectory(sandbox, "editor")],
  ];
  await Promise.all(launchCases.map(async (buildLaunchCase) => {
    await using sandbox = Sandbox.createRepository();
    const [flags, cwd] = buildLaunchCase(sandbox);
    await using agent = await Agent.connect(sandbox, flags, { cwd });
    assert.equal((await agent.listTools()).length, 20);
    const unresolvedCalls = [["project_init"], ["task_list"], ["project_init", { dir: PLACEHOLDER }], ["resume", {
      dir: PLACEHOLDER,
    }]];
    for (const [tool, values] of unresolvedCalls) {
      assert.match(await agent.expectError(tool, values, "project_not_found"), /`dir`/);
    }
    for (const dir of ["/", sandbox.home]) {
      assert.match(await agent.expectError("project_init", { dir }, "invalid_argument"), /`dir`/);
    }
    assert.deepEqual((await sandbox.runJson("project list")).projects, []);

    await agent.callText("project_init", { dir: sandbox.repo });
    await agent.callText("task_create", { title: "Found it" });
    assert.match(await agent.callText("task_show", { task_id: 1 }), /Found it/);
  }));
});

Deno.test("outside a project the server uses CLAUDE_PROJECT_DIR, and then the client's roots", async () => {
  await using sandbox = await Sandbox.createProject();
  const pathWithSpace = createSiblingDirectory(sandbox, "my app");
  const resolveProjectRoot = async (options) => {
    await using agent = await Agent.connect(sandbox, "--json", { cwd: sandbox.home, ...options });
    return (await agent.callJson("project_init")).project.root;
  };
  assert.equal(await resolveProjectRoot({ roots: [pathWithSpace] }), pathWithSpace);
  assert.equal(
    await resolveProjectRoot({ roots: [pathWithSpace], env: { CLAUDE_PROJECT_DIR: sandbox.repo } }),
    sandbox.repo,
  );
  assert.equal(
    await resolveProjectRoot({ roots: [sandbox.home, sandbox.repo], env: { CLAUDE_PROJECT_DIR: PLACEHOLDER } }),
    sandbox.repo,
  );
  assert.equal(await resolveProjectRoot({ roots: [pathWithSpace], cwd: sandbox.repo }), sandbox.repo);
});

Deno.test("a server keeps its default project, and resolves a claimed task in that task's project", async () => {
  await using sandbox = await Sandbox.createProject();
  const inner = `${sandbox.repo}/apps/web`;
  sandbox.write({ "index.html": "<p>Web</p>\n" }, inner);
  await using agent = await Agent.connect(sandbox, "--json", { cwd: inner });
  await agent.callJson("task_create", { title: "Outer" });
  await sandbox.runJson("init", { cwd: inner });
  assert.equal((await agent.callJson("project_current")).project.root, sandbox.repo);

  await agent.callJson("task_start", { title: "Inner", dir: inner });
  assert.equal((await agent.callJson("task_progress", { task_id: 1, body: "Begun" })).task.title, "Inner");
  assert.deepEqual((await agent.callJson("task_list")).tasks.map(({ title }) => title), ["Outer"]);
  await agent.callJson("task_start", { task_id: 1, dir: sandbox.repo });
  assert.equal((await agent.callJson("task_progress", { task_id: 1, body: "Begun" })).task.title, "Outer");
});
