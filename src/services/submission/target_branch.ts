import { IstokError } from "../../base/errors.ts";
import { citeCommand, createHint } from "../../base/hints.ts";
import { getProjectConfig } from "../../domain/project/config.ts";
import { type Branch, readBranch, readDefaultBranch } from "../../system/git/branches.ts";
import { findGitLocation, type GitLocation } from "../../system/git/worktrees.ts";
import type { ServiceContext } from "../runtime/service_context.ts";

/** Returns the branch `name`, or else the project's target_branch, or else the repository's default branch. */
export async function loadTargetBranch(
  context: ServiceContext,
  projectId: string,
  directory: string,
  name?: string,
): Promise<Branch | undefined> {
  name ??= await context.read((tx) => getProjectConfig(tx, projectId).target_branch) ?? undefined;
  return name === undefined ? readDefaultBranch(directory) : readBranch(directory, name);
}

/** Like `loadTargetBranch`, but throws if the branch does not exist. `action` completes "Cannot …". */
export async function requireTargetBranch(
  context: ServiceContext,
  projectId: string,
  directory: string,
  action: string,
  name?: string,
): Promise<Branch> {
  const branch = await loadTargetBranch(context, projectId, directory, name);
  if (branch) return branch;
  name ??= await context.read((tx) => getProjectConfig(tx, projectId).target_branch) ?? undefined;
  throw new IstokError(
    "not_found",
    `Cannot ${action}: the repository has no ${name ? `branch "${name}"` : "default branch with a commit"}.`,
    createHint`Create the branch, or name an existing one with ${
      citeCommand("project config", { key: "target_branch", value: "BRANCH" })
    }.`,
    { branch: name ?? null },
  );
}

export function requireRepository(directory: string, action: string): GitLocation {
  const location = findGitLocation(directory);
  if (location) return location;
  throw new IstokError(
    "git_failed",
    `Cannot ${action}: ${directory} is not in a git repository.`,
    "Run `git init` there and commit the files, then repeat the command.",
    { kind: "not_a_repository", directory },
  );
}
