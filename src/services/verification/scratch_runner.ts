import type { DataPaths } from "../../base/data_paths.ts";
import { getErrorMessage, IstokError } from "../../base/errors.ts";
import { formatDuration, MINUTE, SECOND } from "../../base/time.ts";
import type { CommandSpec } from "../../checks/command.ts";
import { getTestResultsPath } from "../../checks/results/storage.ts";
import { type CheckResult, runCheck } from "../../checks/run_check.ts";
import { acquireScratchCheckout, type ScratchCheckout } from "../../checks/scratch/scratch_checkout.ts";
import type { Replacements } from "../../system/content/change.ts";
import { removeIfPresent } from "../../system/fs/files.ts";
import type { Scan } from "../../system/scan/scan.ts";
import { truncateToLine } from "../../text/format.ts";
import { maskSecrets } from "../../text/masking.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import type { PassedCheck } from "./passed_check.ts";

/** Code without its fix may never terminate. The margin lets a failing test reach a timeout of its own. */
const OLD_CODE_TIMEOUT = { marginMs: 45 * SECOND, factor: 3 };
/** With the change the tests are known to end, but a scratch checkout may have to build from nothing. */
const NEW_CODE_TIMEOUT = { marginMs: 10 * MINUTE, factor: 10 };
/** A run with the change that exceeds the check's time by this factor and this margin was still building. */
const COLD_RUN = { marginMs: SECOND / 2, factor: 1.5 };
/** 128 plus SIGHUP, SIGINT, SIGKILL, SIGTERM or SIGXFSZ. A crash, such as SIGSEGV, is an ordinary failure. */
const KILL_EXIT_CODES = [129, 130, 137, 143, 153];
const KILL_PATTERN = /\bSIG(?:KILL|TERM)\b|\bsignal: (?:killed|terminated)\b|\bKilled\b/;
const DISK_FULL_PATTERN = /\bENOSPC\b|\bEDQUOT\b|no space left on device|disk quota exceeded/i;

/** A run in the scratch checkout was prevented or interrupted. The message is the reason of `inconclusive`. */
export class InterruptedRunError extends Error {}

export interface ScratchContext extends Pick<ServiceContext, "signal" | "progress"> {
  paths: DataPaths;
}

export interface ScratchOptions {
  scan: Scan;
  /** The changed source files. Build outputs that may stem from them are left out of the scratch checkout. */
  sourcePaths: string[];
  /** When the change began, in epoch milliseconds. The default is the oldest mtime of sourcePaths. */
  changedSince?: number;
  /** What a run of old code may take beyond a multiple of the time with the change. */
  timeoutMarginMs?: number;
}

/** The files that a run uses. */
export interface Variant {
  /** Completes "Running the tests …". */
  description: string;
  replacements: Replacements;
}

export const WITH_CHANGE: Variant = { description: "with the change", replacements: new Map() };

export interface ScratchResult extends CheckResult {
  /** Reasons to think that the run used the checkout's code instead of the scratch copies. */
  leaks: string[];
}

/** Runs checks on variants of a checkout's files, in one scratch checkout that it acquires on first use. */
export class ScratchRunner implements AsyncDisposable {
  #scratch: ScratchCheckout | undefined;
  /** The time of a run with the change that was much slower here than in the checkout. */
  #coldDurationMs = 0;

  constructor(private readonly context: ScratchContext, private readonly options: ScratchOptions) {}

  get hasStarted(): boolean {
    return this.#scratch !== undefined;
  }

  /** The ignored build outputs that the last run lacked. */
  get omittedOutputs(): readonly string[] {
    return this.#scratch?.omittedOutputs ?? [];
  }

  /** Throws InterruptedRunError unless spec, which is check's command or a selection of it, ran to its own end. */
  async run(
    variant: Variant,
    check: Pick<PassedCheck, "name" | "durationMs">,
    spec: CommandSpec,
  ): Promise<ScratchResult> {
    const name = truncateToLine(check.name, 80);
    const runWithChange = (): Promise<ScratchResult> =>
      this.#runOnce(WITH_CHANGE, name, spec, computeLimit(NEW_CODE_TIMEOUT, check.durationMs));
    const { timeoutMarginMs: marginMs = OLD_CODE_TIMEOUT.marginMs } = this.options;
    const runOldCode = (durationMs: number): Promise<ScratchResult> =>
      this.#runOnce(variant, name, spec, computeLimit({ ...OLD_CODE_TIMEOUT, marginMs }, durationMs));
    let result =
      await (variant.replacements.size === 0
        ? runWithChange()
        : runOldCode(Math.max(check.durationMs, this.#coldDurationMs)));
    if (result.ending === "timed_out" && variant.replacements.size > 0 && result.durationMs < spec.timeout_ms) {
      // The same tests with the change tell a slow build from a hang.
      const { ending, durationMs } = await runWithChange();
      if (ending === "exited" && durationMs > computeLimit(COLD_RUN, check.durationMs)) {
        result = await runOldCode(this.#coldDurationMs = durationMs);
      }
    }
    const interruption = describeInterruption(result);
    if (interruption) throw new InterruptedRunError(`The run of "${name}" ${variant.description} ${interruption}`);
    return result;
  }

  async #runOnce(
    { description, replacements }: Variant,
    name: string,
    spec: CommandSpec,
    timeoutMs: number,
  ): Promise<ScratchResult> {
    const { paths, signal, progress } = this.context;
    const { scan, sourcePaths, changedSince } = this.options;
    const timeout_ms = Math.min(spec.timeout_ms, timeoutMs);
    progress?.(`Running "${name}" ${description}`);
    let result: ScratchResult;
    try {
      const scratch = this.#scratch ??= await acquireScratchCheckout(paths, scan.root, signal);
      removeIfPresent(getLogPath(scratch));
      await scratch.syncToScan(scan, { replacements, changedPaths: sourcePaths, changedSince });
      const checkResult = await runCheck(scratch.redirectCommand({ ...spec, timeout_ms }), {
        checkout: scratch.root,
        logPath: getLogPath(scratch),
        signal,
      });
      result = { ...checkResult, leaks: scratch.findLeaks() };
    } catch (error) {
      assertNotCancelled(signal);
      // A file that changed since the scan must not turn a rejection into `inconclusive`.
      if (error instanceof IstokError ? error.code === "evidence_stale" : !isSystemError(error)) throw error;
      throw new InterruptedRunError(
        `Cannot run "${name}" ${description}: ${truncateToLine(maskSecrets(getErrorMessage(error)), 300)}`,
      );
    }
    assertNotCancelled(signal);
    return result;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await using scratch = this.#scratch;
    if (!scratch) return;
    removeIfPresent(getLogPath(scratch));
    removeIfPresent(getTestResultsPath(getLogPath(scratch)));
  }
}

export function assertNotCancelled(signal: AbortSignal | undefined): void {
  if (!signal?.aborted) return;
  throw new IstokError(
    "evidence_required",
    "The operation was cancelled before the tests had run without the change.",
    "Repeat this to run them again.",
  );
}

/** The log is in the scratch checkout's directory, so that garbage collection removes it after a crash. */
function getLogPath({ slot }: ScratchCheckout): string {
  return `${slot.directory}/verification.log`;
}

function computeLimit({ marginMs, factor }: { marginMs: number; factor: number }, durationMs: number): number {
  return Math.round(marginMs + factor * durationMs);
}

function isSystemError(error: unknown): boolean {
  return /\(os error \d+\)/.test(getErrorMessage(error));
}

function describeInterruption({ ending, exitCode, durationMs, excerpt }: CheckResult): string | undefined {
  if (ending === "timed_out") {
    return `timed out after ${formatDuration(durationMs)}. If the old code hangs, give the test a timeout of its own.`;
  }
  if (ending !== "exited") return `did not start: ${truncateToLine(excerpt, 300)}`;
  if (exitCode === 0) return undefined;
  if (DISK_FULL_PATTERN.test(excerpt)) return "ran out of disk space. Free some, for example with `istok gc`.";
  return KILL_EXIT_CODES.includes(exitCode!) || KILL_PATTERN.test(excerpt)
    ? "was killed by a signal. If memory ran out, free some."
    : undefined;
}
