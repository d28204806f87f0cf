/** `MODEL_SEED=7 MODEL_RUNS=500 deno task test tests/model` runs more cases, or replays the seed of a failure. */
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { INVARIANTS, readStoreState } from "./invariants.ts";
import { AGENTS, ModelState, TASKS } from "./model_state.ts";

const NO_RETRIEVAL = { without_retrieval: true, override_reason: "The model has no use for code" };

function buildOverrideFields({ override }) {
  return override ? { allow_unvalidated: true, override_reason: "Asked for" } : {};
}

/** Calls operation `name` on the step's task, and stores any lease ID returned to the agent. */
async function callTaskOperation(model, { agent, task }, name, values = {}) {
  const result = await model.call(agent, name, { task_id: task, ...values });
  if (result.run?.lease_id) model.leases.set(`${agent.id} ${task}`, result.run.lease_id);
  return result;
}

const ACTIONS = {
  start: (model, step) => callTaskOperation(model, step, "task start", NO_RETRIEVAL),
  async race(model, step) {
    const claims = await Promise.all(
      AGENTS.map((agent) => callTaskOperation(model, { ...step, agent }, "task claim", NO_RETRIEVAL)),
    );
    assert.ok(claims.filter(({ run }) => run).length <= 1);
  },
  edit: (model, { change }) => model.edit(change),
  commit: (model) => model.sandbox.commit("Work"),
  validate: (model, step) => callTaskOperation(model, step, "run validate", { argv: ["sh", `${step.script}.sh`] }),
  report: (model, step) =>
    callTaskOperation(model, step, "run validation record", { status: "passed", summary: "Trust me" }),
  async require(model, { agent, script }) {
    await model.call(agent, "check add", { name: script, argv: ["sh", `${script}.sh`] });
    model.required.add(script);
  },
  async dismiss(model, { agent, script }, run) {
    const sql = "SELECT id FROM validations WHERE run_id = ? AND command = ? ORDER BY rowid DESC";
    const [latest] = await model.queryRows(sql, run?.id ?? "", `sh ${script}.sh`);
    const result = latest && await model.call(agent, "run validation dismiss", { id: latest.id, reason: "Mistake" });
    if (result?.validation) model.getResults(run).get(script).dismissed = true;
  },
  addContext: (model, { agent }) => model.call(agent, "context add", { title: "A rule", kind: "instruction" }),
  expire: (model, _step, run) =>
    model.queryRows("UPDATE runs SET expires_at = started_at WHERE id = ? AND status = 'running'", run?.id ?? ""),
  progress: (model, step) => callTaskOperation(model, step, "task progress", { body: "Going on" }),
  recover: (model, step) => callTaskOperation(model, step, "run recover", { reason: "Lost it", force: step.override }),
  release: (model, step) => callTaskOperation(model, step, "task handoff", { note: "Yours", release: true }),
  abandon: (model, step, run) =>
    callTaskOperation(model, step, "run abandon", { reason: "No", expected_revision: run?.revision ?? 1 }),
  finish: (model, step, run) =>
    callTaskOperation(model, step, "run finish", {
      lease_id: model.leases.get(`${step.agent.id} ${step.task}`),
      expected_revision: run?.revision ?? 1,
      status: "succeeded",
      summary: "Finished",
      ...buildOverrideFields(step),
    }),
  done: (model, step) =>
    callTaskOperation(model, step, "task done", {
      note: "Done",
      justification: "Any change",
      ...buildOverrideFields(step),
    }),
  reopen: (model, step) => callTaskOperation(model, step, "task reopen"),
};

const WEIGHTS = { start: 4, edit: 5, validate: 9, finish: 4, done: 3, reopen: 3, dismiss: 2, expire: 2 };

const STEP = fc.record({
  kind: fc.constantFrom(...Object.keys(ACTIONS).flatMap((kind) => Array(WEIGHTS[kind] ?? 1).fill(kind))),
  task: fc.constantFrom(...TASKS),
  // If agent is undefined, the actor of the task's latest run is used, so that most steps pass the lease check.
  agent: fc.constantFrom(undefined, undefined, undefined, undefined, undefined, undefined, ...AGENTS),
  script: fc.constantFrom("test", "lint"),
  change: fc.constantFrom({ price: "10" }, { price: "10" }, { price: "9" }, { note: "plain" }, { note: "new" }, {
    note: "bad",
  }),
  override: fc.constantFrom(false, false, false, false, true),
});

Deno.test("random operation sequences preserve run, evidence and history invariants", async () => {
  const outcomes = new Set();
  const property = fc.asyncProperty(fc.array(STEP, { maxLength: 90, size: "max" }), async (steps) => {
    await using model = await ModelState.create();
    let before = await readStoreState(model);
    for (const generatedStep of steps) {
      const run = await model.findLatestRun(generatedStep.task);
      const step = {
        ...generatedStep,
        agent: generatedStep.agent ?? AGENTS.find(({ id }) => id === run?.actor_id) ?? AGENTS[0],
      };
      const result = await ACTIONS[step.kind](model, step, run);
      await model.readJournal(step.task);
      const after = await readStoreState(model);
      for (const invariant of INVARIANTS) invariant({ model, step, result, before, after });
      outcomes.add(result?.errorCode ?? result?.evidence?.level);
      before = after;
    }
  });
  await fc.assert(property, {
    seed: Number(Deno.env.get("MODEL_SEED") ?? 1),
    numRuns: Number(Deno.env.get("MODEL_RUNS") ?? 20),
    unbiased: true,
  });
  const evidenceOutcomes = [
    "required",
    "checked",
    "unvalidated",
    "evidence_required",
    "evidence_stale",
    "evidence_failed",
  ];
  for (const outcome of [...evidenceOutcomes, "lease_invalid", "active_run_exists"]) {
    assert.ok(outcomes.has(outcome), outcome);
  }
});
