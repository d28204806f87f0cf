import { IstokError } from "../../base/errors.ts";
import { dirname } from "../../base/paths.ts";
import type { Command } from "../../checks/command.ts";
import type { CheckResult } from "../../checks/run_check.ts";
import { allowBaseFailures } from "../../checks/scratch/base_failures.ts";
import { getFirstStartTime, type Run } from "../../domain/run/runs.ts";
import type { Scan } from "../../system/scan/scan.ts";
import { loadTaskChange } from "../diff/task_change.ts";
import { loadBaseResults } from "../evidence/base_results.ts";
import type { ServiceContext } from "../runtime/service_context.ts";

/** Applies the check's allow_base_failures option to result, which describes the files of scan. */
export function allowRunBaseFailures(
  context: ServiceContext,
  run: Run,
  command: Command,
  { result, scan, signal }: { result: CheckResult; scan: Scan; signal: AbortSignal | undefined },
): Promise<CheckResult> {
  return allowBaseFailures(result, async () => {
    const change = await loadTaskChange(context, run, { scan });
    const { paths, progress } = context;
    const changedSince = Date.parse(await context.read((tx) => getFirstStartTime(tx, run.task_id)));
    const request = { scan, change, changedSince, cacheDirectory: dirname(result.logPath) };
    // Files that changed since the scan have no base to compare with, so the failure stands.
    return await loadBaseResults({ paths, progress, signal }, command, request).catch((error) => {
      if (error instanceof IstokError && error.code === "evidence_stale") return undefined;
      throw error;
    });
  });
}
