import { getShortId } from "../../../src/base/ids.ts";
import type { Change } from "../../../src/sync/log/change.ts";
import { RowLog } from "../../../src/sync/log/row_log.ts";
import { BATCH_FILE, parseBatch } from "../../../src/sync/remote/batch.ts";
import { DEFAULT_REF } from "../../../src/sync/remote/remote_state.ts";
import { getSharedTable } from "../../../src/sync/rows/shared_tables.ts";
import { runCommand } from "../../support/project.ts";
import type { OnlineClaim } from "./agent.ts";

const NO_NUMBERING = { findTaskId: (): undefined => undefined, findTaskNumber: (): undefined => undefined };

/** Replays the history of the remote at `repository`, and returns the ways in which a task had two live claims. */
export async function findClaimViolations(
  repository: string,
  claims: OnlineClaim[],
  leaseMs: number,
): Promise<string[]> {
  const violations: string[] = [];
  const onlineIds = new Set(claims.map(({ runId }) => getShortId(runId)));
  const runLogs = new Map<string, RowLog>();
  const openRunIdsByTask = new Map<unknown, Set<string>>();
  for (const [index, changes] of (await loadCommits(repository)).entries()) {
    for (const change of changes.filter(({ table }) => table === "runs")) {
      const runLog = runLogs.getOrInsertComputed(
        change.row,
        (id) => new RowLog(getSharedTable("runs"), id, [], NO_NUMBERING),
      );
      runLog.setChange(change);
      const { task_id, status } = runLog.computeValues();
      openRunIdsByTask.getOrInsert(task_id, new Set())[status === "running" ? "add" : "delete"](change.row);
      // The merge repairs a collision, which must only ever involve an offline claim.
      const winnerId = /in run (\w+)/.exec(change.displaced?.reason ?? "")?.[1];
      if (winnerId && onlineIds.has(winnerId) && onlineIds.has(getShortId(change.row))) {
        violations.push(`the online claims ${winnerId} and ${change.row} collided`);
      }
    }
    for (const [taskId, runIds] of openRunIdsByTask) {
      if (runIds.size > 1) violations.push(`task ${taskId} has the open runs ${[...runIds]} after commit ${index + 1}`);
    }
  }
  for (const taskClaims of Map.groupBy(claims, ({ taskId }) => taskId).values()) {
    const getOrder = ({ runId }: OnlineClaim): number => [...runLogs.keys()].indexOf(runId);
    for (const [index, later] of taskClaims.sort((a, b) => getOrder(a) - getOrder(b)).entries()) {
      const earlier = taskClaims[index - 1];
      const wasTakenOver = String(runLogs.get(earlier?.runId)?.computeValues().summary).startsWith("Its lease expired");
      if (wasTakenOver && later.acknowledgedAt - earlier.requestedAt < leaseMs) {
        violations.push(`run ${earlier.runId} was taken over while its lease was live`);
      }
    }
  }
  return violations;
}

/** Returns the changes of each commit of the sync ref, oldest first. */
async function loadCommits(repository: string): Promise<Change[][]> {
  const commits = (await runCommand("git", ["-C", repository, "rev-list", "--reverse", DEFAULT_REF])).trim().split(
    "\n",
  );
  const text = await runCommand("git", ["-C", repository, "show", ...commits.map((hash) => `${hash}:${BATCH_FILE}`)]);
  return text.split(/^(?=\{"format":"istok-sync")/m).map((batch) =>
    parseBatch(new TextEncoder().encode(batch), repository).changes
  );
}
