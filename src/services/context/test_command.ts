import { quoteShellArgument } from "../../base/command_syntax.ts";
import { IstokError } from "../../base/errors.ts";
import { joinPath } from "../../base/paths.ts";
import { type CommandSpec, DEFAULT_TIMEOUT_MS, formatCommandSpec } from "../../checks/command.ts";
import { expandCommand } from "../../checks/policy/expansion.ts";
import { expandShellArgv } from "../../checks/policy/policy.ts";
import { suggestChecks } from "../../checks/policy/suggest.ts";
import { CheckoutFiles } from "../../checks/results/checkout_files.ts";
import { findInvocation, type RunnerInvocation } from "../../checks/runners/catalog.ts";
import { selectTests } from "../../checks/select_tests.ts";
import type { Check } from "../../domain/evidence/checks.ts";
import { readTextIfPresent } from "../../system/fs/files.ts";

const JAVASCRIPT = /\.[cm]?[jt]sx?$/;
/** The test files of each runner. Other runners are assumed to accept any file. */
const FILE_PATTERNS: Record<string, RegExp> = {
  ...Object.fromEntries(
    ["node", "vitest", "jest", "mocha", "playwright", "deno", "bun"].map((name) => [name, JAVASCRIPT]),
  ),
  ...{
    pytest: /\.py$/,
    unittest: /\.py$/,
    go: /\.go$/,
    cargo: /\.rs$/,
    nextest: /\.rs$/,
    rspec: /\.rb$/,
    phpunit: /\.php$/,
  },
};

/**
 * Returns a command that runs the test file `path`: a required check, or else a detected one, narrowed to that file if
 * its runner allows. Returns null if no check runs tests of that language.
 */
export function findTestCommand(checks: Check[], checkout: string, path: string): string | null {
  const detected = suggestChecks(checkout).map(({ name, argv }) => ({
    ...{ name, argv, shell: false, cwd: ".", env: {}, timeout_ms: DEFAULT_TIMEOUT_MS },
  }));
  const allChecks = [...checks, ...detected].filter(({ cwd }) => cwd === "." || path.startsWith(`${cwd}/`))
    .map((check) => ({ check, invocations: listInvocations(check, checkout) }));
  for (const { check, invocations } of allChecks) {
    const invocation = invocations.find(({ runner }) => FILE_PATTERNS[runner.name]?.test(path) ?? true);
    if (invocation) return formatCommandSpec({ ...trySelectTests(check, checkout, path) ?? check, reports: undefined });
  }
  // Wrappers such as borp start Node's own runner, which can also run one file by itself.
  if (/\.[cm]?js$/.test(path) && /["']node:test["']/.test(readTextIfPresent(joinPath(checkout, path)) ?? "")) {
    return `node --test ${quoteShellArgument(path)}`;
  }
  const unknownRunner = allChecks.find(({ check, invocations }) =>
    invocations.length === 0 && /test/i.test(check.name)
  );
  return unknownRunner ? formatCommandSpec(unknownRunner.check) : null;
}

function listInvocations({ argv, shell, cwd }: CommandSpec, checkout: string): RunnerInvocation[] {
  const { commands } = expandCommand(
    expandShellArgv(argv, shell),
    new CheckoutFiles(checkout, joinPath(checkout, cwd)),
  );
  return commands.flatMap((words) => findInvocation(words) ?? []);
}

/** A check whose directory is missing from `checkout` must not make the claim fail. */
function trySelectTests(spec: CommandSpec, checkout: string, path: string): CommandSpec | undefined {
  try {
    return selectTests(spec, checkout, [path]);
  } catch (error) {
    if (error instanceof IstokError) return undefined;
    throw error;
  }
}
