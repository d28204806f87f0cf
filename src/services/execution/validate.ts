import { IstokError, UsageError } from "../../base/errors.ts";
import { citeCommand, createHint } from "../../base/hints.ts";
import { type Command, createCommand, formatCommandSpec } from "../../checks/command.ts";
import { buildCommandSpec, type CommandRequest } from "../../checks/command_request.ts";
import { type Check, loadCheckCommand, toCommandCheck } from "../../domain/evidence/checks.ts";
import { hasPathScopes, listRequiredChecks, listTaskChecks } from "../../domain/evidence/required_checks.ts";
import { findRepeatableCommand } from "../../domain/evidence/requirements.ts";
import { getLatestResults, listValidations } from "../../domain/evidence/validations.ts";
import type { Run } from "../../domain/run/runs.ts";
import type { Tx } from "../../store/store.ts";
import { requireCheckout } from "../run/checkouts.ts";
import { type RunTarget, withLeasedRun } from "../run/target.ts";
import { scanFiles } from "../runtime/scan_files.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import { type ExecutionResults, runCommands } from "./results.ts";

/** Runs `request.argv` as a validation. Without it, runs the required checks, or else the latest validation again. */
export async function validateRun(
  context: ServiceContext,
  target: RunTarget,
  request: CommandRequest & { argv?: string[] },
): Promise<ExecutionResults> {
  const { run, checks } = await withLeasedRun(context, target, (tx, run) => {
    requireCheckout(run);
    return { run, checks: listTaskChecks(tx, run.project_id, run.task_id) };
  });
  if (request.argv) return runCommands(context, run, [buildExplicitCommand(run, checks, request.argv, request)]);
  const scan = hasPathScopes(checks) ? await scanFiles(context, run.checkout) : undefined;
  const commands = await context.read((tx) =>
    listDefaultCommands(tx, context, run, scan ? listRequiredChecks(tx, run, scan) : checks, request)
  );
  return runCommands(context, run, commands);
}

/** Builds the command for `argv`. If it equals a required check's command, it counts as that check. */
function buildExplicitCommand(run: Run, checks: Check[], argv: string[], request: CommandRequest): Command {
  const command = createCommand(buildCommandSpec(argv, request, run.checkout), true);
  const check = checks.find((candidate) => candidate.command === formatCommandSpec(command.stored));
  return check ? { ...command, check: toCommandCheck(check) } : command;
}

function listDefaultCommands(
  tx: Tx,
  context: ServiceContext,
  run: Run,
  requiredChecks: Check[],
  { shell, cwd, env, timeout }: CommandRequest,
): Command[] {
  const exampleCommand = citeCommand("run validate", { task_id: run.task_number, argv: ["COMMAND"] });
  if (shell || cwd || env) {
    throw new UsageError(
      "A required check runs as it was added, so shell, cwd and env need a command.",
      createHint`Name one: ${exampleCommand}.`,
    );
  }
  const checks = requiredChecks.map((check) => loadCheckCommand(context.paths, check));
  const latest = [...getLatestResults(listValidations(tx, run.id)).values()].findLast((
    { dismissed_reason, check_name },
  ) => !dismissed_reason && !check_name);
  const commands = checks.length > 0 || !latest ? checks : findRepeatableCommand(tx, latest);
  if (commands.length === 0) {
    const hint = createHint`Name the tests: ${exampleCommand}. To require them for every task: ${
      citeCommand("check add", { name: "test", argv: ["COMMAND"] })
    }.`;
    throw new IstokError("invalid_argument", "There is nothing to run: this task has no required check.", hint);
  }
  return commands.map((command) => ({
    ...command,
    spec: { ...command.spec, timeout_ms: timeout ?? command.spec.timeout_ms },
  }));
}
