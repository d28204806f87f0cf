import type { Role } from "../../base/actor.ts";
import type { StoreConnection } from "../../services/runtime/store_connection.ts";

export const TOOL_SETS = ["core", "full"] as const;

/** The settings that determine which tools a server lists. */
export interface ToolSelection {
  profile: Role;
  tools: typeof TOOL_SETS[number];
}

export interface Settings extends ToolSelection {
  connection: StoreConnection;
  /** The server's initial working directory, or the value of `--dir`. */
  startDirectory: string;
  json: boolean;
  /** Overrides the actor, which defaults to the client's name. */
  actorId?: string;
  actorName?: string;
  /** The time after which a running call must send a response. */
  responseTimeoutMs: number;
}
