import { getErrorMessage, IstokError, UsageError } from "../base/errors.ts";
import { quoteShellArgument } from "../base/command_syntax.ts";
import { dirname } from "../base/paths.ts";
import { citeArgument, citeCommand, createHint, type HintText } from "../base/hints.ts";

const DISK_FULL_PATTERN = /disk is full|no space left|quota exceeded|file too large/i;
const IO_ERROR_PATTERN = /disk I\/O error/i;
const READ_ONLY_PATTERN =
  /readonly database|read-only file system|unable to open database|permission denied|operation not permitted/i;
/** Codex sets one of these for a shell command, and none for an MCP server or a hook, which run outside its sandbox. */
const CODEX_SHELL_VARIABLES = ["CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED", "CODEX_THREAD_ID"];
const OTHER_DATABASE_HINT = createHint`or name another database with ${
  citeArgument("database")
}, then repeat the command.`;

// SQLite errors have a message but no code, so they are classified by pattern.
const STORAGE_ERRORS: [pattern: RegExp, cause: string, hint: HintText][] = [
  [
    DISK_FULL_PATTERN,
    "the disk is full",
    createHint`Free some space (${citeCommand("gc")} helps), then repeat the command.`,
  ],
  [
    /readonly database|read-only file system/i,
    "the data directory is read-only",
    createHint`Make it writable, ${OTHER_DATABASE_HINT}`,
  ],
  [
    /unable to open database|permission denied/i,
    "it is read-only or not accessible",
    createHint`Check its permissions, ${OTHER_DATABASE_HINT}`,
  ],
  [
    /is a directory|not a directory|file exists/i,
    "the path does not lead to a file",
    createHint`Correct the path, ${OTHER_DATABASE_HINT}`,
  ],
  [
    IO_ERROR_PATTERN,
    "the disk is full or failing",
    createHint`Check the disk's free space (${citeCommand("gc")} frees some) and its health, then repeat the command.`,
  ],
  [
    /database is locked/i,
    "another program holds it locked",
    "Close the program that has it open, then repeat the command.",
  ],
  [
    /malformed|not a database/i,
    "it is damaged",
    createHint`Replace it with a copy made by ${citeCommand("backup")}, and keep the damaged file.`,
  ],
];

/** Whether `error` is a storage failure, as opposed to a bug or invalid input. */
export function isStorageError(error: unknown): boolean {
  return toIstokError(error).code === "storage_failed";
}

/** Also true for a generic I/O error, which is how SQLite reports some writes to a full disk. */
export function isDiskFull(error: unknown): boolean {
  return [DISK_FULL_PATTERN, IO_ERROR_PATTERN].some((pattern) => pattern.test(getErrorMessage(error)));
}

/** Converts any thrown value to a user-facing error, naming the cause if it is a storage failure. */
export function toIstokError(error: unknown, database?: string): IstokError {
  if (error instanceof IstokError) return error;
  const message = getErrorMessage(error);
  if (message.includes("not valid unicode")) {
    const hint = "Give the variable or the current directory a name in UTF-8, then repeat the command.";
    return new UsageError(`Cannot read the environment: ${message}.`, hint);
  }
  if (READ_ONLY_PATTERN.test(message) && CODEX_SHELL_VARIABLES.some((name) => Deno.env.has(name))) {
    return createSandboxError(message, database);
  }
  const storageError = STORAGE_ERRORS.find(([pattern]) => pattern.test(message));
  if (!storageError) {
    const hint =
      "This is a bug in Istok. Please report it with the output of `istok version`; ISTOK_DEBUG=1 adds the stack.";
    const details = Deno.env.get("ISTOK_DEBUG") && error instanceof Error ? { stack: error.stack } : {};
    return new IstokError("internal_error", `Unexpected error: ${message}`, hint, details);
  }
  const [, cause, hint] = storageError;
  const subject = database ? `the data at ${database}` : "Istok's data";
  return new IstokError("storage_failed", `Cannot use ${subject}: ${cause} (${message}).`, hint, { database });
}

function createSandboxError(reason: string, database: string | undefined): IstokError {
  const directory = database ? quoteShellArgument(dirname(database)) : "DATA_DIRECTORY";
  return new IstokError(
    "storage_failed",
    `Cannot write Istok's data (${reason}). Codex's sandbox lets a shell command write only in the workspace.`,
    "Use Istok's MCP tools, which run outside the sandbox; `istok setup codex` adds them. " +
      `For the command line, the user can start Codex with \`--add-dir ${directory}\`.`,
    { database },
  );
}
