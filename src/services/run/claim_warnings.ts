import { citeCommand, concatHints, createHint, type HintText } from "../../base/hints.ts";
import { type Evidence, findStoredEvidence } from "../../domain/evidence/evidence.ts";
import { findCheckoutWithMissingChanges, isMissingChanges } from "../../domain/evidence/task_changes.ts";
import { getProjectById } from "../../domain/project/projects.ts";
import { listOpenFeedback } from "../../domain/review/reviews.ts";
import { hasCompletedTask, listLatestRuns, type Run, selectRuns } from "../../domain/run/runs.ts";
import { listBlockers } from "../../domain/task/relations.ts";
import type { Tx } from "../../store/store.ts";
import { containsChange } from "../../system/git/commits.ts";
import type { Scan } from "../../system/scan/scan.ts";
import { formatList, pluralize, truncateToLine } from "../../text/format.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import { listBlockersWithAbsentWork } from "../submission/blocker_work.ts";

/** Returns warnings if the checkout is shared with another run or lacks changes from an earlier run or a blocker. */
export async function loadClaimWarnings(context: ServiceContext, run: Run, scan: Scan): Promise<HintText[]> {
  const { concurrentRuns, completedBlockers, previousCheckout, remoteAttempt } = await context
    .read((tx) => ({
      previousCheckout: findCheckoutWithMissingChanges(tx, run, scan),
      remoteAttempt: findRemoteAttempt(tx, run),
      concurrentRuns: selectRuns(
        tx,
        "r.status = 'running' AND r.stale = 0 AND r.checkout = ? AND r.id != ?",
        run.checkout,
        run.id,
      ),
      completedBlockers: listBlockers(tx, run.task_id).filter(({ state }) => state === "done").flatMap((blocker) => {
        const [lastRun] = listLatestRuns(tx, blocker.id, 1);
        const evidence = lastRun && findStoredEvidence(tx, lastRun.id);
        return evidence ? [{ blocker, evidence, filesAreMissing: isMissingChanges(tx, scan, evidence) }] : [];
      }),
    }));
  const warnings = [];
  if (previousCheckout) {
    warnings.push(
      concatHints(
        `This checkout lacks the changes that an earlier run left in ${previousCheckout}. To build on them, bring them here, `,
        createHint`or work there after ${
          citeCommand("task start", { task_id: run.task_number, dir: previousCheckout })
        }.`,
      ),
    );
  }
  if (remoteAttempt && !await containsRemoteAttempt(remoteAttempt.evidence, scan)) {
    warnings.push(
      `An earlier run changed ${pluralize(remoteAttempt.evidence.changed_count, "file")} on ${
        truncateToLine(remoteAttempt.machine, 60)
      }, and sync does not carry files. To build on those changes, push them there and pull them here.`,
    );
  }
  if (concurrentRuns.length > 0) {
    const runList = formatList(
      concurrentRuns.map((other) => `task ${other.task_number} (${truncateToLine(other.actor_name, 40)})`),
      5,
    );
    warnings.push(
      `This checkout is shared with the live run of ${runList}. Each one's edits make the other's evidence stale; a git worktree for each avoids that.`,
    );
  }
  const absentBlockers = completedBlockers.length > 0
    ? await listBlockersWithAbsentWork(
      context,
      await context.read((tx) => getProjectById(tx, run.project_id)),
      run.task_id,
      run.checkout,
    )
    : [];
  for (const { blocker, evidence: { commits: [newestCommit], checkout }, filesAreMissing } of completedBlockers) {
    const { id, number, merge_status } = blocker;
    const isPresent = merge_status
      ? !absentBlockers.some((absent) => absent.id === id)
      : newestCommit
      ? await containsChange(run.checkout, newestCommit.hash)
      : !filesAreMissing;
    if (isPresent) continue;
    const changeDescription = newestCommit ? `commits (up to ${newestCommit.hash.slice(0, 8)})` : "changes";
    const origin = checkout
      ? `which was done in ${checkout}. Merge them first.`
      : "which was done on another machine. Pull them first, once they are pushed from there.";
    warnings.push(`This checkout lacks the ${changeDescription} of its blocker, task ${number}, ${origin}`);
  }
  return warnings;
}

/** Returns the run before `run` if it was on another machine, and left changes that are still to be finished. */
function findRemoteAttempt(tx: Tx, run: Run): { machine: string; evidence: Evidence } | undefined {
  const previousRun = listLatestRuns(tx, run.task_id, 2).find(({ id }) => id !== run.id);
  if (!previousRun?.machine) return undefined;
  if (hasCompletedTask(tx, previousRun) && listOpenFeedback(tx, run.task_id).length === 0) return undefined;
  const evidence = findStoredEvidence(tx, previousRun.id);
  return evidence?.changed_count ? { machine: previousRun.machine, evidence } : undefined;
}

async function containsRemoteAttempt({ fingerprint, commits }: Evidence, scan: Scan): Promise<boolean> {
  return fingerprint === scan.fingerprint || (commits.length > 0 && await containsChange(scan.root, commits[0].hash));
}
