import { IstokError } from "../../base/errors.ts";
import { citeArgument, citeCommand, createHint, type HintText } from "../../base/hints.ts";
import { basename, isWithinDirectory } from "../../base/paths.ts";
import { isRootOrHomeDirectory, type UnboundProject } from "../../domain/project/unbound_projects.ts";
import { statIfPresent } from "../../system/fs/files.ts";
import { getAncestorDirectories } from "../../system/git/worktrees.ts";

/** Returns a hint with the `rebind` command for the project that most likely moved to directory. */
export async function findRebindHint(
  unboundProjects: UnboundProject[],
  directory: string,
): Promise<HintText | undefined> {
  const { hasCommit } = await import("../../system/git/commits.ts");
  const ancestors = getAncestorDirectories(directory);
  const repository = ancestors.find((path) => statIfPresent(`${path}/.git`));
  const candidates = [];
  for (const project of unboundProjects.filter(({ deleted_at }) => !deleted_at)) {
    const sameNameAncestor = ancestors.find((path) => basename(path) === basename(project.root ?? project.name));
    const sameHistory = !!project.known_commit && await hasCommit(directory, project.known_commit);
    // A project without known_commit cannot be ruled out for any directory.
    const score = (sameHistory ? 4 : 0) + (sameNameAncestor ? 2 : 0) + (project.known_commit ? 0 : 1);
    if (score > 0) {
      candidates.push({ project, likelihood: score, root: sameNameAncestor ?? repository ?? directory });
    }
  }
  const [best] = candidates.sort((a, b) => b.likelihood - a.likelihood);
  if (!best) return undefined;
  const { name, root } = best.project;
  const description = root
    ? `is no longer at ${root}. If it moved here`
    : "has no directory yet. If this is its repository";
  const rebindCommand = citeCommand("project rebind", { project: name, path: best.root });
  return createHint`Project "${name}" ${description}, keep its tasks with ${rebindCommand}.`;
}

/** Creates the error for a directory outside every project, with the most likely fix as its hint. */
export async function createUnregisteredError(
  unboundProjects: UnboundProject[],
  directory: string,
): Promise<IstokError> {
  const createError = (hint: HintText): IstokError =>
    new IstokError("project_not_found", `${directory} is not registered: it is in no Istok project.`, hint, {
      // deno-lint-ignore istok/no-retired-words -- a released JSON field
      folder: directory,
    });
  if (isRootOrHomeDirectory(directory)) {
    return createError(
      createHint`Name the repository's directory with ${citeArgument("dir")}; ${
        citeCommand("init")
      } registers a new one.`,
    );
  }
  const deleted = unboundProjects.find(({ root, deleted_at }) =>
    deleted_at && root && isWithinDirectory(root, directory)
  );
  const recoveryHint = deleted
    ? createHint`Project "${deleted.name}" was deleted; ${
      citeCommand("project restore", { project: deleted.name })
    } brings it back.`
    : await findRebindHint(unboundProjects, directory);
  return createError(
    recoveryHint
      ? createHint`${recoveryHint} Otherwise register a new project with ${citeCommand("init")}.`
      : createHint`Register it with ${citeCommand("init")}, or name another directory with ${citeArgument("dir")}.`,
  );
}
