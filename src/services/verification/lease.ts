import type { Run } from "../../domain/run/runs.ts";
import { runLeaseHeartbeat } from "../execution/execute.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import type { ScratchContext } from "./scratch_runner.ts";

/** Renews the lease of run during `work`. The signal that `work` gets also aborts when the run ends. */
export async function withLeaseHeartbeat<Result>(
  context: ServiceContext,
  run: Run,
  work: (context: ScratchContext) => Promise<Result>,
): Promise<Result> {
  const endController = new AbortController();
  const heartbeat = runLeaseHeartbeat(context, run, endController.signal).finally(() => endController.abort());
  const signal = AbortSignal.any([endController.signal, ...context.signal ? [context.signal] : []]);
  try {
    return await work({ paths: context.paths, progress: context.progress, signal });
  } finally {
    endController.abort();
    await heartbeat;
  }
}
