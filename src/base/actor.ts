/** The user or agent that calls an operation. */
export interface Actor {
  id: string;
  name: string;
  /** "agent" for calls over MCP; "person" for calls from the CLI and the web UI. */
  kind: "person" | "agent";
  /**
   * The holder of this actor's leases: a long-lived process, and a conversation if it serves several (see LeaseHolderId).
   * If undefined, the leases belong to the actor and a checkout.
   */
  process?: string;
}

/** The parts of `Actor.process`, which a run stores as its `holder`. */
export interface LeaseHolderId {
  processIdentity: string;
  handle?: string;
}

export function formatLeaseHolderId({ processIdentity, handle }: LeaseHolderId): string {
  return handle ? `${processIdentity}@${handle}` : processIdentity;
}

export function parseLeaseHolderId(holder: string): LeaseHolderId {
  const [processIdentity, handle] = holder.split("@");
  return { processIdentity, handle };
}

/** In ascending order of privilege: each role has all permissions of the preceding ones. */
export const ROLES = ["worker", "supervisor", "admin"] as const;
export type Role = typeof ROLES[number];

export function hasRequiredRole(role: Role, requiredRole: Role): boolean {
  return ROLES.indexOf(role) >= ROLES.indexOf(requiredRole);
}
