import assert from "node:assert/strict";
import { isRunning } from "../mcp/support.ts";
import {
  buildFinishCommand,
  createBlockingScript,
  createSandboxWithRun,
  FAILING_EDIT,
  getStatuses,
  waitForPid,
} from "../support/fixtures.ts";
import { asActor, waitUntil } from "../support/sandbox.ts";

const EXEC = "run exec --task 1";

function waitForExit(pid) {
  return waitUntil(() => !isRunning(pid), `the end of process ${pid}`);
}

Deno.test("a command runs without a shell or stdin, with the caller's environment, in a directory of the repository", async () => {
  await using sandbox = await createSandboxWithRun({ "web/page.txt": "" });
  const runForOutput = async (command, options) =>
    (await sandbox.runJson(`${EXEC} ${command}`, options)).executions[0].output_tail;
  assert.equal(await runForOutput("-- echo $HOME ; * --json"), "$HOME ; * --json");
  assert.equal(await runForOutput("-- cat", { stdin: "never read" }), "");
  assert.equal(await runForOutput("--env B=2=3 --shell -- echo $A $B", { env: { A: "1" } }), "1 2=3");
  assert.equal(await runForOutput("--cwd web -- pwd"), `${sandbox.repo}/web`);
  assert.equal(await runForOutput("-- sh -c 'echo oops >&2; exit 7'", { code: 7 }), "oops");
  Deno.symlinkSync(sandbox.home, `${sandbox.repo}/out`);
  for (const cwd of ["..", "out", "missing"]) {
    await sandbox.expectError(`${EXEC} --cwd ${cwd} -- pwd`, "invalid_argument");
  }
  assert.match((await sandbox.expectError("run validate --task 1", "invalid_argument")).hint, /check add/);
});

Deno.test("a timeout kills descendant processes and keeps the output, and a background child does not block", async () => {
  await using sandbox = await createSandboxWithRun();
  const buildScriptArgs = (name, lastCommand) =>
    `-- sh -c 'sleep 600 & echo $! > ../${name}; echo partial; ${lastCommand}'`;
  const { executions, validations } = await sandbox.runJson(
    `run validate --task 1 --timeout 1s ${buildScriptArgs("slow", "sleep 600")}`,
    {
      code: 124,
    },
  );
  assert.deepEqual([executions[0].output_tail, ...getStatuses([...executions, ...validations])], [
    "partial",
    "timed_out",
    "failed",
  ]);
  await sandbox.runJson(`${EXEC} ${buildScriptArgs("left", "exit 0")}`);
  for (const name of ["slow", "left"]) await waitForExit(await waitForPid(`${sandbox.root}/${name}`));
});

Deno.test("SIGINT cancels a check without a result, and its generated files do not invalidate the next validation", async () => {
  await using sandbox = await createSandboxWithRun();
  const blockingScript = createBlockingScript(sandbox);
  await sandbox.runJson(`check add test --shell -- 'echo $$ > report.txt; ${blockingScript.command}'`);
  const child = sandbox.spawn("task done 1 --note Done");
  const pid = await blockingScript.waitUntilStarted();
  child.kill("SIGINT");
  assert.equal((await child.output()).code, 130);
  await waitForExit(pid);
  const { executions, validations } = await sandbox.runJson("run show --task 1");
  assert.deepEqual([getStatuses(executions), validations], [["cancelled"], []]);
  blockingScript.unblock();
  assert.equal((await sandbox.runJson("task done 1 --note Done --justification Unchanged")).task.state, "done");
});

Deno.test("a command whose supervisor is killed is marked interrupted, exits, and does not block the run", async () => {
  await using sandbox = await createSandboxWithRun();
  await sandbox.runJson("run validate --task 1 -- sh test.sh");
  const blockingScript = createBlockingScript(sandbox);
  const child = sandbox.spawn(`run validate --task 1 -- ${blockingScript.command}`);
  const pid = await blockingScript.waitUntilStarted();
  child.kill("SIGKILL");
  await child.output();
  assert.deepEqual(getStatuses((await sandbox.runJson("run show --task 1")).executions), ["succeeded", "interrupted"]);
  await waitForExit(pid);
  await sandbox.runJson(buildFinishCommand(sandbox.initialRun));
});

Deno.test("another terminal can follow a log, and wait for all the checks of one validation", async () => {
  await using sandbox = await createSandboxWithRun();
  const blockingScript = createBlockingScript(sandbox);
  await sandbox.runJson(`check add slow -- ${blockingScript.command}`);
  await sandbox.runJson("check add test -- sh test.sh");
  await sandbox.runJson("check add lint -- sh lint.sh");
  sandbox.write(FAILING_EDIT);
  const validation = sandbox.run("run validate --task 1");
  await blockingScript.waitUntilStarted();
  const waitResult = sandbox.runJson("run wait --task 1", { code: 1 });
  const follower = sandbox.spawn(`run log ${sandbox.initialRun.id} --follow`);
  let followedOutput = "";
  for await (const text of follower.stdout.pipeThrough(new TextDecoderStream())) {
    followedOutput += text;
    blockingScript.unblock();
  }
  await follower.stderr.cancel();
  assert.deepEqual([followedOutput, (await follower.status).code], ["began\nended\n", 0]);
  assert.deepEqual(getStatuses((await waitResult).validations), ["passed", "failed", "passed"]);
  assert.match((await validation).stdout, /failed: sh test\.sh.*\n {2}FAIL: expected 10, got 9/);
});

Deno.test("200 MB of output does not block a comment, and the log keeps its head and tail", async () => {
  await using sandbox = await createSandboxWithRun();
  const blockingScript = createBlockingScript(sandbox);
  const largeOutputScript =
    `echo first; { yes filler line || :; } | head -c 200000000; ${blockingScript.command}; seq 3`;
  const execution = sandbox.runJson([...EXEC.split(" "), "--shell", "--", largeOutputScript]);
  await sandbox.runJson("task comment 1 --body Meanwhile", asActor("other"));
  blockingScript.unblock();
  assert.ok((await execution).executions[0].output_bytes > 200e6);
  assert.equal(await sandbox.runText("run log --task 1 --tail 2"), "2\n3\n");
  assert.match(await sandbox.runText("run log --task 1 --grep ^(FIRST|ended)"), /^1: first\n\d+: ended\n$/);
});

Deno.test("secrets are masked in the response, the log and the database, and a check that uses one still passes", async () => {
  await using sandbox = await createSandboxWithRun({
    "deploy.sh": 'echo "$API_TOKEN $DB_PASSWORD $1"; [ ${#DB_PASSWORD} = 14 ]\n',
  });
  const secrets = ["token-value-123", "password-45678", "in-a-url-9"];
  const env = { API_TOKEN: secrets[0] };
  const command = `--env DB_PASSWORD=${secrets[1]} -- sh deploy.sh https://ci:${secrets[2]}@example.com/a`;
  const outputs = [
    await sandbox.runText(`${EXEC} ${command}`, { env }),
    await sandbox.runText(`check add deploy ${command}`),
    await sandbox.runText("task done 1 --note Done --justification Unchanged --json", { env }),
    await sandbox.runText("run log --task 1"),
    await sandbox.runText("run show --task 1 --json"),
    Deno.readTextFileSync(sandbox.database),
  ];
  const logs = `${sandbox.home}/data/istok/artifacts/${sandbox.initialRun.id}`;
  for (const { name } of Deno.readDirSync(logs)) {
    const text = Deno.readTextFileSync(`${logs}/${name}`);
    if (name.endsWith(".log")) outputs.push(text);
    else for (const secret of secrets) assert.ok(!text.includes(secret), secret);
  }
  for (const text of outputs) {
    assert.match(text, /example\.com/);
    for (const secret of secrets) assert.ok(!text.includes(secret), secret);
  }
});

Deno.test("an artifact is a copy with a SHA-256 that can be verified", async () => {
  await using sandbox = await createSandboxWithRun({ "report.txt": "abc" });
  const add = `run artifact add ${sandbox.initialRun.id}`;
  const { artifact } = await sandbox.runJson(`${add} report.txt`);
  assert.equal(artifact.sha256, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  Deno.removeSync(`${sandbox.repo}/report.txt`);
  assert.equal((await sandbox.runJson(`run artifact verify ${artifact.id}`)).verified, true);
  Deno.writeTextFileSync(artifact.path, "abd");
  assert.equal((await sandbox.runJson(`run artifact verify ${artifact.id}`, { code: 1 })).verified, false);

  await sandbox.expectError(`${add} report.txt`, "not_found");
  await sandbox.expectError(`${add} .`, "invalid_argument");
  sandbox.write({ "huge.bin": "" }, sandbox.root);
  Deno.truncateSync(`${sandbox.root}/huge.bin`, 256 * 2 ** 20 + 1);
  await sandbox.expectError("run artifact add --task 1 ../huge.bin", "limit_exceeded");
  assert.deepEqual((await sandbox.runJson("run artifact list --task 1")).artifacts.map(({ name }) => name), [
    "report.txt",
  ]);
});
