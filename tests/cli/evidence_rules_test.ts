import assert from "node:assert/strict";
import { BREAK, finish, FIX, gate, started, statusesOf } from "../support/work.ts";

const VALIDATE = "run validate --task 1";
const DONE = "task done 1 --note Done";

Deno.test("run finish needs a pass that is the latest result and is about the present files", async () => {
  await using box = await started({ "notes.txt": "a\n", "tool.txt": "b\n" });
  await box.refused(finish(box.opened), "evidence_required");
  await box.ok("run exec --task 1 -- sh test.sh");
  await box.refused(finish(box.opened), "evidence_required");

  await box.ok(`${VALIDATE} -- sh test.sh`);
  box.write(BREAK);
  await box.ok(`${VALIDATE} -- sh test.sh`, { code: 1 });
  box.write(FIX);
  assert.match((await box.refused(finish(box.opened), "evidence_failed")).message, /expected 10, got 9/);

  await box.ok(`${VALIDATE} -- sh test.sh`);
  box.write({ "price.txt": "10 \n", "new.txt": "" });
  Deno.removeSync(`${box.repo}/notes.txt`);
  Deno.chmodSync(`${box.repo}/tool.txt`, 0o755);
  const stale = await box.refused(finish(box.opened), "evidence_stale");
  assert.match(stale.message, /new\.txt, notes\.txt, price\.txt, tool\.txt/);

  box.git(["checkout", "."]);
  box.git(["clean", "-fq"]);
  const { run, evidence } = await box.ok(finish(box.opened));
  assert.deepEqual([run.status, evidence.level, evidence.commands], ["succeeded", "checked", ["sh test.sh"]]);
  assert.equal((await box.ok("task show 1")).task.state, "ready");
  assert.deepEqual((await box.ok(DONE)).task.evidence, { level: "checked", commands: ["sh test.sh"] });
});

Deno.test("a pass survives staging, committing and ignored paths", async () => {
  await using box = await started({ ".gitignore": "build/\n" });
  await box.ok("check add test --ignore *.md -- sh test.sh");
  box.write({ "cart.txt": "new\n" });
  await box.ok(VALIDATE);
  box.write({ "docs/guide.md": "# Guide\n", "build/out": "x" });
  box.commit("Add the cart");
  const { evidence } = await box.ok(finish(box.opened));
  assert.equal(evidence.level, "required");
  assert.deepEqual(evidence.commits.map(({ subject }) => subject), ["Add the cart"]);
  assert.deepEqual(evidence.changed_files.map(({ path }) => path), ["cart.txt", "docs/guide.md"]);
});

Deno.test("what a check leaves behind is no change, until someone else writes it", async () => {
  await using box = await started({ "cover.sh": "echo $$ > coverage.out\n" });
  await box.ok("check add lint -- sh lint.sh");
  await box.ok("check add cover -- sh cover.sh");
  await box.ok(VALIDATE);
  await box.ok(VALIDATE);
  box.write({ "coverage.out": "from a run outside Istok\n" });
  await box.refused(finish(box.opened), "evidence_stale");
  await box.ok(VALIDATE);
  assert.deepEqual((await box.ok(DONE)).evidence.changed_files, []);
});

Deno.test("a change while a check runs voids it, and a running command keeps a run from succeeding", async () => {
  await using box = await started();
  const slow = gate(box);
  const validation = box.ok(`${VALIDATE} -- ${slow.command}`, { code: 1 });
  await slow.reached();
  await box.refused(`${finish(box.opened)} --allow-unvalidated --override-reason Hurry`, "execution_running");
  await box.refused(DONE, "execution_running");
  await box.refused(`${VALIDATE} -- ${slow.command}`, "execution_running");
  box.write(BREAK);
  slow.open();
  assert.deepEqual(statusesOf((await validation).validations), ["void"]);
  assert.match((await box.refused(finish(box.opened), "evidence_stale")).message, /price\.txt/);
});

Deno.test("a check that passes only by rewriting the sources clears no failure, and the refusal says why", async () => {
  await using box = await started({ "fix.sh": "[ -e ../tried ] || { : > ../tried; exit 1; }; echo $$ > price.txt\n" });
  await box.ok(`${VALIDATE} -- sh fix.sh`, { code: 1 });
  assert.match(
    (await box.refused(DONE, "evidence_failed")).message,
    /is void \(files changed while it ran: price\.txt/,
  );
});

Deno.test("task done runs the failed tests again, whatever else has passed", async () => {
  await using box = await started();
  box.write(BREAK);
  await box.ok(`${VALIDATE} -- sh test.sh`, { code: 1 });
  box.write({ "price.txt": "8\n" });
  await box.ok(`${VALIDATE} -- sh lint.sh`);
  assert.match((await box.refused(DONE, "evidence_failed")).message, /got 8/);
  box.write(FIX);
  const { task, evidence, executions } = await box.ok(DONE);
  assert.deepEqual([task.state, executions.length, evidence.fixed], ["done", 1, ["sh test.sh"]]);
});

Deno.test("task done repeats only the latest stale command, and nothing that is fresh", async () => {
  await using box = await started();
  await box.ok(`${VALIDATE} -- sh lint.sh`);
  await box.ok(`${VALIDATE} -- sh test.sh`);
  box.write({ "cart.txt": "" });
  assert.deepEqual((await box.ok(DONE)).executions.map(({ command }) => command), ["sh test.sh"]);
  await box.ok("task start --title Again");
  await box.ok("run validate --task 2 -- sh test.sh");
  assert.deepEqual((await box.ok("task done 2 --summary Done")).executions, []);
});

Deno.test("a required check has to pass, whatever is validated, reported or dismissed", async () => {
  await using box = await started();
  await box.ok("check add test -- sh test.sh");
  box.write(BREAK);
  await box.ok(`${VALIDATE} -- sh lint.sh`);
  await box.ok(`run validation record ${box.opened.id} --status passed --summary Trust --command "sh test.sh"`);
  await box.refused(finish(box.opened), "evidence_required");
  const { details } = await box.refused(DONE, "evidence_failed");
  await box.refused(`run validation dismiss ${details.checks[0].validation_id} --reason Flaky`, "forbidden");
  assert.match(await box.text("run show --task 1"), /Trust \(reported, not proof\)/);

  await box.ok("check remove test");
  assert.equal((await box.ok("check list")).total, 0);
  assert.equal((await box.ok(DONE)).evidence.level, "checked");
});

Deno.test("a mistaken command blocks until it is dismissed; one that could not start never does", async () => {
  await using box = await started();
  await box.ok(`${VALIDATE} -- sh test.sh`);
  const missing = await box.ok(`${VALIDATE} --env PATH=/usr/bin:/bin -- no-such-runner`, { code: 127 });
  assert.deepEqual(missing.validations, []);
  assert.match(missing.executions[0].output_tail, /PATH=\/usr\/bin:\/bin/);
  const { validations: [mistake] } = await box.ok(`${VALIDATE} -- grep -q 11 price.txt`, { code: 1 });
  await box.refused(finish(box.opened), "evidence_failed");
  await box.ok(`run validation dismiss ${mistake.id.slice(-8)} --reason Mistyped`);
  const { evidence } = await box.ok(finish(box.opened));
  assert.deepEqual(statusesOf(evidence.checks), ["passed", "dismissed"]);
});

Deno.test("commands that cannot fail are refused, and a hidden failure still fails", async () => {
  await using box = await started({
    "none.sh": "echo 'no tests ran in 0.01s'\n",
    "swallow.sh": "echo '1 failed, 2 passed in 0.10s'\n",
  });
  box.write(BREAK);
  for (const vacuous of ["-- true", "-- echo ok", "--shell -- :", "-- sh -c 'sh test.sh || true'"]) {
    await box.refused(`${VALIDATE} ${vacuous}`, "invalid_argument");
  }
  await box.refused("check add test -- true", "invalid_argument");
  const hidden = [
    "--shell -- 'sh test.sh | tail -1'",
    "-- sh -c 'sh test.sh; echo ok'",
    "-- sh none.sh",
    "-- sh swallow.sh",
  ];
  for (const command of hidden) {
    assert.deepEqual(statusesOf((await box.ok(`${VALIDATE} ${command}`, { code: 1 })).validations), ["failed"]);
  }
});

Deno.test("the override needs a reason, runs nothing, lists what it waived, and shows with the task", async () => {
  await using box = await started();
  await box.ok("check add test -- sh test.sh");
  await box.ok(`${VALIDATE} -- sh lint.sh`);
  await box.ok(`${VALIDATE} -- grep -q 11 price.txt`, { code: 1 });
  assert.equal((await box.refused(`${DONE} --allow-unvalidated`, "invalid_argument")).exitCode, 2);
  const { evidence, executions } = await box.ok(`${DONE} --allow-unvalidated --override-reason "Prose only"`);
  assert.deepEqual([evidence.level, evidence.commands, executions], ["unvalidated", [], []]);
  assert.match(evidence.waived.join("\n"), /"test".*has no result\n"grep.*failed/);
  assert.match(await box.text("task list"), /unvalidated/);
  assert.match(await box.text("task show 1"), /Evidence: unvalidated[^]*Because: Prose only/);
});
