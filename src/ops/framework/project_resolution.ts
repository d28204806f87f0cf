import { IstokError } from "../../base/errors.ts";
import { citeArgument, citeCommand, createHint } from "../../base/hints.ts";
import { joinPath } from "../../base/paths.ts";
import { findProject, type Project, requireActive } from "../../domain/project/projects.ts";
import { findProjectCheckout, type ProjectCheckout, requireDirectory } from "../../domain/project/resolve_checkout.ts";
import { listUnboundProjects } from "../../domain/project/unbound_projects.ts";
import type { CallerCheckouts } from "../../domain/run/leases.ts";
import type { QueryScope } from "../../services/code/location.ts";
import type { ProjectScope } from "../../services/runtime/project_scope.ts";
import type { ServiceContext } from "../../services/runtime/service_context.ts";
import { statIfPresent } from "../../system/fs/files.ts";
import { tryResolveRealPath } from "../../system/git/worktrees.ts";
import { registerCheckoutSecrets } from "../../system/secrets/sources.ts";

/** The request settings that select a project and a checkout. */
export interface CallerLocation {
  /** The caller's working directory. */
  cwd: string;
  /** The checkout given by `--dir`, if any. */
  dir?: string;
  /** Name or ID of the project to use if `dir` is not set: the server's project, or the one that a page displays. */
  project?: string;
}

export function getCallerDirectory({ cwd, dir }: CallerLocation): string {
  return dir ? joinPath(cwd, dir) : cwd;
}

/** Also has the secrets of the checkout masked from now on. */
export async function findCheckoutAt(context: ServiceContext, path: string): Promise<ProjectCheckout | undefined> {
  const directory = tryResolveRealPath(path);
  const found = await context.read((tx) => directory ? findProjectCheckout(tx, directory) : undefined);
  if (found) registerCheckoutSecrets(found.checkout, found.project.root);
  return found;
}

export async function resolveCheckout(context: ServiceContext, location: CallerLocation): Promise<ProjectCheckout> {
  if (location.project && !location.dir) {
    const project = await resolveProject(context, location);
    const cwdCheckout = await findCheckoutAt(context, location.cwd);
    if (cwdCheckout?.project.id === project.id) return cwdCheckout;
    if (project.root) return { project, checkout: project.root };
    const hint = createHint`In its repository, run ${citeCommand("project rebind", { project: project.name })}.`;
    throw new IstokError("checkout_missing", `Project "${project.name}" has no directory on this machine yet.`, hint);
  }
  const directory = requireDirectory(getCallerDirectory(location));
  const projectCheckout = await findCheckoutAt(context, directory);
  if (projectCheckout) return projectCheckout;
  const { createUnregisteredError } = await import("../../services/project/unregistered.ts");
  throw await createUnregisteredError(await context.read(listUnboundProjects), directory);
}

export async function resolveProject(
  context: ServiceContext,
  location: CallerLocation,
  reference?: string,
): Promise<Project> {
  const projectReference = reference ?? (location.dir ? undefined : location.project);
  if (!projectReference) return (await resolveCheckout(context, location)).project;
  const project = requireActive(await context.read((tx) => findProject(tx, projectReference)));
  registerCheckoutSecrets(project.root);
  return project;
}

/** Throws if `location.dir` is set and is not a checkout of project `projectId`. */
export async function resolveCallerCheckouts(
  context: ServiceContext,
  location: CallerLocation,
  projectId: string,
): Promise<CallerCheckouts> {
  const directory = getCallerDirectory(location);
  const cwdCheckout = await findCheckoutAt(context, location.cwd);
  const explicitCheckout = location.dir ? await findCheckoutAt(context, requireDirectory(directory)) : undefined;
  if (location.dir && explicitCheckout?.project.id !== projectId) {
    const hint = createHint`Give ${citeArgument("dir")} as the project's root or one of its git worktrees; ${
      citeCommand("project show")
    } prints the root.`;
    throw new IstokError("invalid_argument", `${directory} is not a checkout of this run's project.`, hint, {
      field: "dir",
    });
  }
  return {
    cwdCheckout: cwdCheckout?.project.id === projectId ? cwdCheckout.checkout : undefined,
    explicitCheckout: explicitCheckout?.checkout,
  };
}

export async function resolveProjectScope(context: ServiceContext, location: CallerLocation): Promise<ProjectScope> {
  const project = await resolveProject(context, location);
  const checkout = project.root ? (await resolveCheckout(context, location)).checkout : undefined;
  return { project, checkout: checkout && statIfPresent(checkout) ? checkout : undefined };
}

export async function resolveQueryScope(context: ServiceContext, location: CallerLocation): Promise<QueryScope> {
  return { ...await resolveCheckout(context, location), directory: getCallerDirectory(location) };
}
