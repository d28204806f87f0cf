import { canBatchContinue, type Execution, getExecutionById } from "../../domain/run/executions.ts";
import { statIfPresent } from "../../system/fs/files.ts";
import { type LogPart, type LogQuery, readLog, toPlainText } from "../../system/process/log.ts";
import type { ServiceContext } from "../runtime/service_context.ts";

const POLL_INTERVAL_MS = 100;

/** Selects the output to stream while an execution runs. */
export interface OutputFollower extends Pick<LogQuery, "tail" | "grep" | "maxBytes"> {
  print?(text: string): void;
}

/** Reads part of the output of `execution` as plain text, up to `query.maxBytes`. */
export function readOutput(
  context: ServiceContext,
  execution: Execution,
  query: LogQuery,
): LogPart {
  const path = context.paths.getLogPath(execution.run_id, execution.id);
  // `gc` may have removed the log, and a command that never started has none.
  if (!statIfPresent(path)?.size) {
    return { text: query.fromByte === undefined ? execution.output_tail : "", nextByte: 0, truncated: false };
  }
  const part = readLog(path, query);
  return { ...part, text: toPlainText(part.text) };
}

/** Returns true if the log file is gone, as after `gc` or an import, so that only `output_tail` remains. */
export function isLogRemoved(context: ServiceContext, execution: Execution): boolean {
  return !!execution.output_bytes && !statIfPresent(context.paths.getLogPath(execution.run_id, execution.id))?.size;
}

/** Waits while execution `id` can still start after `previousId`. Returns whether it started. */
export async function waitForExecutionStart(
  context: ServiceContext,
  id: string,
  previousId: string | undefined,
): Promise<boolean> {
  for (;; await context.clock.sleep(POLL_INTERVAL_MS)) {
    // Read this first: a supervisor that has exited has recorded every execution that it started.
    const canStart = previousId && await context.read((tx) => canBatchContinue(tx, previousId));
    if (await context.read((tx) => getExecutionById(tx, id))) return true;
    if (!canStart || !context.hasWaitingRequest) return false;
  }
}

/** Waits until execution `id` ends, or the request times out or is cancelled. With `follow`, prints its output. */
export async function waitForExecution(
  context: ServiceContext,
  id: string,
  follow?: OutputFollower,
): Promise<void> {
  let range: Pick<LogQuery, "tail" | "fromByte"> = { tail: follow?.tail, fromByte: 0 };
  for (;;) {
    // Read the status before the log: an execution that has ended has written its full log.
    const execution = await context.read((tx) => getExecutionById(tx, id));
    if (follow) {
      const { text, nextByte } = readOutput(context, execution, {
        ...range,
        grep: follow.grep,
        maxBytes: follow.maxBytes,
      });
      follow.print?.(follow.grep && text ? `${text.trimEnd()}\n` : text);
      range = { fromByte: nextByte };
    }
    if (execution.status !== "running" || context.timeoutSignal?.aborted || context.signal?.aborted) return;
    await context.clock.sleep(POLL_INTERVAL_MS, context.timeoutSignal);
  }
}
