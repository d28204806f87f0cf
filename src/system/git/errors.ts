import { quoteShellArgument } from "../../base/command_syntax.ts";
import { IstokError } from "../../base/errors.ts";
import { statIfPresent } from "../fs/files.ts";
import { getAncestorDirectories } from "./worktrees.ts";

export type GitErrorKind =
  | "not_installed"
  | "directory_missing"
  /** The directory is outside every repository. A corrupt repository is `failed`. */
  | "not_a_repository"
  /** A revision argument names no commit, as HEAD does before the first commit. */
  | "unknown_revision"
  /** A partial clone lacks an object, and lazy fetching is disabled. */
  | "object_not_fetched"
  | "aborted"
  | "failed";

/** The kinds that mean that git does not apply to a directory. */
export const NO_REPOSITORY: readonly GitErrorKind[] = ["not_installed", "directory_missing", "not_a_repository"];

export interface GitFailure {
  directory: string;
  args: string[];
  /** Undefined if git did not start or was aborted. */
  exitCode?: number;
  stderr: string;
}

const NO_REPOSITORY_PATTERN = /^fatal: not a git repository \(or any /im;
const UNKNOWN_REVISION_PATTERN =
  /^fatal: (?:bad revision|invalid revision range|unknown commit|not a valid object name|needed a single revision)/im;
const CORRUPTION_PATTERN = /^error: |broken|corrupt/m;
const NOT_FETCHED_PATTERN = /lazy fetching disabled|from promisor remote/;
/** Without the developer tools, /usr/bin/git on macOS is a stub. */
const MACOS_STUB_PATTERN = /^(?:xcrun: error|xcode-select: (?:note|error)): /m;

export class GitError extends IstokError {
  constructor(readonly kind: GitErrorKind, readonly failure: GitFailure) {
    const { directory, args, exitCode, stderr } = failure;
    const outcome = exitCode === undefined ? "did not complete" : `exited with code ${exitCode}`;
    const subcommand = args.find((arg, index) => !arg.startsWith("-") && args[index - 1] !== "-c");
    super(
      "git_failed",
      `git ${subcommand} ${outcome} in ${directory}: ${stderr.trim() || "it printed no error."}`,
      kind === "not_installed"
        ? "Install git so that `git --version` works, then repeat the command."
        : `Fix the cause that git names, check with \`git -C ${
          quoteShellArgument(directory)
        } status\`, then repeat the command.`,
      { kind, directory, exit_code: exitCode ?? null },
    );
  }
}

/** Git exits with 128 for every fatal error, so the kind is derived from its untranslated `stderr`. */
export function classifyGitFailure({ directory, stderr }: GitFailure): GitErrorKind {
  if (MACOS_STUB_PATTERN.test(stderr)) return "not_installed";
  if (NO_REPOSITORY_PATTERN.test(stderr)) return hasGitDirectory(directory) ? "failed" : "not_a_repository";
  if (NOT_FETCHED_PATTERN.test(stderr)) return "object_not_fetched";
  return UNKNOWN_REVISION_PATTERN.test(stderr) && !CORRUPTION_PATTERN.test(stderr) ? "unknown_revision" : "failed";
}

/** Git reports a repository with a corrupt HEAD as absent. Like git's, this search stays on one file system. */
function hasGitDirectory(directory: string): boolean {
  const device = statIfPresent(directory)?.dev;
  return getAncestorDirectories(Deno.realPathSync(directory))
    .some((root) => statIfPresent(root)?.dev === device && statIfPresent(`${root}/.git/HEAD`));
}
