import { IstokError } from "../../base/errors.ts";
import { listGeneratedFiles } from "../../domain/evidence/generated_files.ts";
import { recordValidation } from "../../domain/evidence/validations.ts";
import { getProjectById } from "../../domain/project/projects.ts";
import { selectRuns } from "../../domain/run/runs.ts";
import type { EvidenceFile } from "../../reports/evidence_file.ts";
import type { Tx } from "../../store/store.ts";
import { deriveId } from "../../sync/input/derived_id.ts";
import { createEmptyReport, type ImportReport, incrementCount } from "../../sync/input/report.ts";
import { computeSourceFingerprint } from "../evidence/checkout_state.ts";
import { scanFiles } from "../runtime/scan_files.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import { addReportsToGeneratedFiles } from "./reports_in_checkout.ts";

/** SQL condition on tasks `t`: not deleted, and in project `:project` or, if that is null, any undeleted project. */
const SCOPE_CONDITION = `t.deleted_at IS NULL
  AND t.project_id IN (SELECT id FROM projects WHERE deleted_at IS NULL AND id = coalesce(:project, id))`;

/** Returns the checkouts of open runs that currently have `fingerprint`, ignoring the evidence file at `path`. */
export async function findCheckoutsByFingerprint(
  context: ServiceContext,
  fingerprint: string,
  path: string,
  project?: string,
): Promise<string[]> {
  const openRuns = await context.read((tx) =>
    selectRuns(tx, `r.status = 'running' AND r.lease_id IS NOT NULL AND ${SCOPE_CONDITION}`, {
      project: project ?? null,
    })
  );
  const matchingCheckouts = [];
  for (const checkout of new Set(openRuns.map((run) => run.checkout))) {
    // A checkout that is missing or too large has no fingerprint to compare.
    const scan = await scanFiles(context, checkout).catch((error) =>
      error instanceof IstokError ? undefined : Promise.reject(error)
    );
    if (!scan) continue;
    const generatedFiles = addReportsToGeneratedFiles(
      await context.read((tx) => listGeneratedFiles(tx, checkout)),
      scan,
      [path],
    );
    if (await computeSourceFingerprint(scan, generatedFiles) === fingerprint) matchingCheckouts.push(checkout);
  }
  return matchingCheckouts;
}

/** Adds a pipeline's results to the runs that ended with its fingerprint, and to open runs that have or had it. */
export function attachEvidence(tx: Tx, file: EvidenceFile, checkouts: string[], project?: string): ImportReport {
  const report = createEmptyReport("evidence");
  const { fingerprint, url } = file;
  const runs = selectRuns(
    tx,
    `${SCOPE_CONDITION} AND r.id IN (
       SELECT id FROM runs WHERE fingerprint = :fingerprint
       UNION SELECT run_id FROM validations v JOIN runs ON runs.id = run_id
         WHERE v.fingerprint = :fingerprint AND +runs.fingerprint IS NULL
       UNION SELECT id FROM runs WHERE status = 'running' AND checkout IN (SELECT value FROM json_each(:checkouts)))`,
    { project: project ?? null, fingerprint, checkouts: JSON.stringify(checkouts) },
  );
  for (const run of runs) {
    report.runs.push({ id: run.id, task: run.task_number });
    for (const { id: original, status, command, check_name, summary, tests, created_at } of file.validations) {
      const id = deriveId(original, run.id);
      const isNew = !tx.db.get("SELECT 1 FROM validations WHERE id = ?", id);
      incrementCount(isNew ? report.added : report.unchanged, "validations");
      if (!isNew) continue;
      const result = { id, status, command, check_name, tests, created_at, fingerprint };
      recordValidation(tx, run, {
        ...result,
        source: "ci",
        actor_name: "CI",
        summary: url ? `${summary}, ${url}` : summary,
      });
    }
  }
  for (const id of new Set(runs.map((run) => run.project_id))) {
    const { name, root } = getProjectById(tx, id);
    report.projects.push({ id, name, root });
  }
  if (runs.length === 0) {
    report.warnings.push(`No run has the files that CI checked (fingerprint ${fingerprint}), so nothing was attached.`);
  }
  return report;
}
