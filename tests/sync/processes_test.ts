import assert from "node:assert/strict";
import { MINUTE } from "../../src/base/time.ts";
import { Agent } from "../support/mcp.ts";
import { createDoneTask, showTask } from "../support/merge.ts";
import { Sandbox, waitUntil } from "../support/sandbox.ts";
import { CLAIM_FLAGS } from "./support.ts";

/** Returns a synced project whose `origin` is a bare repository, and the options that run a command in a second clone. */
async function createSyncedProject() {
  const sandbox = await Sandbox.createProject({ "check.sh": "test -f fixed\n" });
  Object.assign(sandbox.env, { ISTOK_MACHINE: "ann-laptop", ISTOK_SYNC_INTERVAL: "off" });
  const [origin, clone] = [`${sandbox.root}/origin.git`, `${sandbox.root}/clone`];
  sandbox.git(["clone", "-q", "--bare", sandbox.repo, origin]);
  sandbox.git(["remote", "add", "origin", origin]);
  sandbox.git(["clone", "-q", origin, clone]);
  await sandbox.runJson("sync enable --yes");
  return [sandbox, {
    cwd: clone,
    env: { ISTOK_DATABASE: `${sandbox.root}/bob/istok.db`, ISTOK_MACHINE: "bob-desktop" },
  }];
}

async function joinProject(sandbox, bob) {
  for (const command of ["init", "sync enable --yes"]) await sandbox.runJson(command, bob);
}

Deno.test("a write is pushed in the background, and a running MCP server pulls it", async () => {
  const [project, bob] = await createSyncedProject();
  await using sandbox = project;
  await joinProject(sandbox, bob);
  {
    await using client = await Agent.connect(sandbox, "", {
      ...bob,
      env: { ...bob.env, ISTOK_SYNC_INTERVAL: "200ms" },
    });
    await sandbox.runJson("task create --title Cart", { env: { ISTOK_SYNC_INTERVAL: undefined } });
    await waitUntil(async () => JSON.stringify(await client.call("task_list")).includes("Cart"));
  }
  // These wait for the background processes, which hold the same lock.
  for (const options of [{}, bob]) await sandbox.runJson("sync disable", options);
  assert.equal(sandbox.git(["for-each-ref", "--format=%(refname)"]), "refs/heads/main");
});

Deno.test("a run shows its machine, and doctor names what is unsent and unapproved", async () => {
  const [project, bob] = await createSyncedProject();
  await using sandbox = project;
  await sandbox.runJson("check add test -- sh check.sh");
  await sandbox.runJson("project config worktree_setup 'touch ran'");
  await sandbox.runJson("task create --title Pay");
  const { run } = await sandbox.runJson(`task start --title Cart ${CLAIM_FLAGS}`);
  await joinProject(sandbox, bob);
  for (const command of ["task list", "task show 2", `run show ${run.id}`]) {
    assert.match(await sandbox.runText(command, bob), /tester on ann-laptop/);
  }
  assert.equal(
    (await sandbox.expectError("task start 1 --worktree", "approval_required", bob)).details.command,
    "touch ran",
  );
  assert.match((await sandbox.expectError("task diff 2", "not_found", bob)).message, /from another machine/);
  await sandbox.runJson("task comment 1 --body Soon", bob);
  const { findings } = JSON.parse((await sandbox.run("doctor --json", bob)).stdout).result;
  const messages = findings.filter(({ check }) => check === "sync").map(({ message }) => message).join("\n");
  assert.match(messages, /Unsent: 1 change.*\n.*sh check\.sh\n.*touch ran/);
  await sandbox.runJson("check approve worktree_setup", bob);
  assert.ok(Deno.statSync(`${(await sandbox.runJson("task start 1 --worktree", bob)).run.checkout}/ran`));
});

Deno.test("a pipeline takes the required checks from the sync ref, and its results appear on the task", async () => {
  const [project, { cwd }] = await createSyncedProject();
  await using sandbox = project;
  await sandbox.runJson("check add test -- sh check.sh");
  await sandbox.runJson(`task start --title Cart ${CLAIM_FLAGS}`);
  for (const directory of [sandbox.repo, cwd]) sandbox.write({ fixed: "" }, directory);
  const { run } = await sandbox.runJson("task done 1 --note Fixed");
  await sandbox.runJson("sync");
  const pipeline = { cwd, env: { ISTOK_DATABASE: undefined, CI_JOB_URL: "https://ci.example.com/1" } };
  await sandbox.expectError("ci", "invalid_argument", pipeline);
  assert.deepEqual((await sandbox.runJson("ci --sync", pipeline)).attached_runs, [{ id: run.id, task: 1 }]);
  await sandbox.runJson("sync");
  const { source, status, summary } = (await sandbox.runJson(`run show ${run.id}`)).validations.at(-1);
  assert.deepEqual([source, status, summary.endsWith("https://ci.example.com/1")], ["ci", "passed", true]);
});

Deno.test("git gets the repository's credentials, and without a terminal fails instead of asking for others", async () => {
  await using sandbox = await Sandbox.createProject();
  const headers = [];
  await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (request) => {
    headers.push(request.headers.get("X-Team"));
    return new Response("", { status: 401, headers: { "WWW-Authenticate": 'Basic realm="git"' } });
  });
  const askPass = `${sandbox.root}/ask.sh`;
  Deno.writeTextFileSync(askPass, `#!/bin/sh\ntouch ${sandbox.root}/asked\n`, { mode: 0o755 });
  sandbox.git(["remote", "add", "origin", `http://ann@127.0.0.1:${server.addr.port}/shop.git`]);
  sandbox.git(["config", "--global", "http.extraHeader", "X-Team: user"]);
  sandbox.git(["config", "http.extraHeader", "X-Team: repository"]);
  const { details } = await sandbox.expectError("sync enable --yes", "sync_failed", { env: { GIT_ASKPASS: askPass } });
  assert.deepEqual([details.cause, headers[0]], ["authentication", "user, repository"]);
  assert.throws(() => Deno.statSync(`${sandbox.root}/asked`), Deno.errors.NotFound);
});

Deno.test("ssh runs with the user's command in batch mode, and a process that it leaves is not waited for", async () => {
  await using sandbox = await Sandbox.createProject();
  // The background process has git's stderr, like a verbose control master, and ends when the FIFO is written.
  const script =
    `#!/bin/sh\necho "$@" > args\nmkfifo held\ncat held > /dev/null &\necho 'Host key verification failed.' >&2\nexit 255\n`;
  Deno.writeTextFileSync(`${sandbox.repo}/ssh`, script, { mode: 0o755 });
  sandbox.git(["config", "core.sshCommand", "./ssh -i key"]);
  const { details, hint } = await sandbox.expectError("sync enable forge:shop.git --yes", "sync_failed");
  await Deno.writeTextFile(`${sandbox.repo}/held`, "");
  assert.deepEqual([details.cause, hint.includes("sync enable forge:shop.git")], ["host_key", true]);
  assert.match(Deno.readTextFileSync(`${sandbox.repo}/args`), /^-o BatchMode=yes -i key .*forge/);
});

Deno.test("a blocker that another machine merged counts only once its commit has been pulled", async () => {
  const [project, bob] = await createSyncedProject();
  await using sandbox = project;
  await createDoneTask(sandbox, "Blocker", { "b.txt": "b\n" }, { worktree: false, override: true });
  await sandbox.runJson("task create --title Dependent --blocked-by 1");
  sandbox.commit("Add b.txt");
  assert.equal((await showTask(sandbox, 1)).merge_status, "merged");
  await sandbox.runJson("sync");
  await joinProject(sandbox, bob);
  const error = await sandbox.expectError(`task start --next ${CLAIM_FLAGS}`, "task_not_ready", bob);
  assert.deepEqual(error.details.blockers, [1]);
  const { warnings } = await sandbox.runJson(`task start 2 ${CLAIM_FLAGS}`, bob);
  assert.match(warnings.join(), /lacks the changes of its blocker, task 1, which was done on another machine/);
  await sandbox.runJson("task handoff 2 --note Waiting --release", bob);
  sandbox.git(["push", "-q", "origin", "main"]);
  sandbox.git(["pull", "-q"], bob.cwd);
  assert.deepEqual((await sandbox.runJson(`task start --next ${CLAIM_FLAGS}`, bob)).warnings, []);
});

Deno.test("the lease renewals of a hook and of a long command are pushed without a server", async () => {
  const [project] = await createSyncedProject();
  await using sandbox = project;
  const options = { env: { ISTOK_SYNC_INTERVAL: "100ms" } };
  const getTip = () => sandbox.git(["ls-remote", "origin", "refs/istok/sync"]);
  await sandbox.runJson("project config lease_cli 1h");
  const clock = sandbox.installClock();
  const output = await sandbox.runText(`task start --title Cart ${CLAIM_FLAGS}`);
  const toolCall = {
    tool_name: "Bash",
    tool_input: { command: "istok task start" },
    tool_response: { stdout: output },
  };
  const runHook = (input) =>
    sandbox.run("hook claude PostToolUse", {
      ...options,
      stdin: JSON.stringify({ session_id: "1", cwd: sandbox.repo, ...input }),
    });
  await runHook(toolCall);
  await sandbox.runJson("sync");
  const claimTip = getTip();
  clock.advance(40 * MINUTE);
  await runHook({});
  await waitUntil(() => getTip() !== claimTip);

  await sandbox.runJson("sync");
  clock.advance(40 * MINUTE);
  // The command ends only once the remote has changed.
  sandbox.write({
    "wait.sh": `while [ "$(git ls-remote origin refs/istok/sync)" = "${getTip()}" ]; do sleep 0.1; done`,
  });
  await sandbox.runJson("run validate --task 1 --timeout 1m -- sh wait.sh", options);
  await sandbox.runJson("sync disable");
});

Deno.test("a claim warns that the changes of an attempt on another machine are not in its checkout", async () => {
  const [project, bob] = await createSyncedProject();
  await using sandbox = project;
  await createDoneTask(sandbox, "Fix", { "b.txt": "b\n" }, { worktree: false, override: true });
  await sandbox.runJson("task request-changes 1 --body Again");
  await sandbox.runJson("sync");
  await joinProject(sandbox, bob);
  const { warnings } = await sandbox.runJson(`task start 1 ${CLAIM_FLAGS}`, bob);
  assert.match(warnings.join(), /An earlier run changed 1 file on ann-laptop/);
});
