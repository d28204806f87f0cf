/** Why a path is not in the index. */
export const SKIP_REASONS = {
  too_large: "larger than 1 MiB",
  binary: "binary",
  minified: "a minified bundle or source map",
  lock_file: "a package manager's lock file",
  dependency: "an installed package",
  env_file: "an environment or credentials file",
  private_key: "a key file",
  symlink: "a symbolic link, which is never followed",
  unreadable: "unreadable",
  istokignore: "excluded by .istokignore",
  worktree: "another worktree, which has its own index",
} as const;

/** Why a file is searchable as text only. */
export const DEGRADATIONS = {
  timeout: "parsing timed out",
  parser_failed: "the parser failed",
} as const;

export type SkipReason = keyof typeof SKIP_REASONS;
export type Degradation = keyof typeof DEGRADATIONS;
