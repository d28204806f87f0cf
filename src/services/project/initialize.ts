import { formatCommandLine } from "../../base/command_syntax.ts";
import { citeCommand, createHint, type HintText } from "../../base/hints.ts";
import { suggestChecks } from "../../checks/policy/suggest.ts";
import type { IndexStatus } from "../../code/index/status.ts";
import { findProjectByRoot, type Project } from "../../domain/project/projects.ts";
import { registerProject } from "../../domain/project/registry.ts";
import { findProjectCheckout, type ProjectCheckout, requireDirectory } from "../../domain/project/resolve_checkout.ts";
import { listUnboundProjects } from "../../domain/project/unbound_projects.ts";
import { getIndexLocation } from "../code/location.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import { type BindingTarget, loadBinding } from "./binding.ts";
import { loadIgnoredCloneWarnings } from "./ignored_clones.ts";
import { findRebindHint } from "./unregistered.ts";

export interface InitializeRequest extends BindingTarget {
  name?: string;
  buildsIndex: boolean;
}

export interface InitializeResult {
  project: Project;
  created: boolean;
  index: IndexStatus | undefined;
  suggested_checks: string[];
  warnings: HintText[];
}

/** Registers `request.directory` as a project, unless it already is one. */
export async function initializeProject(
  context: ServiceContext,
  request: InitializeRequest,
): Promise<InitializeResult> {
  const binding = await loadBinding(context.actor, request);
  const directory = requireDirectory(request.directory);
  const { project, created, unboundProjects, hasChecks } = await context.write((tx) => {
    const enclosingCheckout = findProjectCheckout(tx, directory);
    const existingProject = enclosingCheckout?.checkout === directory
      ? enclosingCheckout.project
      : findProjectByRoot(tx, binding.root);
    const project = existingProject ?? registerProject(tx, binding, request.name);
    const hasChecks = !!tx.db.get("SELECT 1 FROM checks WHERE project_id = ?", project.id);
    return {
      project,
      created: !existingProject,
      unboundProjects: existingProject ? [] : listUnboundProjects(tx),
      hasChecks,
    };
  });
  const rebindHint = await findRebindHint(
    unboundProjects.filter((unboundProject) => unboundProject.known_commit),
    directory,
  );
  const suggested_checks = hasChecks
    ? []
    : suggestChecks(directory).map(({ name, argv }) => formatCommandLine("check add", { name, argv }));
  const warnings: HintText[] = rebindHint
    ? [createHint`${rebindHint} First remove this new one: ${citeCommand("project delete", { yes: true })}.`]
    : [];
  const index = request.buildsIndex ? await buildInitialIndex(context, { project, checkout: directory }) : undefined;
  if (index?.state === "ready" || index?.state === "partial") {
    warnings.push(...await loadIgnoredCloneWarnings(context, directory));
  }
  return { project, created, index, suggested_checks, warnings };
}

async function buildInitialIndex(context: ServiceContext, projectCheckout: ProjectCheckout): Promise<IndexStatus> {
  const { buildIndex } = await import("../../code/index/status.ts");
  return buildIndex(getIndexLocation(context, projectCheckout));
}
