import { basename } from "../../base/paths.ts";
import { findProgramIndex } from "../policy/invocation.ts";
import { bun } from "./bun.ts";
import { cargo } from "./cargo.ts";
import { deno } from "./deno.ts";
import { go } from "./go.ts";
import { jest } from "./jest.ts";
import { mocha } from "./mocha.ts";
import { nextest } from "./nextest.ts";
import { node } from "./node.ts";
import { playwright } from "./playwright.ts";
import { pytest } from "./pytest.ts";
import type { Runner } from "./runner.ts";
import { SUMMARY_RUNNERS } from "./summary_runners.ts";
import { tap } from "./tap.ts";
import { unittest } from "./unittest.ts";
import { vitest } from "./vitest.ts";

export const RUNNERS: Runner[] = [
  node,
  vitest,
  jest,
  mocha,
  playwright,
  deno,
  bun,
  pytest,
  unittest,
  go,
  cargo,
  nextest,
  tap,
  ...SUMMARY_RUNNERS,
];

/** Programs that run the command that follows their own arguments. */
const LAUNCHER =
  /^(?:npx|bunx|pnpx|pnpm|yarn|cross-env|c8|nyc|coverage|(?:npm exec|bun x|(?:uv|poetry|pdm|hatch|pipenv) run))(?= )/;
/** Coverage tools, whose thresholds a subset of the tests would miss. */
const COVERAGE_TOOL = /^(?:c8|nyc)$/;
/** Commands that run no tests. */
const NON_TEST_COMMAND =
  /^(?:cd|cp|echo|exit|export|mkdir|rm|set|tee|true|biome|eslint|oxlint|prettier|tsc|mypy|ruff|go (?:build|vet)|cargo (?:build|clippy|fmt)|deno (?:check|fmt|lint))(?: |$)/;

export interface RunnerInvocation {
  runner: Runner;
  /** The words that start the runner, without a coverage tool. */
  prefix: string[];
  args: string[];
}

/** Returns undefined unless words is a simple command that starts a known runner. */
export function findInvocation(words: readonly string[]): RunnerInvocation | undefined {
  const programIndex = findProgramIndex(words);
  const lastIndex = LAUNCHER.test(formatFromIndex(words, programIndex)) ? words.length - 1 : programIndex;
  for (let index = programIndex; index <= lastIndex; index++) {
    // A launcher option such as `--filter` may select other packages, and `--with pytest` names no program.
    if (
      index > programIndex &&
      /^(?:-r|-F|-w|--(?:filter|recursive|workspaces?)(?:=.*)?|workspaces?|run)$/.test(words[index]) &&
      /^(?:pnpm|yarn|np[mx])$/.test(words[programIndex])
    ) break;
    if (/^(?:-p|--(?:with|package|group|extra))$/.test(words[index - 1] ?? "")) continue;
    const commandLine = formatFromIndex(words, index);
    for (const runner of RUNNERS) {
      const match = runner.commandPattern?.exec(commandLine)?.[0];
      if (!match || !`${commandLine} `.startsWith(`${match} `)) continue;
      const argsIndex = index + match.split(" ").length;
      const launcher = words.slice(programIndex, index);
      const prefix = [
        ...words.slice(0, programIndex),
        ...COVERAGE_TOOL.test(launcher[0]) ? [] : launcher,
        ...words.slice(index, argsIndex),
      ];
      return { runner, prefix, args: words.slice(argsIndex) };
    }
  }
}

/** Returns the runners that commands start, and whether any other command might start one too. */
export function listInvokedRunners(commands: readonly string[][]): { names: Set<string>; isExhaustive: boolean } {
  const runners = commands.filter((words) => !NON_TEST_COMMAND.test(formatFromIndex(words, findProgramIndex(words))))
    .map((words) => findInvocation(words)?.runner.name);
  return {
    names: new Set(runners.filter((name) => name !== undefined)),
    isExhaustive: runners.length > 0 && !runners.includes(undefined),
  };
}

function formatFromIndex(words: readonly string[], index: number): string {
  return [basename(words[index] ?? ""), ...words.slice(index + 1)].join(" ");
}
