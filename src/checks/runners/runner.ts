import type { ExpandedCommand } from "../policy/expansion.ts";
import type { CheckoutFiles } from "../results/checkout_files.ts";
import type { ResultSet } from "../results/result_set.ts";
import type { StatusCounts } from "../results/test_results.ts";

/**
 * What Istok knows about one test runner. To add one, implement this interface and list it in catalog.ts.
 *
 * Results come from a hook in the runner's process (hooks/) where there is one, and otherwise from its output.
 */
export interface Runner {
  name: string;
  /** Matches the start of a command line that runs it, up to its arguments. The program has no directory. */
  commandPattern?: RegExp;
  /** True if it has a hook. Its output is then parsed only where the hook did not load, as in a container. */
  hasHook?: boolean;
  /** True if it exits with 0 when `.only` excludes tests. */
  allowsFocusedTests?: boolean;
  /** Matches the lines that an inactive parser receives. Each alternative must start with `^`. */
  linePattern: RegExp;
  /** Creates a parser for the lines that have one workspace prefix, or none. */
  createParser(results: ResultSet, context: ParserContext): OutputParser;
  /**
   * Rewrites args, the arguments after commandPattern, to run only the tests in files. Each file starts with `./` and is
   * relative to the absolute directory. Returns undefined if the meaning of args is not certain.
   */
  selectTests?(args: readonly string[], files: readonly string[], directory: string): string[] | undefined;
}

export interface ParserContext {
  files: CheckoutFiles;
  command: ExpandedCommand;
  /** The package name or directory in the workspace prefix, or an empty string. */
  packageLabel: string;
}

export interface OutputParser {
  /** line is plain text without its workspace prefix. Returning false passes it on to the other runners' parsers. */
  readLine(line: string): boolean | void;
  /** While true, this parser gets every line and no other parser gets any, so that what tests print is not parsed. */
  readonly isActive?: boolean;
  /** Called once, after the last line. */
  finish?(): void | Promise<void>;
}

/** Returns a createParser function for a runner whose totals are on self-contained lines. */
export function createSummaryParser(
  parseCounts: (line: string) => Partial<StatusCounts> = parseLabeledCounts,
): Runner["createParser"] {
  return (results) => ({ readLine: (line) => results.addSummary(parseCounts(line)) });
}

/** Sums the numbers in line of the form `N label`, where label matches labelPattern. */
export function sumCountsBefore(line: string, labelPattern: string): number {
  return sumMatches(line, new RegExp(String.raw`(\d+) (?:${labelPattern})\b`, "g"));
}

/** Sums the numbers in line of the form `label: N` or `label=N`, where label matches labelPattern in any case. */
export function sumCountsAfter(line: string, labelPattern: string): number {
  return sumMatches(line, new RegExp(String.raw`(?<!expected )\b(?:${labelPattern})(?:=|: +)(\d+)`, "gi"));
}

export function parseLabeledCounts(line: string): StatusCounts {
  return {
    passed: sumCountsBefore(line, "passed|passing|xpassed|xfailed|expected fail|measured"),
    failed: sumCountsBefore(line, "failed|failing|errors?|timed out"),
    skipped: sumCountsBefore(line, "skipped|ignored|pending|todo"),
  };
}

/** True if the command names a task or script that runs tests, as opposed to only a build. */
export function isTestCommand({ commands }: ExpandedCommand): boolean {
  return commands.flat().some((word) => /(?:^|[:/_-])(?:test|nextest)s?(?:\.sh)?$|^[\w:]+Test$/.test(word));
}

function sumMatches(line: string, pattern: RegExp): number {
  return line.matchAll(pattern).reduce((sum, [, count]) => sum + Number(count), 0);
}
