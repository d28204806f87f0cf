import { IstokError } from "../../base/errors.ts";
import { citeArgument, citeCommand, createHint } from "../../base/hints.ts";
import { getProjectById, type Project } from "../../domain/project/projects.ts";
import { findUniqueName } from "../../domain/project/registry.ts";
import type { Tx } from "../../store/store.ts";
import { type ImportReport, incrementCount } from "../input/report.ts";
import { PROJECTS } from "../rows/projects.ts";
import { type BundledProject, listNestedRows } from "./format.ts";

export interface ImportTarget {
  /** The project that `--project` names. */
  explicit?: Project;
  /** The caller's project, if its repository is the one that the bundle's only project belongs to. */
  sameRepository?: Project;
}

/** Finds or creates the local project for `incoming`. */
export function resolveTargetProject(
  tx: Tx,
  incoming: BundledProject,
  { explicit, sameRepository }: ImportTarget,
  report: ImportReport,
): Project {
  const existingProjectId = findLocalProjectId(tx, incoming);
  if (explicit && existingProjectId && existingProjectId !== explicit.id) {
    throw new IstokError(
      "invalid_argument",
      `Cannot import into "${explicit.name}": the bundle's work is already in "${
        getProjectById(tx, existingProjectId).name
      }".`,
      createHint`Run ${citeCommand("import")} again without ${citeArgument("project")}.`,
    );
  }
  const id = explicit?.id ?? existingProjectId ?? sameRepository?.id ?? addProject(tx, incoming, report);
  const project = getProjectById(tx, id);
  if (project.deleted_at && !incoming.deleted_at) {
    const restoreCommand = citeCommand("project restore", { project: project.name });
    report.warnings.push(createHint`Project ${project.name} is deleted here; ${restoreCommand} shows it.`);
  }
  return project;
}

/** Matches by task and entry IDs first, since each clone that was registered by itself has its own project ID. */
function findLocalProjectId(tx: Tx, project: BundledProject): string | undefined {
  const projectIds = ["tasks", "records", "knowledge", "checks"].map((table) => {
    const ids = JSON.stringify(listNestedRows(project, table).map(({ id }) => id));
    return tx.db.value<string>(
      `SELECT project_id FROM json_each(?) CROSS JOIN ${table} t ON t.id = value LIMIT 1`,
      ids,
    );
  });
  return projectIds.find(Boolean) ?? tx.db.value("SELECT id FROM projects WHERE id = ?", project.id);
}

function addProject(tx: Tx, project: BundledProject, report: ImportReport): string {
  const name = project.deleted_at ? project.name : findUniqueName(tx, project.name);
  if (name !== project.name) {
    report.warnings.push(`Another project is named ${project.name}, so this one is ${name}.`);
  }
  // The merge writes the settings.
  PROJECTS.insert(tx, { ...project, name, config: {}, removed_checks: [] }, { updated_at: tx.now });
  incrementCount(report.added, "projects");
  return project.id;
}
