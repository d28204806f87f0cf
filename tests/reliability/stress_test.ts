import assert from "node:assert/strict";
import { Database } from "../../src/store/database.ts";
import { StressEnvironment } from "../../tasks/stress/environment.ts";
import { findInvariantViolations } from "../../tasks/stress/invariants.ts";
import { runStress } from "../../tasks/stress/run.ts";
import { ISTOK, Sandbox } from "../support/sandbox.ts";

Deno.test("killing agents at random loses no acknowledged write and leaks no process", async () => {
  const { counters, errors } = await runStress({ executable: ISTOK, seconds: 6, processes: 6, seed: 1 });
  assert.deepEqual(errors, []);
  assert.ok(counters["processes killed"] >= 12 && counters["acknowledged writes checked"] > 0);
});

Deno.test("commands that Istok runs inherit the pipe that the stress test uses to detect leaked processes", async () => {
  const environment = await StressEnvironment.create(ISTOK, 1);
  await environment.runIstok("task", "start", "--title", "Look");
  await environment.runIstok("run", "exec", "--task", "1", "--", "sh", "-c", ": >&9");
  assert.ok(await environment.waitForAllExits());
  Deno.removeSync(environment.root, { recursive: true });
});

Deno.test("the invariants detect each kind of corruption", async () => {
  await using sandbox = await Sandbox.createProject();
  await sandbox.runJson("task start --title Cart --label api");
  await sandbox.runJson("run validate --task 1 -- test -e README.md");
  await sandbox.runJson("task done 1 --note Done --justification Unchanged");
  const corruptions = {
    "UPDATE validations SET status = 'failed'": /lacks a pass/,
    "UPDATE runs SET status = 'running'": /closed task has a live run/,
    "UPDATE tasks SET state = 'ready'": /stored state/,
    "UPDATE tasks SET title = 'Basket'": /search misses/,
    "UPDATE task_counts SET count = 2": /task_counts/,
    "DELETE FROM task_labels": /task_labels/,
    "DELETE FROM task_search WHERE rowid < 0": /task_search/,
  };
  const database = new Database(sandbox.database);
  try {
    assert.deepEqual(findInvariantViolations(database), []);
    for (const [sql, expectedViolation] of Object.entries(corruptions)) {
      assert.doesNotMatch(findInvariantViolations(database).join(), expectedViolation);
      database.exec(sql);
      assert.match(findInvariantViolations(database).join(), expectedViolation);
    }
  } finally {
    database.close();
  }
});
