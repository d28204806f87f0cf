import { IstokError } from "../../base/errors.ts";
import { citeCommand, createHint } from "../../base/hints.ts";
import { formatCommandSpec } from "../../checks/command.ts";
import type { Tx } from "../../store/store.ts";
import { truncateToLine } from "../../text/format.ts";

// A command that arrived by sync or import never runs until it is approved on this machine.

export const SETUP_NAME = "worktree_setup";

export interface UnapprovedCommand {
  /** A check's name, or `worktree_setup`. */
  name: string;
  command: string;
}

export function listUnapprovedCommands(tx: Tx, projectId: string): UnapprovedCommand[] {
  const sql = "SELECT name, spec FROM checks WHERE project_id = ? AND NOT approved ORDER BY created_at, id";
  const checks = tx.db.all<{ name: string; spec: string }>(sql, projectId)
    .map(({ name, spec }) => ({ name, command: formatCommandSpec(JSON.parse(spec)) }));
  const setup = findUnapprovedSetup(tx, projectId);
  return setup ? [...checks, setup] : checks;
}

/** Throws if the project's `worktree_setup` has not been approved. */
export function requireApprovedSetup(tx: Tx, projectId: string): void {
  const setup = findUnapprovedSetup(tx, projectId);
  if (setup) throw createApprovalError(setup);
}

export function findUnapprovedSetup(tx: Tx, projectId: string): UnapprovedCommand | undefined {
  const sql = `SELECT unapproved_setup FROM projects WHERE id = ? AND unapproved_setup = config ->> '${SETUP_NAME}'`;
  const command = tx.db.value<string>(sql, projectId);
  return command ? { name: SETUP_NAME, command } : undefined;
}

export function approveSetup(tx: Tx, projectId: string): void {
  tx.db.update("projects", projectId, { unapproved_setup: null });
}

export function createApprovalError({ name, command }: UnapprovedCommand): IstokError {
  const subject = name === SETUP_NAME ? name : `Check "${truncateToLine(name, 80)}"`;
  return new IstokError(
    "approval_required",
    `${subject} came from another machine and has not been approved here, so it did not run: ${command}`,
    createHint`If a person trusts that command, they allow it with ${citeCommand("check approve", { name })}.`,
    { name, command },
  );
}
