/** Codex starts an MCP server, and so every check, with a few basic variables and those that `env_vars` names. */

/** Listed even when unset, since a version manager or a virtual environment often sets them for one project only. */
const TOOLCHAIN_VARIABLES = [
  ...["VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH", "NODE_OPTIONS", "NODE_PATH", "JAVA_HOME", "GOPATH", "GOFLAGS"],
  ...["CARGO_HOME", "RUSTUP_HOME", "GEM_HOME", "GEM_PATH", "LD_LIBRARY_PATH", "SSH_AUTH_SOCK"],
];

const DEFAULT_VARIABLE = /^(?:HOME|LOGNAME|PATH|SHELL|USER|LANG|LC_ALL|TERM|TMPDIR|TZ)$/;

/** Variables that describe one shell, terminal or agent session, and differ from one run of `setup` to the next. */
const SESSION_VARIABLE =
  /^(?:_.*|(?:OLD)?PWD|SHLVL|PS\d|COLUMNS|LINES|STY|WINDOW(?:ID)?|(?:TMUX|I?TERM_|SSH_|XDG_SESSION_|VSCODE_|CODEX_|CLAUDE).*)$/;

/** The names that Codex's shell environment policy can exclude. Passing a credential on is the user's decision. */
const CREDENTIAL_VARIABLE = /KEY|SECRET|TOKEN/i;

/** Returns the names of the current environment's variables that checks would lack with only `forwardedNames`. */
export function listUnforwardedVariables(forwardedNames: string[]): string[] {
  return Object.keys(Deno.env.toObject()).filter((name) =>
    /^\w+$/.test(name) && !forwardedNames.includes(name) &&
    ![DEFAULT_VARIABLE, SESSION_VARIABLE, CREDENTIAL_VARIABLE].some((pattern) => pattern.test(name))
  ).sort();
}

/** Returns the names that `setup` adds to an `env_vars` that has `forwardedNames`. */
export function listVariablesToForward(forwardedNames: string[]): string[] {
  const toolchainNames = TOOLCHAIN_VARIABLES.filter((name) => !forwardedNames.includes(name));
  return [...new Set([...toolchainNames, ...listUnforwardedVariables(forwardedNames)])].sort();
}
