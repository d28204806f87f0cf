import type { CommandSpec } from "./command.ts";

/** The names of a test's enclosing suites or tests, outermost first, and then its own. */
export type TestPath = readonly string[];

interface NameFilter {
  /** The variable from which the runner reads options. Options in the command take precedence. */
  variable: string;
  formatOption(tests: TestPath[]): string;
}

/** More names would risk the limit on the size of the environment, and save little. */
const MAX_TEST_COUNT = 100;

const NAME_FILTERS: Record<string, NameFilter> = {
  pytest: {
    variable: "PYTEST_ADDOPTS",
    formatOption: (tests) => `-k "${tests.map((path) => path.at(-1)).join(" or ")}"`,
  },
  mocha: {
    variable: "MOCHA_OPTIONS",
    formatOption: (tests) => `--grep=${toPattern(tests.map((path) => path.at(-1)!))}`,
  },
  // A subtest runs only if its outermost test matches.
  node: {
    variable: "NODE_OPTIONS",
    formatOption: (tests) => `--test-name-pattern=${toPattern(tests.map(([name]) => name))}`,
  },
  go: { variable: "GOFLAGS", formatOption: (tests) => `-run=^${toPattern(tests.map(([name]) => name))}$` },
};

/**
 * Returns spec with a variable that makes runner skip most tests other than `tests`, or undefined if it has none. The
 * command is unchanged, so this also works for a script that selectTests cannot rewrite.
 */
export function filterTestsByName(spec: CommandSpec, runner: string, tests: TestPath[]): CommandSpec | undefined {
  if (!Object.hasOwn(NAME_FILTERS, runner) || tests.length === 0 || tests.length > MAX_TEST_COUNT) return undefined;
  const { variable, formatOption } = NAME_FILTERS[runner];
  const inheritedOptions = spec.env[variable] ?? Deno.env.get(variable) ?? "";
  return { ...spec, env: { ...spec.env, [variable]: `${formatOption(tests)} ${inheritedOptions}`.trim() } };
}

/** Replaces every character that could need quoting or escaping with a wildcard. */
function toPattern(names: string[]): string {
  return `(${[...new Set(names)].map((name) => name.replace(/\W/g, ".")).join("|")})`;
}
