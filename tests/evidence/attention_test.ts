import assert from "node:assert/strict";
import { listAttentionItems } from "../../src/domain/overview/attention_items.ts";
import { Machine } from "../exchange/machine.ts";

const VALIDATE = "run validate --task 1 -- sh check.sh";

/** Creates an open run in which `sh check.sh` has failed. Returns the machine and the failed validation. */
async function createFailedRun({ isRequired = false } = {}) {
  const machine = await Machine.createWithProject();
  machine.write({ "check.sh": "exit 1\n", "source.txt": "a\n" });
  if (isRequired) await machine.runJson("check add test -- sh check.sh");
  await machine.runJson("task create --title Fix");
  await machine.runJson("task claim 1 --without-retrieval --override-reason Unneeded");
  const { validations: [failure] } = await machine.runJson(VALIDATE);
  await assertCheckStatus(machine, "failed", [failure.execution_id]);
  return { machine, failure };
}

/** Asserts the status of the run's only command in the evidence, and the IDs of the `failing` attention items. */
async function assertCheckStatus(machine, expectedStatus, expectedIds) {
  const { evidence } = await machine.runJson("run show --task 1");
  assert.deepEqual(evidence.checks.map(({ status }) => status), [expectedStatus]);
  const { concerns } = await machine.createContext().read((tx) => listAttentionItems(tx, 10, []));
  assert.deepEqual(concerns.filter(({ kind }) => kind === "failing").map(({ id }) => id), expectedIds);
}

Deno.test("the failure of a removed check needs no attention", async () => {
  await using machine = (await createFailedRun({ isRequired: true })).machine;
  await machine.runJson("check remove test");
  await assertCheckStatus(machine, "dismissed", []);
});

Deno.test("a dismissed failure needs attention only while its command is a required check", async () => {
  const { failure, ...fixture } = await createFailedRun();
  await using machine = fixture.machine;
  await machine.runJson(`run validation dismiss ${failure.id} --reason Mistyped`);
  await assertCheckStatus(machine, "dismissed", []);
  await machine.runJson("check add test -- sh check.sh");
  await assertCheckStatus(machine, "failed", [failure.execution_id]);
});

Deno.test("a failure needs attention after a void result, until its command passes", async () => {
  const { failure, ...fixture } = await createFailedRun();
  await using machine = fixture.machine;
  machine.write({ "check.sh": "echo b >> source.py\n" });
  assert.equal((await machine.runJson(VALIDATE)).validations[0].status, "void");
  await assertCheckStatus(machine, "failed", [failure.execution_id]);
  machine.write({ "check.sh": "test -f source.txt\n" });
  await machine.runJson(VALIDATE);
  await assertCheckStatus(machine, "passed", []);
});
