import { quoteShellArgument } from "../../base/command_syntax.ts";
import { hasSufficientEvidence, listCheckStates } from "../../domain/evidence/check_state.ts";
import { describeBlockingChecks } from "../../domain/evidence/errors.ts";
import { getLeaseHolder } from "../../domain/run/leases.ts";
import { getRunById, type Run } from "../../domain/run/runs.ts";
import { listEvents } from "../../domain/task/events.ts";
import { getTaskById } from "../../domain/task/tasks.ts";
import type { OperationContext } from "../../ops/framework/operation_context.ts";
import { loadOwnWork } from "../../services/diff/own_work.ts";
import { findOtherChangedCheckouts } from "../../services/run/checkouts.ts";
import { scanCheckInputs, scanFiles } from "../../services/runtime/scan_files.ts";
import type { Tx } from "../../store/store.ts";
import { statIfPresent } from "../../system/fs/files.ts";
import { escapeControlCharacters, formatList, truncateToLine } from "../../text/format.ts";
import { formatTaskId, recordReminder } from "./conversations.ts";

interface UnvalidatedChanges {
  fingerprint: string;
  /** The object of the sentence "Task 12 has …". */
  problem: string;
  /** The checkout that contains the changes, if it differs from the run's checkout. */
  dir?: string;
}

/** Returns the Stop reminder for `runId`, or "" if none is needed or one was already sent for this fingerprint. */
export async function createReminder(
  context: OperationContext,
  runId: string,
  currentCheckout: string,
): Promise<string> {
  const run = await context.read((tx) => getRunById(tx, runId));
  if (await context.read((tx) => isHandedOffOrBlocked(tx, run)) || !statIfPresent(run.checkout)) return "";
  const unvalidated = await findUnvalidatedChanges(context, run, currentCheckout);
  if (!unvalidated || !await context.write((tx) => recordReminder(tx, run.id, unvalidated.fingerprint))) return "";
  const holder = await context.read((tx) => getLeaseHolder(tx, run));
  const steps = holder
    ? formatToolSteps(formatTaskId(run.task_number, holder), unvalidated)
    : formatShellSteps(run, unvalidated);
  return escapeControlCharacters(
    `Istok: task ${run.task_number} (${truncateToLine(run.task_title, 120)}) has ${
      truncateToLine(unvalidated.problem, 1200)
    }. ` +
      `If the work is finished, prove it with ${steps.done}. If not, say where it stands with ${steps.handoff}.`,
  );
}

/** Returns true if the task has a handoff since its latest claim or resume, or is blocked. */
function isHandedOffOrBlocked(tx: Tx, run: Run): boolean {
  const [latest] = listEvents(tx, run.task_id, { limit: 1, offset: 0 }, { kinds: ["claimed", "resumed", "handoff"] });
  return latest?.kind === "handoff" || getTaskById(tx, run.task_id).state === "blocked";
}

async function findUnvalidatedChanges(
  context: OperationContext,
  run: Run,
  currentCheckout: string,
): Promise<UnvalidatedChanges | undefined> {
  const inputs = await scanCheckInputs(context, run.checkout);
  const { scan } = inputs;
  const { changes } = await loadOwnWork(context, run, scan);
  const changedPaths = changes.map(({ path }) => path);
  if (changedPaths.length > 0) {
    const checkStates = await context.read((tx) => listCheckStates(tx, run, inputs));
    if (hasSufficientEvidence(checkStates)) return undefined;
    const problem = `unproven changes to ${formatList(changedPaths, 5)}: ${
      formatList(describeBlockingChecks(checkStates), 3)
    }`;
    return { fingerprint: scan.fingerprint, problem };
  }
  // Only an explicit `dir` from the agent moves a run, so changes in another worktree are only reported.
  if (currentCheckout === run.checkout || !(await findOtherChangedCheckouts(context, run)).includes(currentCheckout)) {
    return undefined;
  }
  const { fingerprint } = await scanFiles(context, currentCheckout);
  return {
    fingerprint,
    problem: `its run in ${run.checkout}, while the unproven changes are in ${currentCheckout}`,
    dir: currentCheckout,
  };
}

function formatToolSteps(taskId: string, { dir }: UnvalidatedChanges): { done: string; handoff: string } {
  const formatStep = (tool: string, note: string): string =>
    `${tool} ${JSON.stringify({ task_id: taskId, note, dir })}`;
  return { done: formatStep("task_done", "What changed"), handoff: formatStep("task_handoff", "What is left") };
}

function formatShellSteps({ task_number }: Run, { dir }: UnvalidatedChanges): { done: string; handoff: string } {
  const formatStep = (verb: string, note: string): string =>
    `\`istok task ${verb} ${task_number} --note "${note}"${dir ? ` --dir ${quoteShellArgument(dir)}` : ""}\``;
  return { done: formatStep("done", "What changed"), handoff: formatStep("handoff", "What is left") };
}
