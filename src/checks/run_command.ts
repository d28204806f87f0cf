import { KIB } from "../base/limits.ts";
import { type Outcome, superviseCommand, type SupervisionOptions } from "../system/process/supervise.ts";
import { registerCheckoutSecrets } from "../system/secrets/sources.ts";
import { loadKnownSecrets } from "../text/secrets/registry.ts";
import { type CommandSpec, resolveWorkingDirectory } from "./command.ts";
import { buildExecutionArgv } from "./policy/policy.ts";
import { readFailureExcerpt, readOutputTail } from "./results/excerpt.ts";

export const OUTPUT_TAIL_BYTES = 2 * KIB;
export const FAILURE_EXCERPT_BYTES = 4 * KIB;

export interface CommandOptions
  extends Pick<SupervisionOptions, "logPath" | "signal" | "onStart" | "onOutput" | "createOutputFilter"> {
  /** The real path of the directory that spec.cwd is relative to. It need not be a git repository. */
  checkout: string;
}

export interface CommandResult extends Outcome {
  logPath: string;
  /** The output tail if exitCode is 0; otherwise the failure excerpt, or the reason that the command did not start. */
  excerpt: string;
}

/** Runs spec to completion and writes its masked output to options.logPath. Throws if spec.cwd is not in checkout. */
export async function runCommand(spec: CommandSpec, { checkout, ...options }: CommandOptions): Promise<CommandResult> {
  const { logPath } = options;
  registerCheckoutSecrets(checkout);
  // The command may change or remove a `.env` file whose values it prints.
  loadKnownSecrets();
  const outcome = await superviseCommand({
    ...options,
    argv: buildExecutionArgv(spec.argv, spec.shell),
    cwd: resolveWorkingDirectory(checkout, spec.cwd),
    env: spec.env,
    timeoutMs: spec.timeout_ms,
  });
  const excerpt = outcome.problem ??
    (outcome.exitCode === 0
      ? readOutputTail(logPath, OUTPUT_TAIL_BYTES)
      : readFailureExcerpt(logPath, FAILURE_EXCERPT_BYTES));
  return { ...outcome, logPath, excerpt };
}
