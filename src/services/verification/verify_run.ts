import { isDispatchedRun } from "../../base/dispatch_actor.ts";
import { loadTestResults, saveTestResults } from "../../checks/results/storage.ts";
import { hasSufficientEvidence, listCheckStates } from "../../domain/evidence/check_state.ts";
import { loadCheckCommand } from "../../domain/evidence/checks.ts";
import type { CheckoutState } from "../../domain/evidence/evidence.ts";
import { findRepeatableCommand } from "../../domain/evidence/requirements.ts";
import { selectValidations, type Validation } from "../../domain/evidence/validations.ts";
import { getProjectConfig } from "../../domain/project/config.ts";
import { getExecutionById } from "../../domain/run/executions.ts";
import { getFirstStartTime, type Run } from "../../domain/run/runs.ts";
import { applyJustification, createRejectionError } from "../../domain/verification/rejections.ts";
import type { VerificationEvidence } from "../../domain/verification/verification.ts";
import type { Change } from "../../system/content/change.ts";
import { readTextIfPresent } from "../../system/fs/files.ts";
import { computeHash } from "../../system/fs/hashing.ts";
import { acquireFileLock } from "../../system/fs/lock.ts";
import { loadTaskChange } from "../diff/task_change.ts";
import { computeBaseFingerprint } from "../evidence/base_results.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import { requireDispatchedWork } from "./dispatched_work.ts";
import { withLeaseHeartbeat } from "./lease.ts";
import type { PassedCheck } from "./passed_check.ts";
import { assertNotCancelled } from "./scratch_runner.ts";
import { findSkipReason, type VerificationRequest, type VerificationResult, verifyChange } from "./verify_change.ts";

export interface VerificationOptions {
  justification?: string;
  override?: string;
}

export interface RunVerification {
  evidence: VerificationEvidence;
  /** True if commands ran or were awaited, so that the caller's scan may be out of date. */
  hasWaited: boolean;
}

interface CacheEntry {
  key: string;
  result: Omit<VerificationResult, "baseResults">;
}

/**
 * Verifies the task's change as of checkoutState, and throws the first rejection that options.justification does not
 * lift. Returns undefined if the checks have not passed and no override applies, which the caller then rejects.
 */
export async function verifyRun(
  context: ServiceContext,
  run: Run,
  checkoutState: CheckoutState,
  { justification, override }: VerificationOptions,
): Promise<RunVerification | undefined> {
  const { scan } = checkoutState;
  const isDispatched = isDispatchedRun(run);
  const { mode, hasPassed, changedSince } = await context.read((tx) => ({
    mode: isDispatched ? "strict" : getProjectConfig(tx, run.project_id).verification,
    hasPassed: hasSufficientEvidence(listCheckStates(tx, run, checkoutState.inputs)),
    changedSince: Date.parse(getFirstStartTime(tx, run.task_id)),
  }));
  if (!hasPassed && override === undefined) return undefined;
  const change = await loadTaskChange(context, run, checkoutState);
  if (isDispatched) await requireDispatchedWork(context, run, change);
  // A command that a dispatched agent chose itself proves nothing.
  const checks =
    (hasPassed ? await loadPassedChecks(context, run, checkoutState, mode === "off" ? undefined : change) : [])
      .filter(({ isRequired }) => isRequired || !isDispatched);
  const { verification, weakened_tests, changed_assertions, hasRunCommands } = await verifyOnce(context, run, {
    ...{ scan, change, checks },
    changedSince,
    skipReason: findSkipReason(mode, hasPassed, checks),
    stopsIfWeakened: hasPassed && justification === undefined,
  });
  const findings = { verification, weakened_tests, changed_assertions, hasChanges: change.files.length > 0 };
  const { rejections, evidence } = applyJustification(findings, mode, justification);
  if (!hasPassed || rejections.length === 0) return { evidence, hasWaited: hasRunCommands };
  throw createRejectionError(rejections[0], evidence, `complete task ${run.task_number}`, {
    run_id: run.id,
    checkout: run.checkout,
  });
}

/** Returns the cached result for the same files and commands. A concurrent call waits for the first one's result. */
async function verifyOnce(
  context: ServiceContext,
  run: Run,
  request: VerificationRequest,
): Promise<CacheEntry["result"]> {
  const { scan, change, checks, skipReason } = request;
  const key = await computeHash(
    JSON.stringify([scan.root, scan.fingerprint, change.files, checks.map(({ spec }) => spec), skipReason]),
  );
  const cachePath = context.paths.getVerificationPath(run.id);
  using _lock = await acquireFileLock(cachePath, context.signal).catch((error) => {
    assertNotCancelled(context.signal);
    throw error;
  });
  const cached = parseCacheEntry(readTextIfPresent(cachePath));
  if (cached?.key === key && (request.stopsIfWeakened || !cached.result.isPartial)) return cached.result;

  const { baseResults, ...result } = await withLeaseHeartbeat(
    context,
    run,
    (scratchContext) => verifyChange(scratchContext, request),
  );
  const tests = baseResults.map(({ error: _error, ...test }) => test);
  await saveTestResults(context.paths.getBaselineResultsPath(run.id), { tests, complete: false });
  Deno.writeTextFileSync(cachePath, JSON.stringify({ key, result } satisfies CacheEntry));
  return result;
}

/** Returns undefined for an empty file, or for one that a crash has truncated. */
function parseCacheEntry(text: string | undefined): CacheEntry | undefined {
  try {
    return JSON.parse(text ?? "");
  } catch {
    return undefined;
  }
}

/** `change` is omitted if there will be no baseline run, which alone needs the results at the base. */
async function loadPassedChecks(
  context: ServiceContext,
  run: Run,
  checkoutState: CheckoutState,
  change: Change | undefined,
): Promise<PassedCheck[]> {
  const baseFingerprint = change && await computeBaseFingerprint(checkoutState.scan, change);
  const loadResults = async (runId: string, executionId: string | null): Promise<PassedCheck["results"]> =>
    await loadTestResults(context.paths.getLogPath(runId, executionId!)) ?? { tests: [], complete: false };
  const entries = await context.read((tx) =>
    listCheckStates(tx, run, checkoutState.inputs).filter(({ status }) => status === "passed").flatMap(
      ({ check, command, latest }) => {
        const listResults = (fingerprint: string | null): Validation[] =>
          selectValidations(
            tx,
            "project_id = ? AND command = ? AND source = 'executed' AND fingerprint = ?",
            run.project_id,
            command,
            fingerprint,
          );
        const baseResults = baseFingerprint ? listResults(baseFingerprint) : [];
        return (check ? [loadCheckCommand(context.paths, check)] : findRepeatableCommand(tx, latest!)).map((
          { spec },
        ) => ({
          latest: latest!,
          failures: listResults(latest!.fingerprint).filter(({ status }) => status === "failed"),
          name: check?.name ?? command,
          isRequired: !!check,
          spec,
          counts: latest!.tests,
          durationMs: getExecutionById(tx, latest!.execution_id!).duration_ms ?? 0,
          hasPassedAtBase: baseResults.length > 0 &&
            baseResults.every(({ status, tests }) => status === "passed" && !tests?.failed),
        }));
      },
    )
  );
  return await Promise.all(entries.map(async ({ latest, failures, ...check }) => ({
    ...check,
    results: await loadResults(latest.run_id, latest.execution_id),
    flakyResults: await Promise.all(failures.map(({ run_id, execution_id }) => loadResults(run_id, execution_id))),
  })));
}
