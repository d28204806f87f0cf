import { UsageError } from "../../base/errors.ts";
import { citeArgument, createHint } from "../../base/hints.ts";
import type { TestResult } from "../../checks/results/test_results.ts";
import { truncateToLine } from "../../text/format.ts";

/** One list item of a task's acceptance criteria. */
export interface Criterion {
  text: string;
  status: "verified" | "unverified";
  /** The tests or checks that verify it, or null. */
  by: string | null;
  /** Why the tests or checks that were named for it do not verify it. */
  reason?: string;
}

/** Names the test or check for the criterion at `index`, which counts from 1. */
export interface CriterionLink {
  index: number;
  name: string;
}

/** The required checks and other commands that passed on the current files, with their tests. */
export interface PassedResults {
  checks: { name: string | null; command: string }[];
  tests: TestResult[];
}

/** Parses `INDEX=TEST_OR_CHECK` entries for a task with criterionCount criteria. */
export function parseCriterionLinks(entries: string[], criterionCount: number): CriterionLink[] {
  return entries.map((entry) => {
    const [, digits, name] = /^\s*#?(\d+)\s*=\s*(\S.*?)\s*$/s.exec(entry) ?? [];
    const index = Number(digits);
    if (index >= 1 && index <= criterionCount) return { index, name };
    const cause = digits ? `the task has ${criterionCount} criteria` : "it is not INDEX=TEST_OR_CHECK";
    throw new UsageError(
      `Cannot use criterion "${truncateToLine(entry, 120)}": ${cause}.`,
      createHint`Each list item of the acceptance criteria is one criterion, counted from 1. Write ${
        citeArgument("criterion", "1=NAME")
      }.`,
      { field: "criterion" },
    );
  });
}

/** A criterion is verified if it has links and all of them name something that passed. */
export function evaluateCriteria(texts: string[], links: CriterionLink[], results: PassedResults): Criterion[] {
  return texts.map((text, position): Criterion => {
    const names = [...new Set(links.filter(({ index }) => index === position + 1).map(({ name }) => name))];
    const reason = names.map((name) => findUnverifiedReason(name, results)).find(Boolean);
    if (names.length > 0 && !reason) return { text, status: "verified", by: names.join(", ") };
    return { text, status: "unverified", by: null, ...reason && { reason } };
  });
}

function findUnverifiedReason(name: string, { checks, tests }: PassedResults): string | undefined {
  const isCheck = checks.some((check) => check.name?.toLowerCase() === name.toLowerCase() || check.command === name);
  if (isCheck) return undefined;
  const namedTests = tests.filter((test) => isNamedTest(test, name));
  const quotedName = `"${truncateToLine(name, 120)}"`;
  if (namedTests.length === 0) return `no test or check named ${quotedName} passed on these files`;
  if (namedTests.some(({ status }) => status === "failed")) return `${quotedName} failed`;
  return namedTests.some(({ status }) => status === "passed") ? undefined : `${quotedName} was skipped`;
}

/** Accepts a file, and any run of whole segments of the file and the test's name, such as `suite > case`. */
function isNamedTest(test: TestResult, name: string): boolean {
  const toSegmentPath = (text: string): string => `\n${text.split(/\s+[>›]\s+|::/).join("\n")}\n`;
  if (test.file === name || test.name === name) return true;
  const fullName = `${test.file ?? ""}::${test.name}`;
  // A parameterized test, `name[1]`, and a Go subtest, `Name/case`, belong to the test without the suffix.
  const parentName = fullName.replace(/\[.*\]$/s, "");
  return [fullName, parentName].some((candidate) => toSegmentPath(candidate).includes(toSegmentPath(name)));
}
