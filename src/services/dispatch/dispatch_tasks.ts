import { IstokError } from "../../base/errors.ts";
import { citeCommand, createHint } from "../../base/hints.ts";
import {
  acceptEntries,
  findWithheldEntries,
  listWithheldEntries,
  type WithheldEntry,
} from "../../domain/dispatch/withheld_entries.ts";
import { listChecks, loadCheckCommand } from "../../domain/evidence/checks.ts";
import type { Tx } from "../../store/store.ts";
import { collectWorktreeGarbage, removeSpareWorktrees } from "../merge/merge_tasks.ts";
import { runSyncLoop } from "../runtime/automatic_sync.ts";
import { pullOnceForClaim } from "../task/synced_claim.ts";
import { loadWorktreeSource } from "../worktree/create.ts";
import { Dispatcher } from "./dispatcher.ts";
import type { DispatchResult } from "./result.ts";
import type { DispatchSession } from "./session.ts";

/** Gives the selected tasks to agents until none is left. It calls `onStart` before the first. */
export async function dispatchTasks(
  session: DispatchSession,
  isDryRun: boolean,
  onStart: (targetBranch: string, withheld: WithheldEntry[]) => void,
): Promise<DispatchResult> {
  const { context, scope } = session;
  const { target } = await loadWorktreeSource(context, scope);
  await requireRunnableChecks(session);
  const projectId = scope.project.id;
  const findAccepted = (tx: Tx): WithheldEntry[] => findWithheldEntries(tx, projectId, session.acceptedReferences);
  if (isDryRun) {
    const plan = await new Dispatcher(session).planTasks();
    const acceptedIds = new Set((await context.read(findAccepted)).map(({ id }) => id));
    onStart(target.name, []);
    return { ...plan, withheld: plan.withheld.filter(({ id }) => !acceptedIds.has(id)) };
  }
  // Acceptance comes before the pull, so that it covers only text that the user could have read.
  if (session.acceptedReferences.length > 0) await context.write((tx) => acceptEntries(tx, findAccepted(tx)));
  await pullOnceForClaim(context, projectId, {});
  onStart(target.name, await context.read((tx) => listWithheldEntries(tx, projectId)));
  const syncController = new AbortController();
  const syncLoop = runSyncLoop(session.connection, syncController.signal);
  try {
    const result = await new Dispatcher(session).dispatchTasks();
    // A dispatcher can be killed between a merge and the removal of its worktrees.
    if (session.shouldMerge && !context.signal?.aborted) await collectWorktreeGarbage(context, scope.project, false);
    return result;
  } finally {
    syncController.abort();
    await syncLoop;
    await removeSpareWorktrees(context, scope.project.id);
  }
}

/** Throws if no work could be verified, before any agent is paid for. */
async function requireRunnableChecks({ context, scope }: DispatchSession): Promise<void> {
  const checks = await context.read((tx) => listChecks(tx, scope.project.id));
  for (const check of checks) if (check.task_id === null) loadCheckCommand(context.paths, check);
  if (checks.length > 0) return;
  throw new IstokError(
    "evidence_required",
    "Cannot dispatch: the project has no required check, so no work could be verified.",
    createHint`Add one with ${citeCommand("check add", { name: "test", argv: ["COMMAND"] })}.`,
  );
}
