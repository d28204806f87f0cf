import { SECOND } from "../base/time.ts";
import { toPlainText } from "../system/process/plain_text.ts";
import { escapeControlCharacters, truncateToLine } from "../text/format.ts";
import { escapeMarkup } from "./markup.ts";
import { pairExecutionsWithValidations, type PipelineResult, type ReportedTests } from "./pipeline_result.ts";

interface JunitCase {
  name: string;
  classname: string;
  time?: number;
  outcome: "passed" | "failure" | "error" | "skipped";
  /** The attributes of the outcome's element. */
  details?: Record<string, string>;
  output: string;
}

/**
 * Renders `result` as JUnit XML. The suite `istok` has one case per command, where a command without a validation is an
 * error, and one for the verification. Each of `reportedTests` is a suite with one case per test.
 */
export function renderJunitReport(result: PipelineResult, reportedTests: ReportedTests[] = []): string {
  const suites: [string, JunitCase[]][] = [
    ["istok", [...listCommandCases(result), ...listVerificationCases(result)]],
    ...reportedTests.filter(({ tests }) => tests.length > 0)
      .map((suite): [string, JunitCase[]] => [suite.name, listTestCases(suite)]),
  ];
  return `<?xml version="1.0" encoding="UTF-8"?>
<testsuites${formatTotals("istok", suites.flatMap(([, cases]) => cases))}>
${
    suites.map(([name, cases]) =>
      `  <testsuite${formatTotals(name, cases)}>\n${cases.map(renderCase).join("")}  </testsuite>\n`
    ).join("")
  }</testsuites>
`;
}

function listCommandCases(result: PipelineResult): JunitCase[] {
  return pairExecutionsWithValidations(result).map((
    [{ check_name, command, status, duration_ms, output_tail }, validation],
  ) => ({
    name: check_name ?? command,
    classname: "istok",
    time: duration_ms ?? 0,
    outcome: !validation ? "error" : validation.status === "passed" ? "passed" : "failure",
    details: { message: validation?.summary ?? status.replace("_", " "), type: validation?.status ?? status },
    output: output_tail,
  }));
}

function listVerificationCases({ evidence: { verification }, rejection }: PipelineResult): JunitCase[] {
  if (!verification) return [];
  const { status, tests, reason } = verification;
  return [{
    name: "verification",
    classname: "istok",
    outcome: rejection ? "failure" : status === "fail_to_pass" ? "passed" : "skipped",
    details: rejection ? { message: rejection.message, type: rejection.code } : { message: `${status}: ${reason}` },
    output: rejection ? rejection.hint : [`${status}: ${reason}`, ...tests].join("\n"),
  }];
}

function listTestCases({ name: checkName, tests }: ReportedTests): JunitCase[] {
  return tests.map(({ name, file, status, error, base_status }) => ({
    name,
    classname: file ?? checkName,
    outcome: status === "failed" ? "failure" : status,
    details: status === "failed" ? { message: error?.split("\n", 1)[0] ?? status } : undefined,
    output: error ?? (base_status ? `Without the source change: ${base_status}` : ""),
  }));
}

function renderCase({ name, classname, time, outcome, details = {}, output }: JunitCase): string {
  const attributes = formatAttributes({ name, classname, ...time !== undefined && { time: time / SECOND } });
  const [tag, tagAttributes] = outcome === "passed" ? ["system-out", ""] : [outcome, formatAttributes(details)];
  const body = `<${tag}${tagAttributes}>${escapeXml(toPlainText(output))}</${tag}>`;
  return `    <testcase${attributes}>\n      ${body}\n    </testcase>\n`;
}

function formatTotals(name: string, cases: JunitCase[]): string {
  const countCases = (expected: JunitCase["outcome"]): number =>
    cases.filter(({ outcome }) => outcome === expected).length;
  return formatAttributes({
    name,
    tests: cases.length,
    failures: countCases("failure"),
    errors: countCases("error"),
    ...countCases("skipped") > 0 && { skipped: countCases("skipped") },
    time: cases.reduce((sum, { time = 0 }) => sum + time, 0) / SECOND,
  });
}

function formatAttributes(values: Record<string, string | number>): string {
  return Object.entries(values).map(([name, value]) => ` ${name}="${escapeXml(truncateToLine(String(value)))}"`).join(
    "",
  );
}

/** XML cannot contain control characters, U+FFFE or U+FFFF, even as character references. */
function escapeXml(text: string): string {
  return escapeMarkup(escapeControlCharacters(text).replace(/[\uFFFE\uFFFF]/g, "\uFFFD"), /[&<>"]/g);
}
