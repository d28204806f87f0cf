import { IstokError } from "../../base/errors.ts";
import type { Evidence } from "../../domain/evidence/evidence.ts";
import { requireEvidence } from "../../domain/evidence/requirements.ts";
import { findCheckoutWithMissingChanges, isMissingChanges } from "../../domain/evidence/task_changes.ts";
import {
  type CallerCheckouts,
  canContinueRun,
  continueRun,
  isRunOwner,
  moveRun,
  requireUnchangedLease,
} from "../../domain/run/leases.ts";
import { endRun, openRun, requireClaimable } from "../../domain/run/lifecycle.ts";
import { assertNoRenumberedRun } from "../../domain/run/renumbering.ts";
import { findOpenRun, hasCompletedTask, listLatestRuns, type Run } from "../../domain/run/runs.ts";
import { createTaskChangedError } from "../../domain/steering/format_updates.ts";
import { takeTaskUpdates, type TaskUpdate } from "../../domain/steering/task_updates.ts";
import { findTask, getTaskById, type Task } from "../../domain/task/tasks.ts";
import { completeTask, requireOpen, requireUnblocked } from "../../domain/task/transitions.ts";
import { parseCriterionLinks } from "../../domain/verification/criteria.ts";
import { summarizeVerification } from "../../domain/verification/verification.ts";
import type { Tx } from "../../store/store.ts";
import { statIfPresent } from "../../system/fs/files.ts";
import type { Inputs } from "../../system/scan/inputs.ts";
import type { Scan } from "../../system/scan/scan.ts";
import { loadOwnWork, type OwnWork } from "../diff/own_work.ts";
import { saveRunDiff } from "../diff/task_change.ts";
import { captureCheckoutState, loadEvidence, scanRunCheckout } from "../evidence/checkout_state.ts";
import { createEmptyResults, runMissingChecks } from "../execution/missing_checks.ts";
import type { BatchResults, ExecutionResults } from "../execution/results.ts";
import {
  assertNoOtherChangedCheckouts,
  captureRunBase,
  createAmbiguousCheckoutError,
  loadCommittedRunBase,
  requireCheckout,
} from "../run/checkouts.ts";
import { scanCheckInputs } from "../runtime/scan_files.ts";
import { requireWaitingRequest, type ServiceContext } from "../runtime/service_context.ts";
import { requireUpdatesDelivered } from "../steering/require_delivery.ts";
import { captureWork, recordWork } from "../submission/submit_work.ts";
import { loadCriteria, loadCriterionTexts } from "../verification/criteria.ts";
import type { VerificationOptions } from "../verification/verify_run.ts";
import { detectOverlaps, type Overlap } from "../worktree/overlaps.ts";

export interface Completion extends ExecutionResults {
  task: Task;
  /** Null if a check is still running, in which case the task is not yet done. */
  evidence: Evidence | null;
  overlaps?: Overlap[];
}

export interface CompletionRequest extends VerificationOptions {
  projectId: string;
  /** The checkout of the run that is opened if the caller has none. */
  checkout: string;
  callerCheckouts: CallerCheckouts;
  taskReference: string;
  expectedRevision: number | undefined;
  note: string;
  /** `INDEX=TEST_OR_CHECK` for each acceptance criterion that the caller ties to a result. */
  criteria?: string[];
  override: string | undefined;
}

interface RunToFinish {
  run: Run;
  /** The inputs of run.checkout, if they were scanned to select the run. */
  inputs?: Inputs;
  /** The work of run in those inputs. */
  work?: OwnWork;
}

/** Runs the missing checks and, if the evidence is sufficient, ends the caller's run and completes the task. */
export async function validateAndCompleteTask(
  context: ServiceContext,
  request: CompletionRequest,
): Promise<Completion> {
  const findCompletableTask = (tx: Tx): Task => {
    const task = findTask(tx, request.projectId, request.taskReference, request.expectedRevision);
    requireOpen(task, "complete");
    requireUnblocked(tx, task, "complete");
    return task;
  };
  if (request.criteria?.length) {
    // An invalid entry is rejected before any check runs.
    const { acceptance_criteria } = await context.read(findCompletableTask);
    parseCriterionLinks(request.criteria, (await loadCriterionTexts(acceptance_criteria)).length);
  }
  const { run, inputs: initialInputs, work: initialWork } = await resolveRunToFinish(
    context,
    request,
    findCompletableTask,
  );
  const { results, inputs }: BatchResults = request.override === undefined
    ? await runMissingChecks(context, run, initialInputs)
    : { results: createEmptyResults(run) };
  if (results.pending) {
    return {
      ...results,
      task: await context.read((tx) => getTaskById(tx, run.task_id)),
      evidence: null,
    };
  }
  const verifiedState = await captureCheckoutState(
    context,
    run,
    inputs,
    inputs === initialInputs ? initialWork : undefined,
  );
  await requireUpdatesDelivered(context, run, verifiedState, request.override !== undefined);
  const { verifyRun } = await import("../verification/verify_run.ts");
  const verification = await verifyRun(context, run, verifiedState, request);
  // Files can change during the baseline run, which makes the checks stale.
  const checkoutState = verification?.hasWaited ? await captureCheckoutState(context, run) : verifiedState;
  await saveRunDiff(context, run, checkoutState);
  const overlaps = await detectOverlaps(context, run.task_id);
  const work = await captureWork(context, run, checkoutState);
  const criteria = await loadCriteria(context, run, checkoutState.inputs, request.criteria ?? []);
  if (!context.hasWaitingRequest) {
    throw new IstokError(
      "evidence_required",
      `The operation was cancelled before task ${run.task_number} was validated.`,
      "Repeat this to run its checks again.",
    );
  }
  const completion = await context.write((tx): Completion | TaskUpdate[] => {
    const current = requireUnchangedLease(tx, run);
    const task = findCompletableTask(tx);
    const evidence = {
      ...requireEvidence(tx, current, checkoutState, request.override, `complete task ${task.number}`),
      ...verification?.evidence,
      criteria,
    };
    // Others may have written during the baseline run. Throwing here would roll back the record of the delivery.
    const updates = takeTaskUpdates(tx, run);
    if (updates.length > 0) return updates;
    const endedRun = endRun(tx, current, { status: "succeeded", summary: request.note, evidence }, false);
    const proof = { level: evidence.level, commands: evidence.commands, ...summarizeVerification(evidence) };
    const completedTask = recordWork(tx, completeTask(tx, task, run.id, request.note, proof), evidence, work);
    return { ...results, overlaps, task: completedTask, run: endedRun, evidence };
  });
  if (Array.isArray(completion)) throw createTaskChangedError(run, completion);
  return completion;
}

/** Returns the caller's run, in the checkout that contains the changes, or a new run if the task has none. */
async function resolveRunToFinish(
  context: ServiceContext,
  request: CompletionRequest,
  findCompletableTask: (tx: Tx) => Task,
): Promise<RunToFinish> {
  const { callerCheckouts } = request;
  const { activeRun, mayBeOwn, isOwn } = await context.read((tx) => {
    const activeRun = findOpenRun(tx, findCompletableTask(tx).id);
    return {
      activeRun,
      mayBeOwn: activeRun && isRunOwner(tx, activeRun, [activeRun.checkout]),
      isOwn: activeRun && canContinueRun(tx, activeRun, callerCheckouts),
    };
  });
  let scanned: Required<Omit<RunToFinish, "run">> | undefined;
  if (activeRun && mayBeOwn && !callerCheckouts.explicitCheckout) {
    requireCheckout(activeRun);
    scanned = await scanRunCheckout(context, activeRun);
    await requireWorkInCheckout(context, activeRun, scanned.inputs.scan, scanned.work);
  }
  if (!activeRun || !isOwn) return openCompletionRun(context, request, findCompletableTask);
  const run = await context.write((tx) =>
    moveRun(tx, continueRun(tx, requireUnchangedLease(tx, activeRun)), callerCheckouts)
  );
  return { run, ...scanned };
}

/** Opens a run for changes that already exist: those of the last run, or else the uncommitted ones. */
async function openCompletionRun(
  context: ServiceContext,
  { checkout, callerCheckouts }: CompletionRequest,
  findCompletableTask: (tx: Tx) => Task,
): Promise<RunToFinish> {
  const lastRun = await context.read((tx) => {
    const task = findCompletableTask(tx);
    assertNoRenumberedRun(tx, task);
    requireClaimable(tx, task, "complete");
    return listLatestRuns(tx, task.id, 1).find((run) => !hasCompletedTask(tx, run));
  });
  const inputs = await scanCheckInputs(context, checkout);
  const { scan } = inputs;
  const currentBase = await captureRunBase(context, checkout, scan);
  const runBase = lastRun ? currentBase : await loadCommittedRunBase(context, currentBase);
  const previousEvidence = lastRun && await loadEvidence(context, lastRun, inputs);
  if (previousEvidence && !callerCheckouts.explicitCheckout && statIfPresent(lastRun.checkout)) {
    if (lastRun.checkout === checkout) await requireWorkInCheckout(context, lastRun, scan);
    else if (await context.read((tx) => isMissingChanges(tx, scan, previousEvidence))) {
      throw createAmbiguousCheckoutError(lastRun.task_number, checkout, [lastRun.checkout]);
    }
  }
  await saveRunDiff(context, lastRun, { scan });
  requireWaitingRequest(context);
  const run = await context.write((tx) =>
    moveRun(tx, openRun(tx, findCompletableTask(tx), runBase, previousEvidence), callerCheckouts)
  );
  return { run, inputs };
}

async function requireWorkInCheckout(context: ServiceContext, run: Run, scan: Scan, work?: OwnWork): Promise<void> {
  if ((work ?? await loadOwnWork(context, run, scan)).changes.length > 0) return;
  const previousCheckout = await context.read((tx) => findCheckoutWithMissingChanges(tx, run, scan));
  if (previousCheckout) throw createAmbiguousCheckoutError(run.task_number, run.checkout, [previousCheckout]);
  await assertNoOtherChangedCheckouts(context, run);
}
