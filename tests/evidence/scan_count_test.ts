import assert from "node:assert/strict";
import { validateAndCompleteTask } from "../../src/services/task/complete_task.ts";
import { Machine } from "../exchange/machine.ts";

const CLAIM = "task claim 1 --without-retrieval --override-reason Unneeded";

async function createTaskWithCheck() {
  const machine = await Machine.createWithProject();
  machine.write({ "check.sh": "grep -q fixed source.txt\n", "source.txt": "broken\n" });
  await machine.runJson("check add test -- sh check.sh");
  // The baseline run has scans of its own.
  await machine.runJson("project config verification off");
  await machine.runJson("task create --title Fix");
  return machine;
}

async function completeTask(machine, context) {
  return validateAndCompleteTask(context, {
    projectId: (await context.resolveProject()).id,
    checkout: machine.repo,
    callerCheckouts: { cwdCheckout: machine.repo },
    taskReference: "1",
    note: "Fixed",
    justification: "Without git, an unclaimed task has no base",
  });
}

/** Completes task 1 and counts the scans, each of which reads `context.paths.internalPaths` once. */
async function completeAndCount(machine) {
  const context = machine.createContext();
  let scanCount = 0;
  const paths = new Proxy(context.paths, {
    get(target, key) {
      if (key === "internalPaths") scanCount++;
      return target[key];
    },
  });
  const { evidence, executions } = await completeTask(machine, Object.create(context, { paths: { value: paths } }));
  assert.equal(evidence.level, "required");
  return { scanCount, executionCount: executions.length };
}

Deno.test("completing a claimed task with one check scans twice", async () => {
  await using machine = await createTaskWithCheck();
  await machine.runJson(CLAIM);
  machine.write({ "source.txt": "fixed\n" });
  assert.deepEqual(await completeAndCount(machine), { scanCount: 2, executionCount: 1 });
});

Deno.test("completing an unclaimed task with one check scans twice", async () => {
  await using machine = await createTaskWithCheck();
  machine.write({ "source.txt": "fixed\n" });
  assert.deepEqual(await completeAndCount(machine), { scanCount: 2, executionCount: 1 });
});

Deno.test("completing a task with a fresh pass scans once and runs nothing", async () => {
  await using machine = await createTaskWithCheck();
  await machine.runJson(CLAIM);
  machine.write({ "source.txt": "fixed\n" });
  await machine.runJson("run validate --task 1");
  assert.deepEqual(await completeAndCount(machine), { scanCount: 1, executionCount: 0 });
});

Deno.test("each further check adds one scan", async () => {
  await using machine = await createTaskWithCheck();
  await machine.runJson("check add lint -- grep -q fixed source.txt");
  await machine.runJson(CLAIM);
  machine.write({ "source.txt": "fixed\n" });
  assert.deepEqual(await completeAndCount(machine), { scanCount: 3, executionCount: 2 });
});

Deno.test("an edit during the wait for an earlier batch makes the check run again", async () => {
  await using machine = await createTaskWithCheck();
  await machine.runJson(CLAIM);
  machine.write({ "source.txt": "fixed\n" });
  const context = machine.createContext();
  const timedOutContext = Object.create(context, { timeoutSignal: { value: AbortSignal.abort() } });
  assert.equal((await completeTask(machine, timedOutContext)).pending, true);
  await context.batches.waitForAll();

  const wait = context.batches.wait.bind(context.batches);
  context.batches.wait = (...args) => {
    context.batches.wait = wait;
    machine.write({ "source.txt": "broken again\n" });
    return wait(...args);
  };
  await assert.rejects(completeTask(machine, context));
  assert.deepEqual(machine.db.values("SELECT status FROM validations ORDER BY rowid"), ["passed", "failed"]);
});
