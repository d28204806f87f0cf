import type { DataPaths } from "../../base/data_paths.ts";
import { IstokError } from "../../base/errors.ts";
import { isWithinDirectory, joinPath } from "../../base/paths.ts";
import { removeIfPresent, resolveSymlinks } from "../../system/fs/files.ts";
import { getInputEntry, type Inputs, scanInputs } from "../../system/scan/inputs.ts";
import type { CommandSpec } from "../command.ts";
import { runCheck } from "../run_check.ts";
import { acquireScratchCheckout } from "./scratch_checkout.ts";

/** A run in a scratch checkout, to which no other process writes. */
export interface IsolatedRun {
  /** The scratch checkout's inputs before and after the run. */
  before: Inputs;
  after: Inputs;
  /** True if the command passed there, with its own unchanged copy of each contested path. */
  hasPassed: boolean;
}

/**
 * Runs spec on a copy of `inputs`. `contestedPaths` are those that another process may be writing in the checkout.
 * Returns undefined if the copy cannot be made.
 */
export async function runIsolated(
  { paths, signal }: { paths: DataPaths; signal: AbortSignal | undefined },
  spec: CommandSpec,
  inputs: Inputs,
  contestedPaths: string[],
): Promise<IsolatedRun | undefined> {
  try {
    await using scratch = await acquireScratchCheckout(paths, inputs.scan.root, signal);
    await scratch.syncToScan(inputs.scan, {
      changedPaths: contestedPaths.filter((path) => inputs.scan.files.has(path)),
    });
    const before = await scanInputs(scratch.root, paths.scanCache, []);
    const logPath = `${scratch.slot.directory}/isolated.log`;
    const { verdict } = await runCheck(scratch.redirectCommand(spec), { checkout: scratch.root, logPath, signal });
    removeIfPresent(logPath);
    // A symlink's target outside the repository is shared with the checkout.
    const isPrivateCopy = (path: string): boolean =>
      isWithinDirectory(scratch.origin.sourceRoot, resolveSymlinks(joinPath(inputs.scan.root, path))) &&
      getInputEntry(before, path) === getInputEntry(inputs, path);
    return {
      before,
      after: await scanInputs(scratch.root, paths.scanCache, []),
      hasPassed: verdict?.status === "passed" && scratch.findLeaks().length === 0 &&
        contestedPaths.every(isPrivateCopy),
    };
  } catch (error) {
    if (error instanceof IstokError || signal?.aborted) return undefined;
    throw error;
  }
}
