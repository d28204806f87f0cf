/** Patterns for the first line of a failure message, with the number of context lines before and after it. */

export interface FailurePattern {
  pattern: RegExp;
  /** Lower ranks are included first when the excerpt exceeds its byte limit. */
  rank: 0 | 1 | 2;
  before?: number;
  after: number;
}

/** The first pattern that matches a line applies. */
export const FAILURE_PATTERNS: FailurePattern[] = [
  // With -v, Go prints a test's messages before its result line.
  { pattern: /^ *--- FAIL: /, rank: 0, before: 10, after: 14 },
  { pattern: /^_+ \S.* _+$/, rank: 0, after: 0 }, // pytest: the test's name,
  { pattern: /^E {2,}/, rank: 0, before: 2, after: 1 }, // and the assertion below its listing
  { pattern: /^(?:FAIL|ERROR): \w+ \(/, rank: 0, after: 0 }, // unittest
  { pattern: /^ {2}● (?!Console)|^ FAIL {2}\S/, rank: 0, after: 20 }, // Jest, Vitest
  { pattern: /^ *not ok \d+(?!.*# TODO)|^ *✖ /, rank: 0, after: 20 }, // Node
  { pattern: /^ {2}\d+\) \S/, rank: 0, after: 16 }, // Mocha, RSpec
  { pattern: /^---- .* stdout ----$/, rank: 0, after: 0 }, // Cargo
  { pattern: /^thread '.*panicked at |^panic: |^fatal error: |^WARNING: DATA RACE/, rank: 0, after: 10 },
  { pattern: /^error(?:\[[\w-]+\])?: |^TS\d+ \[ERROR\]/, rank: 0, before: 1, after: 14 }, // rustc, Deno
  { pattern: /^\S+[:(]\d+(?:[:,]\d+)?\)?(?::| -) (?:fatal )?error\b/, rank: 0, after: 4 }, // C, Java, tsc, mypy
  { pattern: /^\S+\.go:\d+:\d+: /, rank: 0, after: 2 },
  { pattern: /^(?:Uncaught )?(?:\w+\.)*\w*(?:Error|Exception)(?: \[\w+\])?(?::|$)/, rank: 1, before: 4, after: 8 },
  { pattern: /^\S+:\d+:\d+: (?!warning|note)|^ +\d+:\d+ +error /, rank: 1, before: 1, after: 1 }, // linters
  {
    pattern: /\b(?:FAIL(?:ED|URE)?|ERROR|FATAL)\b|Segmentation fault|command not found|^make.*\*\*\*/,
    rank: 1,
    after: 3,
  },
  { pattern: /(?<!\b(?:0|no) )\b(?:[Ee]rror|[Ff]ailed|[Ff]atal|[Aa]ssertion)\b|[✕✗×]/, rank: 2, before: 1, after: 2 },
];

/** Matches lines unrelated to a failure, which terminate its context. */
export const SECTION_BOUNDARY =
  /^\s*(?:[✓✔﹣▶ℹ] |ok\b|PASS\b|--- (?:PASS|SKIP)|=== (?:RUN|CONT|PAUSE|NAME)|# Subtest|\.\.\.$|\? {3}\t|Compiling |Test Suites:|Test Files |={5,} )|\.\.\. ok\b/;

/** Matches lines omitted from excerpts: separators, test runner metadata, and stack frames outside the project. */
export const NOISE_PATTERN =
  /^\s*(?:[-=⎯^~]*|duration_ms: .*|failureType: .*|generatedMessage: .*|type: '(?:test|suite)'|note: run with `RUST_BACKTRACE.*)$|[( ](?:node|ext):[\w/]+[\w.]*:\d+|^\s*(?:at|❯) .*(?:node_modules|\/rustc\/|\(<anonymous>\))|^(?:created by )?(?:testing|runtime)\.|^\t\S*\/src\/(?:testing|runtime)\/|^ *stack backtrace:$|^ +\d+: (?:__rustc|core::|std::|<fn\(\))|^ *note: Some details are omitted/;
