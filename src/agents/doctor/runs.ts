import { getShortId } from "../../base/ids.ts";
import { formatRelativeTime } from "../../base/time.ts";
import { getLatestResults, listValidations } from "../../domain/evidence/validations.ts";
import type { ProjectCheckout } from "../../domain/project/resolve_checkout.ts";
import { listRunningExecutions } from "../../domain/run/executions.ts";
import { formatAbandonCommand, isLeaseHolderDead } from "../../domain/run/leases.ts";
import { listOpenRuns, type Run } from "../../domain/run/runs.ts";
import { countTasks } from "../../domain/task/listing.ts";
import type { OperationContext } from "../../ops/framework/operation_context.ts";
import type { Tx } from "../../store/store.ts";
import { statIfPresent } from "../../system/fs/files.ts";
import { pluralize, truncateToLine } from "../../text/format.ts";
import { createOkFinding, createWarningFinding, type Diagnosis } from "./findings.ts";

const MAX_RUNS_DISPLAYED = 10;

/** Reports tasks that are stalled, cannot be claimed or cannot be completed. */
export async function* diagnoseRuns(
  context: OperationContext,
  { project }: ProjectCheckout,
): AsyncGenerator<Diagnosis> {
  const { openRuns, diagnoses, tasks: { ready, blocked, in_progress } } = await context.read((tx) => {
    const openRuns = listOpenRuns(tx, project.id);
    return {
      openRuns,
      diagnoses: openRuns.flatMap((run) => diagnoseRun(tx, run) ?? []),
      tasks: countTasks(tx, project.id),
    };
  });
  yield createOkFinding(
    `${pluralize(openRuns.length, "open run")}; ${pluralize(ready, "task")} ready, ${blocked} blocked.`,
  );
  if (blocked > 0 && ready + in_progress === 0) {
    yield createWarningFinding(
      "No task can be claimed: all that are open are blocked.",
      "See `istok task list --state blocked`.",
    );
  }
  yield* diagnoses.slice(0, MAX_RUNS_DISPLAYED);
  if (diagnoses.length > MAX_RUNS_DISPLAYED) {
    yield createWarningFinding(
      `${diagnoses.length - MAX_RUNS_DISPLAYED} more runs need attention.`,
      "See `istok run list --status running`.",
    );
  }
}

function diagnoseRun(tx: Tx, run: Run): Diagnosis | undefined {
  const { id, task_number, checkout } = run;
  const subject = `Task ${task_number}'s run by ${truncateToLine(run.actor_name, 60)}`;
  const abandon = formatAbandonCommand(run);
  if (run.stale) {
    const hint = `\`istok task start ${task_number}\` takes it over; ${abandon} only closes it.`;
    return createWarningFinding(`${subject} is stale: its lease has expired.`, hint);
  }
  if (isLeaseHolderDead(tx, run)) {
    const hint = `That agent can go on at once; others can claim it ${
      formatRelativeTime(run.expires_at!, Date.parse(tx.now))
    }, or after ${abandon}.`;
    return createWarningFinding(`${subject} has lost its agent.`, hint);
  }
  if (!statIfPresent(checkout)) {
    return createWarningFinding(
      `${subject} is in ${checkout}, which no longer exists.`,
      `Name its checkout with --dir, or run ${abandon}.`,
    );
  }
  if (listRunningExecutions(tx, id).length > 0) {
    return createOkFinding(`${subject} cannot finish until its command ends: \`istok run wait ${getShortId(id)}\`.`);
  }
  const failed = getLatestResults(listValidations(tx, id)).values()
    .find(({ status, dismissed_reason }) => status === "failed" && !dismissed_reason);
  return failed && createWarningFinding(
    `${subject} has a failing validation, "${truncateToLine(failed.command, 120)}" (${failed.summary}).`,
    `Read \`istok run log ${getShortId(id)}\`, fix it and validate again in the same run.`,
  );
}
