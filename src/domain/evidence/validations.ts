import { IstokError } from "../../base/errors.ts";
import { citeArgument, citeCommand, createHint } from "../../base/hints.ts";
import { generateId, getShortId } from "../../base/ids.ts";
import type { TestCounts } from "../../checks/results/test_results.ts";
import type { SqlParameters } from "../../store/database.ts";
import { resolveId } from "../../store/lookup.ts";
import type { Tx } from "../../store/store.ts";
import { requireRunning, type Run } from "../run/runs.ts";
import { recordEvent } from "../task/events.ts";

export interface Validation {
  id: string;
  run_id: string;
  execution_id: string | null;
  /** Only `executed` validations count as evidence. The others are only stored and displayed. */
  source: "executed" | "reported" | "ci";
  /** `void`: the command exited with 0, but files changed while it ran. */
  status: "passed" | "failed" | "void";
  command: string;
  check_name: string | null;
  summary: string;
  tests: TestCounts | null;
  manifest: string | null;
  /** The IDs of the manifests of its inputs other than the checkout's unignored files. */
  inputs: string[] | null;
  fingerprint: string | null;
  actor_name: string;
  created_at: string;
  dismissed_reason: string | null;
}

export type NewValidation =
  & Pick<Validation, "source" | "status" | "command" | "summary">
  & Partial<Omit<Validation, "run_id">>;

/** Returns the validations selected by `clauses`, the SQL after WHERE. */
export function selectValidations(tx: Tx, clauses: string, ...parameters: SqlParameters): Validation[] {
  return tx.db.objects(
    `SELECT json_object('id', id, 'run_id', run_id, 'execution_id', execution_id, 'source', source, 'status', status,
       'command', command, 'check_name', check_name, 'summary', summary, 'tests', json(tests), 'manifest', manifest,
       'inputs', json(inputs),
       'fingerprint', fingerprint, 'actor_name', actor_name, 'created_at', created_at, 'dismissed_reason', dismissed_reason)
     FROM validations WHERE ${clauses}`,
    ...parameters,
  );
}

/** Returns the run's validations in insertion (rowid) order, which system clock changes do not affect. */
export function listValidations(tx: Tx, runId: string): Validation[] {
  return selectValidations(tx, "run_id = ? ORDER BY rowid", runId);
}

export function findValidation(tx: Tx, reference: string): Validation {
  const id = resolveId(tx, {
    table: "validations",
    noun: "validation",
    listCommand: citeCommand("run show", { run_id: "RUN" }),
  }, reference);
  return selectValidations(tx, "id = ?", id)[0];
}

/** Maps each executed command to its latest result, oldest first. A void result never replaces a non-void result. */
export function getLatestResults(validations: Validation[]): Map<string, Validation> {
  const latest = new Map<string, Validation>();
  for (const validation of validations) {
    const previous = latest.get(validation.command);
    if (validation.source !== "executed" || (validation.status === "void" && previous && previous.status !== "void")) {
      continue;
    }
    latest.delete(validation.command);
    latest.set(validation.command, validation);
  }
  return latest;
}

export function recordValidation(
  tx: Tx,
  run: Pick<Run, "id" | "project_id" | "task_id">,
  { tests, inputs, ...fields }: NewValidation,
): Validation {
  const row = { id: generateId(), actor_name: tx.actor.name, created_at: tx.now, ...fields };
  tx.db.insert("validations", {
    ...row,
    project_id: run.project_id,
    run_id: run.id,
    tests: tests ? JSON.stringify(tests) : null,
    inputs: inputs ? JSON.stringify(inputs) : null,
  });
  const data = { status: fields.status, command: fields.command, source: fields.source };
  recordEvent(tx, run.task_id, { kind: "validated", runId: run.id, body: fields.summary, data });
  return selectValidations(tx, "id = ?", row.id)[0];
}

export function dismissValidation(
  tx: Tx,
  run: Run,
  validation: Validation,
  reason: string,
  requiredCommands: string[],
): Validation {
  requireRunning(run);
  const messagePrefix = `Cannot dismiss validation ${getShortId(validation.id)}`;
  if (validation.status !== "failed" || validation.dismissed_reason !== null) {
    const message = `${messagePrefix}: it is ${
      validation.dismissed_reason === null ? validation.status : "already dismissed"
    }.`;
    throw new IstokError(
      "invalid_transition",
      message,
      createHint`See the failed ones with ${citeCommand("run show", { run_id: getShortId(run.id) })}.`,
    );
  }
  if (validation.source === "executed" && requiredCommands.includes(validation.command)) {
    const hint = createHint`Make it pass with ${
      citeCommand("run validate", { task_id: run.task_number })
    }, or finish with ${citeArgument("allow_unvalidated")} and ${citeArgument("override_reason")}.`;
    throw new IstokError("forbidden", `${messagePrefix}: it is a required check.`, hint);
  }
  tx.db.update("validations", validation.id, { dismissed_reason: reason });
  recordEvent(tx, run.task_id, {
    kind: "dismissed",
    runId: run.id,
    body: reason,
    data: { command: validation.command },
  });
  return { ...validation, dismissed_reason: reason };
}
