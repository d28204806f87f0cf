import { findExecution, listBatchExecutionIds, listRunningExecutions } from "../../domain/run/executions.ts";
import type { Run } from "../../domain/run/runs.ts";
import { type OutputFollower, readOutput, waitForExecution, waitForExecutionStart } from "../run/read_output.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import { awaitBatch, type ExecutionResults, readExecutionResults } from "./results.ts";

export interface WaitRequest extends OutputFollower {
  /** The ID of one execution to wait for. The default is the latest batch. */
  execution?: string;
  follow?: boolean;
}

/** Waits until the commands of `run` end or the request times out, and returns their results. */
export async function waitForRun(context: ServiceContext, run: Run, request: WaitRequest): Promise<ExecutionResults> {
  const batch = request.execution ? undefined : context.batches.listOpen(run.id).at(-1);
  const results = batch
    ? (await awaitBatch(context, batch)).results
    : await waitForRecordedExecutions(context, run, request);
  const { tail, grep, follow, maxBytes } = request;
  if (follow || (!tail && !grep)) return results;
  const executions = results.executions.map((execution) => ({
    ...execution,
    output_tail: readOutput(context, execution, { tail, grep, maxBytes }).text,
  }));
  return { ...results, executions };
}

/** Polls the database for executions that another process supervises, or that have ended. */
async function waitForRecordedExecutions(
  context: ServiceContext,
  run: Run,
  request: WaitRequest,
): Promise<ExecutionResults> {
  const plannedIds = new Set(
    await context.read((tx) => {
      const targetExecution = findExecution(tx, run, request.execution);
      if (request.execution) return [targetExecution.id];
      const running = listRunningExecutions(tx, run.id);
      return (running.length > 0 ? running : [targetExecution]).flatMap(({ id }) => listBatchExecutionIds(tx, id));
    }),
  );
  const ids: string[] = [];
  for (const id of plannedIds) {
    if (!await waitForExecutionStart(context, id, ids.at(-1))) continue;
    ids.push(id);
    await waitForExecution(context, id, request.follow ? request : undefined);
    if (request.execution) break;
    // An execution names its successor when it ends.
    for (const nextId of await context.read((tx) => listBatchExecutionIds(tx, id))) plannedIds.add(nextId);
  }
  return readExecutionResults(context, run, ids);
}
