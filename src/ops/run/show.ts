import { listValidations } from "../../domain/evidence/validations.ts";
import { listArtifacts } from "../../domain/run/artifacts.ts";
import { listExecutions } from "../../domain/run/executions.ts";
import { findSnapshot } from "../../domain/run/snapshots.ts";
import { listEvents } from "../../domain/task/events.ts";
import type { Snapshot } from "../../services/context/snapshot.ts";
import { loadEvidence } from "../../services/evidence/checkout_state.ts";
import { loadLatestOutput } from "../../services/execution/results.ts";
import { renderRunPage } from "../../views/run_page.ts";
import { RUN_TARGET } from "../fields/run.ts";
import { defineOperation } from "../framework/operation.ts";
import { findTargetRun } from "../framework/run_resolution.ts";

export default defineOperation({
  summary: "Show a run: its lease, evidence, commands, progress and context",
  examples: ["istok run show 3f9c2a1e", "istok run show --task 12"],
  effect: "read",
  input: RUN_TARGET,
  async run(input, context) {
    const run = await findTargetRun(context, input);
    const evidence = await loadEvidence(context, run) ?? null;
    return context.read((tx) => {
      const events = listEvents(tx, run.task_id, { limit: -1, offset: 0 }, { runId: run.id });
      return {
        run,
        snapshot: findSnapshot<Snapshot>(tx, run.id),
        progress: events.filter(({ kind }) => kind === "progress"),
        events,
        executions: listExecutions(tx, run.id).map((execution) => loadLatestOutput(context, execution)),
        validations: listValidations(tx, run.id),
        artifacts: listArtifacts(tx, run.id),
        evidence,
      };
    });
  },
  view: renderRunPage,
});
