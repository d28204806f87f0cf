import type { Actor } from "../../base/actor.ts";
import { IstokError } from "../../base/errors.ts";
import { citeArgument, citeCommand, createHint } from "../../base/hints.ts";
import type { Binding } from "../../domain/project/registry.ts";
import { requireDirectory, resolveProjectRoot } from "../../domain/project/resolve_checkout.ts";
import { isRootOrHomeDirectory } from "../../domain/project/unbound_projects.ts";
import { readHeadCommit } from "../../system/git/commits.ts";

export interface BindingTarget {
  directory: string;
  /** Whether the caller named `directory`. Only then may a person register the root or home directory. */
  isExplicit: boolean;
}

/** Returns the root and HEAD commit of the repository at `target.directory`. */
export async function loadBinding(actor: Actor, target: BindingTarget): Promise<Binding> {
  const directory = requireDirectory(target.directory);
  if (isRootOrHomeDirectory(directory) && !(target.isExplicit && actor.kind === "person")) {
    throw new IstokError(
      "invalid_argument",
      `${directory} is not registered by default: the project would include all of its subdirectories.`,
      createHint`Name the repository's directory with ${citeArgument("dir")}, or run ${citeCommand("init")} there.`,
    );
  }
  return { root: resolveProjectRoot(directory), known_commit: await readHeadCommit(directory) };
}
