import { quoteShellArgument } from "../../base/command_syntax.ts";
import { citeCommand, createHint } from "../../base/hints.ts";
import { addMilliseconds } from "../../base/time.ts";
import { formatCommandSpec } from "../../checks/command.ts";
import { getProjectById } from "../../domain/project/projects.ts";
import { incrementCount } from "../input/report.ts";
import { ImportValidationError } from "../input/source.ts";
import type { CheckSpec } from "../rows/projects.ts";
import type { Values } from "../rows/shared_table.ts";
import { PERIODS_PER_LEASE } from "../rows/shared_tables.ts";
import { isJsonEqual } from "../rows/table.ts";
import type { MergeState } from "./merge_state.ts";

/** One insert or update of a merged row. */
export interface RowWrite {
  rowId: string;
  /** The stored row, or undefined if it is to be inserted. */
  stored: Values | undefined;
  /** All of the merged fields. */
  values: Values;
  /** The fields to write. A table's writer replaces the computed ones with columns, and adds local columns. */
  columns: Values;
}

/** Prepares `write`. Returns false if the writer has handled it completely. */
type TableWriter = (state: MergeState, write: RowWrite) => boolean;

/** What each table needs beyond storing its fields. */
export const TABLE_WRITERS: Record<string, TableWriter | undefined> = {
  projects({ tx, log }, { stored, columns }) {
    if (!stored) throw new ImportValidationError("a change names an unknown project");
    const setup = (columns.config as Values | undefined)?.worktree_setup;
    if (setup && setup !== (stored.config as Values).worktree_setup) columns.unapproved_setup = setup;
    tx.db.update("projects", log.projectId, { updated_at: tx.now });
    return true;
  },

  tasks(_state, { stored, values, columns }) {
    delete columns.blockers;
    if (!stored) columns.state = values.outcome ?? "ready";
    return true;
  },

  checks: writeCheck,

  runs({ tx }, { stored, values, columns }) {
    if (stored && !("lease" in columns || "status" in columns)) return true;
    delete columns.lease;
    const lease = values.lease as { duration_ms: number } | null;
    const isOpen = values.status === "running";
    // The lease is timed from its arrival, by this machine's clock. It outlasts the holder's, whose renewals within
    // one period are not shared.
    const remainingMs = lease ? Math.ceil(lease.duration_ms * (1 + 1 / PERIODS_PER_LEASE)) : 0;
    Object.assign(columns, { lease_id: null, lease_ms: null, holder: null, shared_lease: lease }, {
      expires_at: isOpen ? addMilliseconds(tx.now, remainingMs) : null,
      stale: isOpen && !lease,
    });
    return true;
  },

  // A result without a manifest is no evidence here, and its command is never repeated.
  executions({ tx }, { rowId, stored }) {
    if (stored) {
      tx.db.run(
        "UPDATE validations SET manifest = NULL WHERE run_id = ? AND execution_id = ?",
        `${stored.run_id}`,
        rowId,
      );
    }
    return true;
  },

  validations(_state, { stored, columns }) {
    if (stored && Object.keys(columns).some((column) => column !== "dismissed_reason")) columns.manifest = null;
    return true;
  },
};

export function formatCheckCommand(spec: CheckSpec): string {
  return formatCommandSpec(spec) +
    (spec.ignore.length > 0 ? `  # ignores ${spec.ignore.map(quoteShellArgument).join(" ")}` : "");
}

function writeCheck({ tx, log, result }: MergeState, { stored, values, columns }: RowWrite): boolean {
  const [name, spec] = [String(values.name ?? stored?.name), (values.spec ?? stored?.spec) as CheckSpec];
  if (values.id === null) {
    // A check with a secret stays, since this may be the secret's only copy.
    const sql = "DELETE FROM checks WHERE id = ? AND NOT (approved AND spec ->> 'masked')";
    const outcome = tx.db.run(sql, String(stored!.id)).changes
      ? `This is no longer required: ${formatCheckCommand(spec)}`
      : createHint`It holds a secret, so it stays until ${citeCommand("check remove", { name })}`;
    result.warnings.push(createHint`Another machine removed check ${name}. ${outcome}`);
    return false;
  }
  if (isJsonEqual(spec, stored?.spec)) return true;
  columns.approved = false;
  if (stored) incrementCount(result.added, "checks");
  result.checks.push({ project: getProjectById(tx, log.projectId).name, name, command: formatCheckCommand(spec) });
  if (spec.masked) {
    result.warnings.push(
      createHint`Check ${name} came without its secret. Add it again with ${citeCommand("check add")}.`,
    );
  }
  return true;
}
