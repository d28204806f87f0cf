import { UsageError } from "../base/errors.ts";
import { citeArgument, createHint } from "../base/hints.ts";
import {
  type CommandSpec,
  DEFAULT_TIMEOUT_MS,
  ENV_ASSIGNMENT_PATTERN,
  parseEnvironment,
  resolveWorkingDirectory,
} from "./command.ts";

/** The settings of a command as a user gave them. `timeout` is in milliseconds. */
export interface CommandRequest {
  shell?: boolean;
  cwd?: string;
  env?: string[];
  timeout?: number;
}

export function buildCommandSpec(argv: string[], request: CommandRequest, checkout: string): CommandSpec {
  // As in a shell, `NAME=VALUE` arguments before the program set environment variables.
  const programIndex = request.shell ? 0 : argv.findIndex((arg) => !ENV_ASSIGNMENT_PATTERN.test(arg));
  if (programIndex < 0) {
    const hint = createHint`Give the program and each argument separately, or add ${citeArgument("shell")}.`;
    throw new UsageError("The command only sets variables.", hint, { field: "argv" });
  }
  return {
    argv: argv.slice(programIndex),
    shell: request.shell ?? false,
    cwd: resolveWorkingDirectory(checkout, request.cwd ?? ".").slice(checkout.length + 1) || ".",
    env: parseEnvironment([...request.env ?? [], ...argv.slice(0, programIndex)]),
    timeout_ms: request.timeout ?? DEFAULT_TIMEOUT_MS,
  };
}
