import { dirname } from "../../base/paths.ts";
import { listDirectory, readTextIfPresent, statIfPresent } from "../../system/fs/files.ts";
import { getAncestorDirectories } from "../../system/git/worktrees.ts";
import type { CommandSpec } from "../command.ts";
import { isPathBearingFile, listDistributions, listSitePackages } from "./file_kinds.ts";
import type { Redirection } from "./redirection.ts";

/** The mirrored dependencies are those that the checkout uses, so package managers must not install others. */
const NO_AUTO_INSTALL_ENV = {
  npm_config_verify_deps_before_run: "false",
  pnpm_config_verify_deps_before_run: "false",
};

/** Returns the virtualenvs that `spec` can reach by absolute path, and that have a package installed from `root`. */
export function findLinkedVirtualenvs(spec: CommandSpec, root: string): string[] {
  const { PATH, VIRTUAL_ENV, UV_PROJECT_ENVIRONMENT } = { ...Deno.env.toObject(), ...spec.env };
  const commandPaths = spec.argv.flatMap((arg) => spec.shell ? arg.split(/[\s"'=;&|()]+/) : [arg]);
  const paths = [...PATH?.split(":") ?? [], VIRTUAL_ENV, UV_PROJECT_ENVIRONMENT, ...commandPaths];
  const candidates = paths.filter((path) => path?.startsWith("/"))
    .flatMap((path) => getAncestorDirectories(path.replace(/(?<=.)\/+$/, "")).slice(0, 3));
  return [...new Set(candidates)].filter((path) => statIfPresent(`${path}/pyvenv.cfg`) && hasPackageFrom(path, root));
}

function hasPackageFrom(environment: string, root: string): boolean {
  return [...listSitePackages(environment), ...listDistributions(environment)]
    .flatMap((directory) => listDirectory(directory).map((name) => `${directory}/${name}`))
    .some((path) => isPathBearingFile(path) && readTextIfPresent(path)?.includes(root));
}

/** Returns `spec.env` and the inherited variables that must differ in the scratch checkout at `treeRoot`. */
export function redirectEnvironment(
  spec: CommandSpec,
  redirection: Redirection,
  treeRoot: string,
  projectRoot: string,
): Record<string, string> {
  const env: Record<string, string> = { ...NO_AUTO_INSTALL_ENV };
  const original = { ...Deno.env.toObject(), ...spec.env };
  for (const [name, value] of Object.entries(original)) {
    const redirected = redirection.redirectText(value);
    if (redirected !== value || name in spec.env) env[name] = redirected;
  }
  const workingDirectory = `${projectRoot}/${spec.cwd}`;
  const directories = getAncestorDirectories(workingDirectory).filter((path) => path.startsWith(treeRoot));
  const findEntry = (name: string): string | undefined =>
    directories.findLast((directory) => statIfPresent(`${directory}/${name}`));
  if (findEntry(".venv") || env.UV_PROJECT_ENVIRONMENT) env.UV_NO_SYNC = "1";
  // Cargo identifies a package by its path in the workspace, so a shared target directory would mix both trees' builds.
  const cargoRoot = findEntry("Cargo.toml") ?? (original.CARGO_TARGET_DIR && treeRoot);
  const isTargetShared = original.CARGO_TARGET_DIR?.startsWith("/") ?? true;
  if (cargoRoot && isTargetShared && !env.CARGO_TARGET_DIR?.startsWith(treeRoot)) {
    env.CARGO_TARGET_DIR = `${cargoRoot}/target`;
  }
  // Stale bytecode is removed beside each written file only.
  if (original.PYTHONPYCACHEPREFIX) env.PYTHONPYCACHEPREFIX = "";
  // Git must not find a repository that contains the data directory.
  return { ...env, GIT_CEILING_DIRECTORIES: dirname(treeRoot) };
}
