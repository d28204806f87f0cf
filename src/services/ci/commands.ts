import { UsageError } from "../../base/errors.ts";
import { citeArgument, citeCommand, concatHints, createHint } from "../../base/hints.ts";
import { LIMITS } from "../../base/limits.ts";
import { type Command, createCommand, DEFAULT_TIMEOUT_MS } from "../../checks/command.ts";
import { loadCheckCommand } from "../../domain/evidence/checks.ts";
import { hasPathScopes, listTaskChecks, selectChecksForPaths } from "../../domain/evidence/required_checks.ts";
import type { ProjectCheckout } from "../../domain/project/resolve_checkout.ts";
import { runGit, splitNulRecords } from "../../system/git/run_git.ts";
import type { ServiceContext } from "../runtime/service_context.ts";

const EXAMPLE_HINT = concatHints(
  citeCommand("ci", { argv: ["npm", "test"] }),
  ", or ",
  citeCommand("ci", { check: ["lint=npm run lint", "test=npm test"] }),
);

/** Builds the commands for the `--check` values and `argv`. `cwd` is relative to the checkout. */
export function parseCommands(checks: string[], argv: string[] | undefined, cwd: string): Command[] {
  const buildCommand = (argv: string[], shell: boolean): Command =>
    createCommand({ argv, shell, cwd, env: {}, timeout_ms: DEFAULT_TIMEOUT_MS }, true);
  const names = new Set<string>();
  const namedCommands = checks.map((check, index): Command => {
    const [, name, script] = /^([^=\n]*[^=\s])\s*=\s*(\S.*)$/s.exec(check.trim()) ?? [];
    // The message omits the value of `check`, which may contain a secret.
    const createCheckError = (problem: string): UsageError =>
      new UsageError(
        createHint`${citeArgument("check")} number ${index + 1} ${problem}.`,
        createHint`For example: ${EXAMPLE_HINT}.`,
        { field: "check" },
      );
    if (!name || name.length > LIMITS.titleCharacters) throw createCheckError("is not NAME=COMMAND");
    if (names.size === names.add(name.toLowerCase()).size) {
      throw createCheckError("has the same name as an earlier check");
    }
    return { ...buildCommand([script], true), check: { name, ignore: [] } };
  });
  return argv ? [...namedCommands, buildCommand(argv, false)] : namedCommands;
}

/** Returns the checks of every task. With baseCommit, it omits those whose paths are unchanged, unless none is left. */
export async function listRequiredCommands(
  context: ServiceContext,
  projectCheckout: ProjectCheckout | undefined,
  baseCommit: string | undefined,
): Promise<Command[]> {
  const checks = projectCheckout
    ? await context.read((tx) => listTaskChecks(tx, projectCheckout.project.id, null))
    : [];
  const changedPaths = baseCommit && hasPathScopes(checks) &&
    await loadChangedPaths(projectCheckout!.checkout, baseCommit);
  const selectedChecks = changedPaths ? selectChecksForPaths(checks, () => changedPaths) : [];
  if (checks.length > 0) {
    return (selectedChecks.length > 0 ? selectedChecks : checks).map((check) => loadCheckCommand(context.paths, check));
  }
  const reason = projectCheckout
    ? "the project has no required check"
    : "this directory is in no project with required checks";
  throw new UsageError(
    `There is nothing to run: no command was given, and ${reason}.`,
    createHint`Name one: ${EXAMPLE_HINT}.`,
  );
}

async function loadChangedPaths(checkout: string, baseCommit: string): Promise<string[]> {
  const outputs = await Promise.all([
    runGit(checkout, ["diff-index", "--name-only", "--relative", "-z", baseCommit]),
    runGit(checkout, ["ls-files", "--others", "--exclude-standard", "-z"]),
  ]);
  return outputs.flatMap(splitNulRecords);
}
