import type { Role } from "../../base/actor.ts";
import { UsageError, withErrorField } from "../../base/errors.ts";
import { citeArgument, createHint, type HintText } from "../../base/hints.ts";
import { isWithinDirectory } from "../../base/paths.ts";
import { findAlwaysRecordsBudgetError } from "../../domain/context/budget.ts";
import { parseExpiry } from "../../domain/context/expiry.ts";
import { type ContextRecord, RECORD_TABLE } from "../../domain/context/records.ts";
import { type EntryTarget, findEditableEntry } from "../../domain/entries/access.ts";
import { checkSuccessor, reviseEntry } from "../../domain/entries/editing.ts";
import { findEntry } from "../../domain/entries/entry_table.ts";
import { getProjectConfig } from "../../domain/project/config.ts";
import type { Tx } from "../../store/store.ts";
import { truncateToLine } from "../../text/format.ts";
import type { ProjectScope } from "../runtime/project_scope.ts";
import type { ServiceContext } from "../runtime/service_context.ts";

export interface RecordChange {
  record: ContextRecord;
  /** Reasons why claims will fail, or will not deliver `record`. */
  warnings: HintText[];
}

/** The values to write to a record. `tag`, `path`, `expires_at` and `superseded_by` are not yet parsed. */
export interface RecordRequest
  extends Partial<Pick<ContextRecord, "title" | "body" | "kind" | "delivery" | "priority" | "private">> {
  tag?: string[];
  path?: string[];
  expires_at?: string;
  superseded_by?: string;
}

/** Absolute paths in `input.path` are made relative to `checkout`. */
export function buildRecordEdit(
  tx: Tx,
  { project, checkout }: ProjectScope,
  input: RecordRequest,
  currentRecord?: ContextRecord,
): Partial<ContextRecord> {
  const { title, body, kind, delivery, priority, tag, path, expires_at, superseded_by } = input;
  const successor = superseded_by === undefined
    ? undefined
    : withErrorField("superseded_by", () => findEntry(tx, RECORD_TABLE, project.id, superseded_by));
  if (successor) withErrorField("superseded_by", () => checkSuccessor(RECORD_TABLE, successor, currentRecord));
  return {
    ...{ title, body, kind, delivery, priority, private: input.private, tags: tag, superseded_by: successor?.id },
    paths: path?.map((rawValue) => normalizeGlob(rawValue, checkout)),
    expires_at: expires_at && parseExpiry(expires_at, tx.now),
  };
}

/** Runs `write` in one transaction, and returns the record with warnings about its effect on claims. */
export function writeRecord(
  context: ServiceContext,
  write: (tx: Tx) => ContextRecord,
): Promise<RecordChange> {
  return context.write((tx) => {
    const record = write(tx);
    return { record, warnings: listRecordWarnings(tx, record) };
  });
}

export function setEnabled(
  context: ServiceContext,
  role: Role,
  projectId: string,
  input: EntryTarget,
  enabled: boolean,
): Promise<RecordChange> {
  return writeRecord(context, (tx) => {
    const record = findEditableEntry(tx, role, RECORD_TABLE, projectId, input);
    return reviseEntry(tx, RECORD_TABLE, record, { enabled }, enabled ? "enabled" : "disabled", input.note);
  });
}

function listRecordWarnings(tx: Tx, record: ContextRecord): HintText[] {
  const budgetError = findAlwaysRecordsBudgetError(tx, record.project_id);
  const budget = getProjectConfig(tx, record.project_id).budget_records;
  const isActive = record.status === "active";
  return [
    budgetError && createHint`Every claim will fail. ${budgetError.message} ${budgetError.structuredHint}`,
    !budgetError && isActive && record.bytes > budget &&
    `It takes ${record.bytes} bytes and the budget is ${budget}, so no claim can deliver it. Shorten or split it.`,
    record.status === "expired" && "It has expired, so claims do not deliver it.",
    isActive && record.private && record.delivery === "always" &&
    "It is private, so a claim delivers it only when it is requested by ID.",
  ].filter((warning) => warning !== undefined && warning !== false);
}

function normalizeGlob(rawValue: string, checkout: string | undefined): string {
  const relative = checkout && isWithinDirectory(checkout, rawValue) ? rawValue.slice(checkout.length) : rawValue;
  const parts = relative.split("/").filter((part) => part !== "" && part !== ".");
  if (!parts.includes("..")) return parts.join("/") || "**";
  const hint = createHint`Give ${citeArgument("path")} from the project's root, such as src/billing or src/**/*.sql.`;
  throw new UsageError(`The path "${truncateToLine(rawValue, 80)}" must not contain a ".." segment.`, hint, {
    field: "path",
  });
}
