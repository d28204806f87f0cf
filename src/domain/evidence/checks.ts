import type { DataPaths } from "../../base/data_paths.ts";
import { IstokError } from "../../base/errors.ts";
import { citeCommand, createHint } from "../../base/hints.ts";
import { generateId } from "../../base/ids.ts";
import { type Command, formatCommandSpec, type MaskedSpec } from "../../checks/command.ts";
import type { Tx } from "../../store/store.ts";
import { ensurePrivateFile, readTextIfPresent, removeIfPresent } from "../../system/fs/files.ts";
import { truncateToLine } from "../../text/format.ts";
import { formatSuggestion } from "../../text/suggestions.ts";
import { createApprovalError } from "../project/approval.ts";

/** The settings that are stored with a check's command. An omitted one has no effect. */
export interface CheckOptions {
  /** Globs of paths whose changes do not invalidate the check's result. */
  ignore: string[];
  /** If not empty, the check is required only when a file that matches one of these globs has changed. */
  paths?: string[];
  /** If not null, the check is required for this task alone. */
  task_id?: string | null;
  /** Whether the check passes although tests fail, if they also fail without the task's change. */
  allow_base_failures?: boolean;
}

/** A command that must pass on the current files before a task can be completed. */
export interface Check extends MaskedSpec, Required<CheckOptions> {
  id: string;
  name: string;
  command: string;
  /** False for a check from another machine that has not been approved here. It does not run. */
  approved: boolean;
  /** The number of the task that task_id identifies. */
  task: number | null;
  created_by: string;
  created_at: string;
}

interface CheckRow extends Pick<Check, "id" | "name" | "created_by" | "created_at"> {
  spec: string;
  approved: number;
}

export function listChecks(tx: Tx, projectId: string): Check[] {
  const sql =
    "SELECT id, name, spec, approved, created_by, created_at FROM checks WHERE project_id = ? ORDER BY created_at, id";
  return tx.db.all<CheckRow>(sql, projectId).map(({ spec, ...row }) => {
    const { paths = [], task_id = null, allow_base_failures = false, ...stored }: MaskedSpec & CheckOptions = JSON
      .parse(spec);
    const task = task_id && tx.db.value<number>("SELECT number FROM tasks WHERE id = ?", task_id) || null;
    return {
      ...row,
      approved: !!row.approved,
      command: formatCommandSpec(stored),
      ...stored,
      paths,
      task,
      task_id,
      allow_base_failures,
    };
  });
}

export function findCheckByName(tx: Tx, projectId: string, name: string): Check | undefined {
  return listChecks(tx, projectId).find((check) => check.name.toLowerCase() === name.toLowerCase());
}

export function findCheck(tx: Tx, projectId: string, name: string): Check {
  const check = findCheckByName(tx, projectId, name);
  if (check) return check;
  const suggestion = formatSuggestion(name, listChecks(tx, projectId).map((existingCheck) => existingCheck.name));
  throw new IstokError(
    "not_found",
    `There is no check "${truncateToLine(name, 80)}".${suggestion}`,
    createHint`See ${citeCommand("check list")}.`,
  );
}

export function addCheck(
  tx: Tx,
  paths: DataPaths,
  projectId: string,
  name: string,
  command: Command,
  options: CheckOptions,
): Check {
  const id = generateId();
  const spec = JSON.stringify({ ...command.stored, ...options });
  tx.db.insert("checks", { id, project_id: projectId, name, spec, created_by: tx.actor.name, created_at: tx.now });
  saveCheckSecrets(paths, id, command);
  return findCheck(tx, projectId, name);
}

export function saveCheckSecrets(paths: DataPaths, checkId: string, command: Command): void {
  if (!command.stored.masked) return;
  ensurePrivateFile(paths.getCheckSecretsPath(checkId));
  Deno.writeTextFileSync(paths.getCheckSecretsPath(checkId), JSON.stringify(command.spec));
}

export function hasCheckSpec(tx: Tx, check: Check, spec: object): boolean {
  return tx.db.value("SELECT spec FROM checks WHERE id = ?", check.id) === JSON.stringify(spec);
}

export function approveCheck(tx: Tx, check: Check): Check {
  tx.db.update("checks", check.id, { approved: 1 });
  return { ...check, approved: true };
}

export function removeCheck(tx: Tx, paths: DataPaths, check: Check): void {
  tx.db.run(
    `UPDATE projects SET removed_checks = json_insert(removed_checks, '$[#]', :id)
     WHERE id = (SELECT project_id FROM checks WHERE id = :id)`,
    { id: check.id },
  );
  tx.db.run("DELETE FROM checks WHERE id = ?", check.id);
  removeIfPresent(paths.getCheckSecretsPath(check.id));
}

export function loadCheckCommand(paths: DataPaths, check: Check): Command {
  if (!check.approved) throw createApprovalError(check);
  const { name, argv, shell, cwd, env, timeout_ms, reports, masked } = check;
  const stored = { argv, shell, cwd, env, timeout_ms, ...reports && { reports }, masked };
  const unmasked = masked ? readTextIfPresent(paths.getCheckSecretsPath(check.id)) : JSON.stringify(stored);
  if (unmasked) return { spec: JSON.parse(unmasked), stored, validates: true, check: toCommandCheck(check) };
  throw new IstokError(
    "not_found",
    `Cannot run check "${name}": it holds a secret, which exports and backups leave out.`,
    createHint`Add it again with ${citeCommand("check add", { name, argv: ["COMMAND"] })}.`,
  );
}

export function toCommandCheck({ name, ignore, allow_base_failures }: Check): Command["check"] {
  return { name, ignore, allowsBaseFailures: allow_base_failures };
}
