import { IstokError } from "../../base/errors.ts";
import { citeCommand, createHint } from "../../base/hints.ts";
import { dirname } from "../../base/paths.ts";
import { DEFAULT_TIMEOUT_MS } from "../../checks/command.ts";
import { runCommand } from "../../checks/run_command.ts";
import { isDependencyDirectory } from "../../checks/scratch/file_kinds.ts";
import { requireApprovedSetup } from "../../domain/project/approval.ts";
import { getProjectConfig } from "../../domain/project/config.ts";
import { lstatIfPresent, readTextIfPresent, removeIfPresent, statIfPresent } from "../../system/fs/files.ts";
import { runGit, splitNulRecords } from "../../system/git/run_git.ts";
import { formatList, truncateToLine } from "../../text/format.ts";
import { maskSecrets } from "../../text/masking.ts";
import type { ServiceContext } from "../runtime/service_context.ts";

const INCLUDE_FILE = ".worktreeinclude";

/** A git worktree, and the project's directory in it. */
interface ProjectWorktree {
  root: string;
  checkout: string;
}

/**
 * Gives the new `worktree` the included files of `source`, then runs worktree_setup, or else copies the dependencies of
 * `source`. Throws `setup_failed`.
 */
export async function setUpWorktree(
  context: ServiceContext,
  projectId: string,
  source: ProjectWorktree,
  worktree: ProjectWorktree,
  logPath: string,
): Promise<void> {
  Deno.mkdirSync(worktree.checkout, { recursive: true });
  const command = await context.read((tx) => {
    requireApprovedSetup(tx, projectId);
    return getProjectConfig(tx, projectId).worktree_setup;
  });
  if (!command) await copyInstalledDependencies(context, source.root, worktree.root);
  await copyIncludedFiles(source.root, worktree.root);
  if (source.checkout !== source.root) await copyIncludedFiles(source.checkout, worktree.checkout);
  if (command) await runWorktreeSetup(context, command, worktree.checkout, logPath);
}

/** Copies the dependency directories of `source`, such as node_modules, that git ignores there and in `destination`. */
async function copyInstalledDependencies(context: ServiceContext, source: string, destination: string): Promise<void> {
  const listArgs = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
  const directories = splitNulRecords(await runGit(source, listArgs)).map((path) => path.replace(/\/$/, ""))
    .filter((path) =>
      statIfPresent(`${source}/${path}`)?.isDirectory && isDependencyDirectory(`${source}/${path}`) &&
      lstatIfPresent(dirname(`${destination}/${path}`))?.isDirectory
    );
  if (directories.length === 0) return;
  const input = directories.map((path) => `${path}/\0`).join("");
  const ignored = splitNulRecords(
    await runGit(destination, ["check-ignore", "-z", "--stdin"], { input, maxExitCode: 1 }),
  );
  // A virtualenv ignores itself.
  const paths = directories.filter((path) =>
    ignored.includes(`${path}/`) || /^\*$/m.test(readTextIfPresent(`${source}/${path}/.gitignore`) ?? "")
  );
  if (paths.length === 0) return;
  context.progress?.(`Copying ${formatList(paths, 3)} to the worktree`);
  const { copyDependencies } = await import("../../checks/scratch/dependencies.ts");
  copyDependencies(source, destination, paths);
}

/** Copies the git-ignored files of `source` that its .worktreeinclude lists. Existing files are left alone. */
async function copyIncludedFiles(source: string, destination: string): Promise<void> {
  if (!statIfPresent(`${source}/${INCLUDE_FILE}`)?.isFile) return;
  const listArgs = ["ls-files", "-z", "--others", "--ignored"];
  const [included, ignored] = await Promise.all(
    [`--exclude-from=${source}/${INCLUDE_FILE}`, "--exclude-standard"]
      .map(async (option) => new Set(splitNulRecords(await runGit(source, [...listArgs, option])))),
  );
  // Git lists a nested repository as one path that ends with a slash.
  for (const path of included.intersection(ignored).values().filter((path) => !path.endsWith("/"))) {
    const info = lstatIfPresent(`${source}/${path}`);
    if (!info || lstatIfPresent(`${destination}/${path}`)) continue;
    Deno.mkdirSync(dirname(`${destination}/${path}`), { recursive: true });
    if (info.isSymlink) Deno.symlinkSync(Deno.readLinkSync(`${source}/${path}`), `${destination}/${path}`);
    else if (info.isFile) Deno.copyFileSync(`${source}/${path}`, `${destination}/${path}`);
  }
}

/** Runs `command`, the project's worktree_setup, in `checkout`. Throws if it fails. */
async function runWorktreeSetup(
  context: ServiceContext,
  command: string,
  checkout: string,
  logPath: string,
): Promise<void> {
  const displayedCommand = truncateToLine(maskSecrets(command), 200);
  context.progress?.(`Running worktree_setup: ${displayedCommand}`);
  removeIfPresent(logPath);
  const spec = { argv: [command], shell: true, cwd: ".", env: {}, timeout_ms: DEFAULT_TIMEOUT_MS };
  const { exitCode, ending, excerpt } = await runCommand(spec, { checkout, logPath, signal: context.signal });
  if (exitCode === 0) return removeIfPresent(logPath);
  context.signal?.throwIfAborted();
  const outcome = exitCode === null ? ending.replace("_", " ") : `exit code ${exitCode}`;
  throw new IstokError(
    "setup_failed",
    `worktree_setup (${displayedCommand}) failed in ${checkout}: ${outcome}.\n${excerpt}`.trim(),
    createHint`Fix the cause or change ${
      citeCommand("project config", { key: "worktree_setup" })
    }, then repeat the command, which runs it again.`,
    { checkout, exit_code: exitCode },
  );
}
