import { isSynced } from "../../domain/project/synced_projects.ts";
import { findTaskIdIfPresent } from "../../domain/task/tasks.ts";
import type { ServiceContext } from "../runtime/service_context.ts";

export interface OfflineRequest {
  /** Claims without asking the remote. */
  offline?: boolean;
}

type ClaimSync = typeof import("../sync/claim.ts");

/** The requests for which the remote's changes have been merged. One request may try several tasks. */
const pulledRequests = new WeakSet<OfflineRequest>();

/** Returns the functions for claims through the remote, or undefined if this claim does not involve one. */
export async function loadClaimSync(
  context: ServiceContext,
  projectId: string,
  { offline }: OfflineRequest,
): Promise<ClaimSync | undefined> {
  return !offline && await context.read((tx) => isSynced(tx, projectId)) ? import("../sync/claim.ts") : undefined;
}

export async function pullOnceForClaim(
  context: ServiceContext,
  projectId: string,
  request: OfflineRequest,
): Promise<void> {
  if (pulledRequests.has(request)) return;
  await (await loadClaimSync(context, projectId, request))?.pullBeforeClaim(context, projectId);
  pulledRequests.add(request);
}

/** Pulls, and returns a reference to the task that `reference` named before the pull could renumber it. */
export async function pullTaskForClaim(
  context: ServiceContext,
  projectId: string,
  reference: string,
  request: OfflineRequest,
): Promise<string> {
  const id = await context.read((tx) => findTaskIdIfPresent(tx, projectId, reference));
  await pullOnceForClaim(context, projectId, request);
  return id ?? reference;
}
