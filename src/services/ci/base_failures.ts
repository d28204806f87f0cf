import { DataPaths } from "../../base/data_paths.ts";
import { dirname } from "../../base/paths.ts";
import type { Command } from "../../checks/command.ts";
import type { CheckResult } from "../../checks/run_check.ts";
import { allowBaseFailures } from "../../checks/scratch/base_failures.ts";
import { loadChangeSinceCommit } from "../../system/content/change.ts";
import { ContentStore } from "../../system/content/store.ts";
import type { Scan } from "../../system/scan/scan.ts";
import { loadBaseResults } from "../evidence/base_results.ts";
import type { ServiceContext } from "../runtime/service_context.ts";

/** Applies the check's allow_base_failures option to result. It writes only beside the result's log. */
export function allowPipelineBaseFailures(
  { signal, progress }: Pick<ServiceContext, "signal" | "progress">,
  command: Command,
  { result, scan, commit }: { result: CheckResult; scan: Scan; commit: string },
): Promise<CheckResult> {
  return allowBaseFailures(result, async () => {
    const paths = new DataPaths(`${Deno.realPathSync(dirname(result.logPath))}/istok.db`);
    const change = await loadChangeSinceCommit(new ContentStore(paths.content), scan, commit);
    return await loadBaseResults({ paths, signal, progress }, command, {
      scan,
      change,
      cacheDirectory: paths.directory,
    });
  });
}
