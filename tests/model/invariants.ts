import assert from "node:assert/strict";

/** Reads the rows that the invariants compare before and after each step. */
export async function readStoreState(model) {
  return {
    tasks: await model.queryRows("SELECT * FROM tasks"),
    runs: await model.queryRows("SELECT * FROM runs ORDER BY rowid"),
    events: await model.queryRows("SELECT * FROM events ORDER BY seq"),
    snapshots: await model.queryRows("SELECT * FROM snapshots ORDER BY rowid"),
  };
}

function assertOneOpenRunPerTask({ after }) {
  for (const task of after.tasks) {
    const openRuns = after.runs.filter(({ task_id, status }) => task_id === task.id && status === "running");
    assert.ok(openRuns.length <= (task.outcome ? 0 : 1), `Task ${task.number} has ${openRuns.length} open runs`);
    assert.equal(task.state, task.outcome ?? (openRuns.some(({ stale }) => !stale) ? "in_progress" : "ready"));
  }
}

function assertOnlyOwnerEndsLiveRun({ step, before, after }) {
  for (const [index, run] of before.runs.entries()) {
    if (run.status !== "running" || after.runs[index].status === "running" || step.kind === "abandon") continue;
    assert.ok(
      run.expires_at < new Date().toISOString() || run.actor_id === step.agent.id,
      "A live run was ended by an actor other than its owner",
    );
  }
}

function assertSuccessHasEvidence({ model, step, before, after }) {
  for (const [index, run] of after.runs.entries()) {
    if (run.status !== "succeeded" || before.runs[index]?.status === "succeeded") continue;
    const { level, waived, override_reason } = JSON.parse(run.evidence);
    if (model.hasValidEvidence(run)) assert.equal(level, model.required.size > 0 ? "required" : "checked");
    else {assert.ok(
        step.override && level === "unvalidated" && override_reason && waived.length > 0,
        "A run succeeded without evidence or an override",
      );}
  }
  for (const task of after.tasks.filter(({ outcome }) => outcome === "done")) {
    assert.equal(after.runs.findLast(({ task_id }) => task_id === task.id).status, "succeeded");
  }
}

function assertValidEvidenceAccepted({ model, step, result, after }) {
  if (!result?.errorCode?.startsWith("evidence_")) return;
  const task = after.tasks.find(({ number }) => number === step.task);
  assert.ok(!step.override && !model.hasValidEvidence(after.runs.findLast(({ task_id }) => task_id === task.id)));
}

function assertHistoryImmutable({ before, after }) {
  assert.deepEqual(after.events.slice(0, before.events.length), before.events);
  assert.deepEqual(after.snapshots.slice(0, before.snapshots.length), before.snapshots);
  for (const [index, run] of before.runs.entries()) {
    if (run.status !== "running") assert.deepEqual(after.runs[index], run);
  }
}

export const INVARIANTS = [
  assertOneOpenRunPerTask,
  assertOnlyOwnerEndsLiveRun,
  assertSuccessHasEvidence,
  assertValidEvidenceAccepted,
  assertHistoryImmutable,
];
