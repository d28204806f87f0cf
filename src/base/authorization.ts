import { hasRequiredRole, type Role } from "./actor.ts";
import { IstokError } from "./errors.ts";

/** Throws `forbidden` unless `role` covers `requiredRole`. `action` completes "A worker cannot …". */
export function requireRole(role: Role, requiredRole: Role, action: string): void {
  if (hasRequiredRole(role, requiredRole)) return;
  const hint = `Ask the user to do it, or to start the server with \`istok mcp --profile ${requiredRole}\`.`;
  throw new IstokError("forbidden", `A ${role} cannot ${action}.`, hint, { needed: requiredRole });
}
