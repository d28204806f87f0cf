import assert from "node:assert/strict";
import { SAMPLE_PROJECTS } from "../../src/checks/runners/testdata/projects.ts";
import { Server } from "../http/support.ts";
import { createSandboxWithRun } from "../support/fixtures.ts";
import { Agent } from "../support/mcp.ts";

Deno.test("a failing suite is answered with its failing test and error once, and run tests lists every test", async () => {
  await using sandbox = await createSandboxWithRun(SAMPLE_PROJECTS.node.buildFiles("fail"));
  await sandbox.runJson("check add test -- node --test");
  const { stdout, stderr } = await sandbox.run("task done 1 --note Done");
  const responses = [
    stdout + stderr,
    await sandbox.runText("run validate --task 1", { code: 1 }),
  ];
  await sandbox.runJson("task handoff 1 --note Stuck --release");
  await using agent = await Agent.connect(sandbox);
  await agent.callText("task_start", { task_id: 1 });
  responses.push(
    (await agent.call("task_done", { task_id: 1, note: "Done" })).text,
    (await agent.call("run_validate", { task_id: 1 })).text,
  );
  for (const response of responses) {
    assert.equal(response.match(/✖ test\/sum.test.mjs: carries/g)?.length, 1, response);
    assert.equal(response.match(/10 !== 11/g)?.length, 1, response);
    assert.doesNotMatch(response, /adds|node:internal/);
  }

  const { tests, total, complete } = await sandbox.runJson(`run tests ${sandbox.initialRun.id} --limit 2`);
  assert.deepEqual([total, complete], [4, true]);
  assert.deepEqual(tests.map(({ name, file, status, base_status }) => [name, file, status, base_status]), [
    ["carries", "test/sum.test.mjs", "failed", null],
    ["later", "test/sum.test.mjs", "skipped", null],
  ]);
  const passed = await sandbox.runJson("run tests --task 1 --status passed");
  assert.deepEqual(passed.tests.map(({ name }) => name).sort(), ["adds", "other"]);
  await using server = await Server.start(sandbox);
  assert.deepEqual((await server.send("/api/projects/repo/run/tests?task_id=1&status=passed")).result, passed);
});

Deno.test("check add --report makes a JUnit report decide, and a pass from before does not count for it", async () => {
  const report = '<testsuite><testcase name="carries"><failure message="10 != 11"/></testcase></testsuite>';
  await using sandbox = await createSandboxWithRun({
    ".gitignore": "junit.xml\n",
    "write.sh": `echo '${report}' > junit.xml\n`,
  });
  await sandbox.runJson("check add test -- sh write.sh");
  await sandbox.runJson("run validate --task 1");
  const { check } = await sandbox.runJson("check add test --report junit.xml -- sh write.sh");
  assert.deepEqual(check.reports, ["junit.xml"]);
  assert.match(
    (await sandbox.expectError("task done 1 --note Done", "evidence_failed")).message,
    /✖ carries\n {2}10 != 11/,
  );

  await sandbox.runJson(`export --output ${sandbox.root}/bundle.json`);
  const options = { env: { ISTOK_DATABASE: `${sandbox.root}/other/istok.db` } };
  await sandbox.runJson(`import ${sandbox.root}/bundle.json`, options);
  await sandbox.runJson("project rebind repo .", options);
  assert.deepEqual((await sandbox.runJson("check list", options)).checks[0].reports, ["junit.xml"]);
});

Deno.test("the executable reads TAP", async () => {
  await using sandbox = await createSandboxWithRun({ "tap.txt": "1..2\nok 1 adds\nnot ok 2 carries\n" });
  const { validations } = await sandbox.runJson("run validate --task 1 -- cat tap.txt", { code: 1 });
  assert.equal(validations[0].summary, "1 of 2 tests failed, though it exited with 0");
});
