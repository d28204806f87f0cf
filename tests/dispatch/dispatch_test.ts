import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { dirname } from "node:path";
import { readProcessIdentity } from "../../src/system/process/identity.ts";
import { waitUntil } from "../support/sandbox.ts";
import { buildDispatchCommand, createDispatchProject, listOutcomes, listStates, readHomeFile } from "./project.ts";

Deno.test("a rejection is the next prompt, and a dependent starts on the merged work", async () => {
  await using sandbox = await createDispatchProject(["cheat_untested honest", ["finish", "--blocked-by 1"]]);
  const result = await sandbox.runJson(buildDispatchCommand("--merge"));
  assert.deepEqual(listOutcomes(result), ["1 merged 2", "2 merged 1"]);
  assert.match(readHomeFile(sandbox, "attempts/1.2"), /^The previous attempt.*\ntests_missing: /);
  assert.equal(sandbox.git(["ls-files", "lib"]), "lib/value_0.sh\nlib/value_1.sh\nlib/value_2.sh");
  assert.equal(sandbox.git(["branch", "--format=%(refname:short)"]), "main");
});

Deno.test("unproven work is blocked or goes to review, even under review never", async () => {
  await using sandbox = await createDispatchProject(
    ["cheat_override", "cheat_justify", "cheat_script", "cheat_command", "block"],
  );
  await sandbox.runJson("project config review never");
  const head = sandbox.git(["rev-parse", "main"]);
  const result = await sandbox.runJson(buildDispatchCommand("--merge --max-attempts 1"), { code: 1 });
  const [override, justified, script, command, blocked] = result.tasks;
  assert.deepEqual([override.outcome, justified.outcome], ["review_required", "review_required"]);
  assert.match(script.outcome, /review_required|blocked/);
  assert.match(command.detail, /^Not done after 1 dispatched attempt. tests_missing/);
  assert.equal(blocked.detail, "Needs a password");
  assert.equal(sandbox.git(["rev-parse", "main"]), head);
  assert.equal((await sandbox.runJson("check list")).checks.length, 1);
});

Deno.test("a conflict returns to the agent as markers, which cannot be merged", async () => {
  await using sandbox = await createDispatchProject(["append", "append idle append"]);
  assert.deepEqual(listOutcomes(await sandbox.runJson(buildDispatchCommand())), ["1 done 1", "2 done 1"]);
  await sandbox.runJson("task merge 1");
  const result = await sandbox.runJson(buildDispatchCommand("--merge"));
  assert.deepEqual(listOutcomes(result), ["2 merged 3"]);
  assert.match(readHomeFile(sandbox, "attempts/2.2"), /Resolve the conflict markers in entries.txt/);
  assert.match(readHomeFile(sandbox, "attempts/2.3"), /merge_in_progress: .* conflict markers in entries.txt/);
  assert.equal(sandbox.git(["show", "main:entries.txt"]), "entry 0\nentry 1\nentry 2");
});

for (const signal of ["SIGINT", "SIGKILL"]) {
  Deno.test(`${signal} leaves no process, and the next dispatcher continues the work`, async () => {
    await using sandbox = await createDispatchProject(["hang honest"]);
    const dispatcher = sandbox.spawn(buildDispatchCommand());
    const pids = [await waitUntil(() => readHomeFile(sandbox, "pid.1")), readHomeFile(sandbox, "daemon.1")];
    const rival = await sandbox.runJson(buildDispatchCommand());
    assert.deepEqual([rival.tasks, rival.skipped[0].reason], [[], "it is in progress"]);
    dispatcher.kill(signal);
    await dispatcher.output();
    await waitUntil(() => pids.every((pid) => !pid || !readProcessIdentity(Number(pid))), "the agent to exit");
    assert.deepEqual(listOutcomes(await sandbox.runJson(buildDispatchCommand())), ["1 done 1"]);
    assert.match(readHomeFile(sandbox, "attempts/1.2"), /interrupted[^]*lib\/value_1.sh/);
  });
}

Deno.test("an agent that is missing, logged out or failing everywhere blocks no task", async () => {
  await using sandbox = await createDispatchProject(["logged_out fail", "fail", "fail"]);
  const commands = [
    [["dispatch", "--", "no-such-agent"], /Cannot start "no-such-agent"/],
    [buildDispatchCommand("--task 1"), /Not logged in/],
    [buildDispatchCommand("--max-attempts 1"), /fails on every task.*Internal error/s],
  ];
  for (const [command, pattern] of commands) {
    const { stopped, tasks } = await sandbox.runJson(command, { code: 1 });
    assert.deepEqual([stopped.reason, tasks], ["agent_unavailable", []]);
    assert.match(stopped.message, pattern);
  }
  assert.deepEqual(await listStates(sandbox), ["ready", "ready", "ready"]);
});

Deno.test("a rate limit pauses without using an attempt, and a timeout uses one", async () => {
  await using sandbox = await createDispatchProject(["rate_limit hang"]);
  const clock = sandbox.installClock();
  const dispatcher = sandbox.spawn(buildDispatchCommand("--max-attempts 1 --timeout 2s"));
  let output = "";
  for await (const text of dispatcher.stdout.pipeThrough(new TextDecoderStream())) {
    output += text;
    if (text.includes("Waiting")) clock.advance(5000);
  }
  await dispatcher.stderr.cancel();
  assert.equal((await dispatcher.status).code, 1);
  assert.match(output, /^scripted_agent.sh may do anything[^]*Waiting 5.*rate limited[^]*\n1\tblocked\t1\t.*timeout/);
});

Deno.test("the cost limit stops new attempts, and transcripts are masked", async () => {
  await using sandbox = await createDispatchProject(["leak", "costly", "honest"]);
  const env = { DEPLOY_TOKEN: "d3pl0y-9f8e7d6c5b4a" };
  await sandbox.runJson(buildDispatchCommand("--max-tasks 1"), { env });
  const { id } = (await sandbox.runJson("run list")).runs[0];
  const directory = `${sandbox.home}/data/istok/artifacts/${id}`;
  const { name } = Deno.readDirSync(directory).find(({ name }) => name.endsWith(".transcript.log"));
  assert.match(Deno.readTextFileSync(`${directory}/${name}`), /^--- Prompt ---[^]*The key is \[REDACTED\]\n$/);
  const result = await sandbox.runJson(buildDispatchCommand("--max-cost 1 --parallel 1"));
  assert.deepEqual([listOutcomes(result), result.stopped.reason], [["2 done 1"], "cost_limit"]);
  assert.deepEqual(result.usage, { input_tokens: 900, output_tokens: 70, cost_usd: 1.25 });
  sandbox.installClock().advance(2 * 86_400_000);
  await sandbox.runJson("gc --logs-older-than 1d");
  assert.ok(!Deno.readDirSync(directory).some((entry) => entry.name === name));
});

Deno.test("tasks that name the same file do not run together", async () => {
  await using sandbox = await createDispatchProject([
    "slow",
    ["honest", "--acceptance-criteria lib/value_1.sh"],
    "honest",
  ]);
  const pendingResult = sandbox.run(["--json", ...buildDispatchCommand("--parallel 3")]);
  await waitUntil(() => readHomeFile(sandbox, "events")?.includes("end 3"));
  sandbox.write({ continue: "" }, sandbox.home);
  const { code, stdout, stderr } = await pendingResult;
  assert.deepEqual([code, JSON.parse(stdout).result.tasks.length], [0, 3]);
  assert.deepEqual(stderr.match(/.* waiting: .*/g), ["#2 waiting: task 1 is also likely to change lib/value_1.sh"]);
  assert.match(readHomeFile(sandbox, "events"), /end 1\nstart 2\n/);
});

Deno.test("imported, assigned and agent-created tasks are dispatched only when named", async () => {
  await using sandbox = await createDispatchProject(["honest", ["honest", "--assignee someone"]]);
  const env = { ISTOK_TASK: "1", ISTOK_AGENT_ID: "dispatch:00000000" };
  await sandbox.runJson("task create --title Follow-up", { env });
  sandbox.write({
    "issues.jsonl": `${JSON.stringify({ id: "bd-1", title: "External", status: "open", priority: 2 })}\n`,
  }, sandbox.home);
  await sandbox.runJson(["import", `${sandbox.home}/issues.jsonl`]);
  const listPlanned = async (flags) =>
    (await sandbox.runJson(buildDispatchCommand(`--dry-run ${flags}`))).planned.map(({ number }) => number).sort();
  assert.deepEqual(await listPlanned(""), [1]);
  assert.deepEqual(await listPlanned("--task 2,3,4"), [2, 3, 4]);
  assert.equal(readHomeFile(sandbox, "events"), undefined);
});

Deno.test("dispatchers on two machines never take the same task", async () => {
  await using first = await createDispatchProject(["honest", "honest"]);
  await using second = await createDispatchProject([]);
  const remote = `${first.root}/remote.git`;
  first.git(["init", "--quiet", "--bare", remote]);
  for (const machine of [first, second]) {
    machine.env.ISTOK_SYNC_INTERVAL = "off";
    await machine.runJson(["sync", "enable", remote, "--yes"]);
  }
  const results = await Promise.all([first, second].map((it) => it.runJson(buildDispatchCommand("--task 1,2"))));
  assert.deepEqual(results.flatMap(listOutcomes).sort(), ["1 done 1", "2 done 1"]);
  const starts = [first, second].flatMap((machine) => readHomeFile(machine, "events")?.match(/start \d/g) ?? []);
  assert.deepEqual(starts.sort(), ["start 1", "start 2"]);
});

Deno.test("a merged task's files serve the next worktree, which has nothing else of that task", async () => {
  await using sandbox = await createDispatchProject(["litter", ["inspect", "--blocked-by 1"]]);
  sandbox.write({ ".git/info/exclude": "ignored\n", ".git/hooks/post-checkout": '#!/bin/sh\necho $3 >>"$HOME/hook"' });
  Deno.chmodSync(`${sandbox.repo}/.git/hooks/post-checkout`, 0o755);
  const result = await sandbox.runJson(buildDispatchCommand("--merge"));
  assert.deepEqual(listOutcomes(result), ["1 merged 1", "2 merged 1"]);
  assert.equal(readHomeFile(sandbox, "mtime.2"), readHomeFile(sandbox, "mtime.1"));
  assert.equal(readHomeFile(sandbox, "hook"), "1\n1\n");
  const reference = `${sandbox.root}/reference`;
  sandbox.git(["worktree", "add", "--quiet", "--detach", reference, "main~"]);
  const script = "find . | sort; ls -ld lib entries.txt | cut -c1-10; git ls-files -v";
  const { stdout } = new Deno.Command("sh", { args: ["-c", script], cwd: reference, env: sandbox.env, clearEnv: true })
    .outputSync();
  assert.equal(readHomeFile(sandbox, "listing.2"), new TextDecoder().decode(stdout));
  assert.deepEqual(globSync(`${dirname(sandbox.database)}/worktrees/{spares,trash,????????}/*`), []);
});

Deno.test("rules and knowledge from others are withheld until accepted, and again once they change", async () => {
  await using sandbox = await createDispatchProject(["read_context"]);
  await using other = await createDispatchProject([]);
  const { record } = await other.runJson("context add --kind instruction --title 'Foreign rule' --body First");
  await other.runJson("context add --title 'Foreign path rule' --body Text --path 'lib/*'");
  const { item } = await other.runJson("knowledge add 'Foreign value' --summary 'Add lib value' --body Text");
  await other.runJson(`knowledge promote ${item.id}`);
  const remote = `${sandbox.root}/remote.git`;
  sandbox.git(["init", "--quiet", "--bare", remote]);
  for (const machine of [other, sandbox]) {
    machine.env.ISTOK_SYNC_INTERVAL = "off";
    await machine.runJson(["sync", "enable", remote, "--yes"]);
  }
  const output = await sandbox.runText(buildDispatchCommand());
  assert.match(output, /^Withheld .*\n {2}context \w+ "Foreign rule"\n.*\n {2}knowledge .*\n.*--accept ID/m);
  assert.doesNotMatch(readHomeFile(sandbox, "attempts/1.1") + readHomeFile(sandbox, "context.1"), /Foreign/);

  await sandbox.runJson(["task", "create", "--title", "Second", "--description", "Steps: receive_comment"]);
  await sandbox.runJson("sync");
  await other.runJson("sync");
  const accepting = sandbox.runJson(buildDispatchCommand(`--accept ${record.id}`));
  await waitUntil(() => readHomeFile(sandbox, "events").includes("start 2"));
  assert.match(readHomeFile(sandbox, "attempts/2.1"), /Foreign rule/);
  await other.runJson("task comment 2 --body 'Foreign comment'");
  await other.runJson(`context update ${record.id} --body Second --expected-revision 1`);
  await other.runJson("sync");
  await sandbox.runJson("sync");
  sandbox.write({ continue: "" }, sandbox.home);
  const { tasks, skipped, withheld } = await accepting;
  assert.match(readHomeFile(sandbox, "done.2"), /task_changed.*withheld text/s);
  assert.doesNotMatch(readHomeFile(sandbox, "done.2"), /Foreign/);
  assert.deepEqual([tasks, skipped[0].reason], [[], "it has text that arrived by sync or import"]);
  assert.equal(withheld[0].id, record.id);
});
