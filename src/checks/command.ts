import { quoteShellArgument } from "../base/command_syntax.ts";
import { IstokError, UsageError } from "../base/errors.ts";
import { citeArgument, createHint } from "../base/hints.ts";
import { isWithinDirectory, joinPath } from "../base/paths.ts";
import { MINUTE } from "../base/time.ts";
import { statIfPresent } from "../system/fs/files.ts";
import { tryResolveRealPath } from "../system/git/worktrees.ts";
import { maskDocument } from "../text/document_masking.ts";
import { truncateToLine } from "../text/format.ts";
import { extractSecretValues, maskArguments, maskSecrets } from "../text/masking.ts";
import { findVacuousReason, formatCommand } from "./policy/policy.ts";

export const DEFAULT_TIMEOUT_MS = 60 * MINUTE;
export const ENV_ASSIGNMENT_PATTERN = /^([A-Za-z_]\w*)=(.*)$/s;

/** A checkout-independent specification of a command. */
export interface CommandSpec {
  argv: string[];
  shell: boolean;
  /** Relative to the checkout; `.` is its root. */
  cwd: string;
  env: Record<string, string>;
  timeout_ms: number;
  /** Globs of the JUnit XML files that the command writes. */
  reports?: string[];
}

/** A CommandSpec with secrets masked, for storage and display. */
export interface MaskedSpec extends CommandSpec {
  /** True if a secret was masked, in which case this spec cannot be executed. */
  masked: boolean;
}

export interface Command {
  spec: CommandSpec;
  stored: MaskedSpec;
  /** Whether its result is evidence. */
  validates: boolean;
  check?: { name: string; ignore: string[]; allowsBaseFailures?: boolean };
}

export function createCommand(spec: CommandSpec, validates: boolean): Command {
  const stored = maskSpec(spec);
  const reason = validates && findVacuousReason(spec.argv, spec.shell);
  if (!reason) return { spec, stored, validates };
  throw new IstokError(
    "invalid_argument",
    `Rejected "${truncateToLine(formatCommandSpec(stored), 200)}" as a validation, because ${maskSecrets(reason)}.`,
    createHint`Name a command that fails when the work is wrong, such as the tests. If none applies, finish with ${
      citeArgument("allow_unvalidated")
    } and ${citeArgument("override_reason")}.`,
  );
}

/** Formats spec for display. The string also identifies the command: a later result replaces an earlier one. */
export function formatCommandSpec({ argv, shell, cwd, env, reports }: CommandSpec): string {
  const variables = Object.keys(env).sort().map((name) => `${name}=${quoteShellArgument(env[name])} `).join("");
  // A result for which the reports were not read must not stand for one for which they were.
  const comment = reports ? ` # report: ${reports.map(quoteShellArgument).join(" ")}` : "";
  return `${cwd === "." ? "" : `cd ${quoteShellArgument(cwd)} && `}${variables}${formatCommand(argv, shell)}${comment}`;
}

/** Formats the line that precedes the output of command. */
export function formatCommandHeader({ stored }: Command): string {
  return `$ ${truncateToLine(formatCommandSpec(stored), 200)}`;
}

/** Parses `NAME=VALUE` entries. */
export function parseEnvironment(entries: string[]): Record<string, string> {
  return Object.fromEntries(entries.map((entry, index) => {
    const [, name, value] = ENV_ASSIGNMENT_PATTERN.exec(entry) ?? [];
    if (name) return [name, value];
    // The message omits the entry, because it may contain a secret.
    throw new UsageError(
      `Entry ${index + 1} of env is not NAME=VALUE.`,
      createHint`Write it like ${citeArgument("env")} CI=1.`,
      {
        field: "env",
      },
    );
  }));
}

/** Returns the real path of cwd. Throws if it is not a directory inside checkout. */
export function resolveWorkingDirectory(checkout: string, cwd: string): string {
  const directory = tryResolveRealPath(joinPath(checkout, cwd));
  if (directory && isWithinDirectory(checkout, directory) && statIfPresent(directory)?.isDirectory) return directory;
  const message = `Cannot run in ${truncateToLine(cwd, 200)}: it is not a directory inside ${checkout}.`;
  throw new IstokError(
    "invalid_argument",
    message,
    createHint`Set ${citeArgument("cwd")} to a directory relative to the repository root.`,
    {
      field: "cwd",
    },
  );
}

function maskSpec(spec: CommandSpec): MaskedSpec {
  const secrets = extractSecretValues(spec.env);
  const argv = maskArguments(spec.argv, secrets);
  const env = maskDocument(
    Object.fromEntries(Object.entries(spec.env).map(([name, value]) => [name, maskSecrets(value, secrets)])),
    "env",
  );
  return { ...spec, argv, env, masked: JSON.stringify([argv, env]) !== JSON.stringify([spec.argv, spec.env]) };
}
