import type { Actor } from "../../base/actor.ts";
import { readTextIfPresent } from "../../system/fs/files.ts";

export function resolveActor({ actor_id, actor_name }: { actor_id?: string; actor_name?: string }): Actor {
  const id = actor_id ?? actor_name ?? (Deno.env.get("USER") || Deno.env.get("LOGNAME") || readSystemUserName());
  return { id, name: actor_name ?? id, kind: "person" };
}

/** Reads the user name from /etc/passwd. Cron and containers may set neither USER nor LOGNAME. */
function readSystemUserName(): string {
  const accounts = (readTextIfPresent("/etc/passwd") ?? "").split("\n").map((line) => line.split(":"));
  return accounts.find(([, , uid]) => uid === String(Deno.uid()))?.[0] ?? `user-${Deno.uid()}`;
}
