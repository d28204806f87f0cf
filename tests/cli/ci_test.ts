import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { marked } from "marked";
import { Sandbox } from "../support/sandbox.ts";

const PASSING_COMMAND = "grep Shop README.md";
const REPORT_FLAGS = "--summary out/summary.md --junit out/junit.xml --output out/evidence.json";
const WITHOUT_STORE = { env: { ISTOK_DATABASE: undefined } };

const readRepoFile = (sandbox, path) => Deno.readTextFileSync(`${sandbox.repo}/${path}`);

Deno.test("on a fresh runner ci streams output, runs every check, and writes only its reports", async () => {
  await using sandbox = Sandbox.createRepository();
  sandbox.write({ "step.md": "Earlier step\n" }, sandbox.root);
  Deno.mkdirSync(`${sandbox.root}/tmp`);
  const env = { ...WITHOUT_STORE.env, GITHUB_STEP_SUMMARY: `${sandbox.root}/step.md`, TMPDIR: `${sandbox.root}/tmp` };
  const checks = `--check 'lint=printf oops; exit 3' --check 'test=${PASSING_COMMAND}'`;
  const output = await sandbox.runText(`ci ${checks} ${REPORT_FLAGS} -- no-such-program`, { env, code: 3 });
  assert.match(
    output,
    /\noops\n\$ grep.*\n# Shop\n.*failed: printf.*passed: grep.*not started.*Evidence: unvalidated/s,
  );
  assert.match(readRepoFile(sandbox, "out/summary.md"), /2 of 3 checks failed.*<pre>oops<\/pre>/s);
  assert.equal(readRepoFile(sandbox, "../step.md"), `Earlier step\n\n${readRepoFile(sandbox, "out/summary.md")}`);
  assert.match(
    readRepoFile(sandbox, "out/junit.xml"),
    /tests="3" failures="1" errors="1".*<failure message="exit code 3"/s,
  );
  assert.equal(JSON.parse(readRepoFile(sandbox, "out/evidence.json")).passed, false);
  assert.deepEqual([existsSync(`${sandbox.home}/.local`), [...Deno.readDirSync(env.TMPDIR)]], [false, []]);
});

Deno.test("ci streams output while the command is running", async () => {
  await using sandbox = Sandbox.createRepository();
  const script = `printf 'wait%s\\n' ing; until test -f ${sandbox.root}/go; do sleep 0.02; done`;
  const child = sandbox.spawn(["ci", "--check", `wait=${script}`]);
  for await (const text of child.stdout.pipeThrough(new TextDecoderStream())) {
    if (text.includes("waiting")) sandbox.write({ go: "" }, sandbox.root);
  }
  await child.stderr.cancel();
  assert.equal((await child.status).code, 0);
});

Deno.test("ci applies the evidence rules and exit codes of run validate", async () => {
  await using sandbox = Sandbox.createRepository();
  for (const flags of ["", "--check nameless", "--check a=ls --check A=pwd", "--junit a --output a -- ls"]) {
    assert.equal((await sandbox.expectError(`ci ${flags}`, "invalid_argument")).exitCode, 2);
  }
  await sandbox.expectError("ci -- true", "invalid_argument");
  await sandbox.runJson("ci --timeout 50ms -- sleep 30", { code: 124 });
  await sandbox.runJson("ci --check 'piped=false | cat'", { code: 1 });
  const { validations } = await sandbox.runJson("ci --check 'format=sed -i.bak s/Shop/Shops/ README.md'", { code: 1 });
  assert.equal(validations[0].status, "void");
  const formatted = await sandbox.runJson("ci --check 'format=sed -i.bak s/Shop/Store/ README.md'");
  assert.deepEqual([formatted.passed, formatted.fingerprint], [true, formatted.validations[0].fingerprint]);
});

Deno.test("reports escape user text and mask secrets", async () => {
  await using sandbox = Sandbox.createRepository({ "out.txt": "</pre><script>\n```\n]]> \x1b[31m\x01 & \uFFFF\n" });
  const name = '<img src> | `a` [b](c) "d"';
  const env = { DEPLOY_TOKEN: "hunter2-hunter2" };
  const check = `${name}=cat out.txt; printenv DEPLOY_TOKEN; exit 1`;
  const { stdout } = await sandbox.run(["ci", "--check", check, ...REPORT_FLAGS.split(" ")], { env });
  const page = marked.parse(readRepoFile(sandbox, "out/summary.md"));
  assert.doesNotMatch(page, /<(script|img|a)\b/);
  assert.equal(page.match(/<td>/g).length, 5);
  const junit = readRepoFile(sandbox, "out/junit.xml");
  assert.deepEqual(junit.match(/(?<=<)\w+/g), ["testsuites", "testsuite", "testcase", "failure"]);
  assert.doesNotMatch(junit, /[^\n -~\uFFFD]|]]>/);
  assert.doesNotMatch(stdout + page + junit + readRepoFile(sandbox, "out/evidence.json"), /hunter2/);
});

Deno.test("import attaches CI evidence to the runs with the same fingerprint", async () => {
  await using sandbox = await Sandbox.createProject();
  await using runner = Sandbox.createRepository({ "README.md": "# Shop\n", "cart.js": "1" });
  const runs = [];
  for (const [title, content] of [["Other files", "0"], ["Same files", "1"]]) {
    runs.push((await sandbox.runJson(`task start --title '${title}'`)).run);
    sandbox.write({ "cart.js": content });
    await sandbox.runJson(`run validate --task ${runs.length} --shell -- '${PASSING_COMMAND} > coverage.txt'`);
    await sandbox.runJson(`task done ${runs.length} --note Done`);
  }
  runs.push((await sandbox.runJson("task start --title 'Open, with the same files'")).run);
  const env = { ...WITHOUT_STORE.env, CI_JOB_URL: "https://ci.example.com/jobs/7" };
  const first = await runner.runJson(`ci ${REPORT_FLAGS} -- ${PASSING_COMMAND}`, { env });
  const second = await runner.runJson(`ci ${REPORT_FLAGS} -- ${PASSING_COMMAND}`, { env });
  assert.deepEqual([second.evidence.level, second.fingerprint], ["checked", first.fingerprint]);

  sandbox.write({ "evidence.json": readRepoFile(runner, "out/evidence.json") });
  assert.deepEqual((await sandbox.runJson("import evidence.json")).runs.map(({ task }) => task), [3, 2]);
  assert.deepEqual((await sandbox.runJson("import evidence.json")).unchanged, { validations: 2 });
  assert.match(await sandbox.runText(`run show ${runs[1].id}`), /from CI.*ci\.example\.com|ci\.example\.com.*from CI/);
  await sandbox.expectError("task done 3 --note Done", "evidence_required");
});

Deno.test("with a store, ci runs the required checks, adds no task, and its reports do not invalidate evidence", async () => {
  await using sandbox = await Sandbox.createProject();
  await sandbox.runJson(`check add test -- ${PASSING_COMMAND}`);
  const { run } = await sandbox.runJson("task start --title Cart");
  await sandbox.runJson("run validate --task 1");
  const { evidence, attached_runs } = await sandbox.runJson(`ci ${REPORT_FLAGS}`);
  assert.deepEqual([evidence.level, attached_runs], ["required", [{ id: run.id, task: 1 }]]);
  assert.equal((await sandbox.runJson("task list")).total, 1);
  assert.deepEqual((await sandbox.runJson("task done 1 --note Done --justification Unchanged")).executions, []);
});

Deno.test("ci runs a given command in the current directory, inside or outside a project", async () => {
  await using sandbox = await Sandbox.createProject({ "web/page.html": "Shop\n" });
  for (const store of [{}, WITHOUT_STORE]) {
    assert.equal(
      (await sandbox.runJson("ci -- grep Shop page.html", { ...store, cwd: `${sandbox.repo}/web` })).passed,
      true,
    );
  }
});
