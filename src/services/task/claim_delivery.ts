import { listDeliveredKeys, recordDeliveries } from "../../domain/run/deliveries.ts";
import { computeHash } from "../../system/fs/hashing.ts";
import type { Snapshot } from "../context/snapshot.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import type { Claim, ClaimPart } from "./claim_task.ts";

/**
 * Records the parts of `claim` as sent to the caller, and lists those that it already had in `already_delivered`,
 * unless `full` is set. Text omits those parts. An agent pays for JSON too, so its repeated snapshot is also emptied.
 */
export async function deliverClaim(context: ServiceContext, claim: Claim, full: boolean = false): Promise<Claim> {
  const { task, handoff, feedback, snapshot, run } = claim;
  const isAgent = context.actor.kind === "agent";
  // An MCP response already starts with the edits and comments of others, so for an agent they renew no part.
  const buildKey = async (part: ClaimPart, content: unknown[]): Promise<[ClaimPart, string]> => [
    part,
    isAgent ? part : `${part}:${await computeHash(JSON.stringify(content))}`,
  ];
  const lastComment = handoff?.progress.findLast(({ run_id }) => run_id !== run.id);
  const keys = await Promise.all([
    buildKey("task_text", [task.description, task.acceptance_criteria, task.notes]),
    buildKey("handoff", [handoff?.at, lastComment?.id, feedback.at(-1)?.id]),
    buildKey("snapshot", []),
  ]);
  const deliveredKeys = await context.write((tx) => {
    const previousKeys = listDeliveredKeys(tx, run.id);
    recordDeliveries(tx, run.id, keys.map(([, key]) => key));
    return previousKeys;
  });
  const parts = full ? [] : keys.filter(([, key]) => deliveredKeys.has(key)).map(([part]) => part);
  const isSnapshotOmitted = parts.includes("snapshot") && isAgent;
  return {
    ...claim,
    snapshot: snapshot && isSnapshotOmitted ? clearSnapshot(snapshot) : snapshot,
    already_delivered: parts,
  };
}

function clearSnapshot(snapshot: Snapshot): Snapshot {
  const code = { files: [], likely_files: [], retrieval: [], outline: [], nearest_test: null };
  return { ...snapshot, ...code, records: [], knowledge: [], left_out: [], left_out_total: 0 };
}
