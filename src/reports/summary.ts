import { formatDuration } from "../base/time.ts";
import {
  formatChangedAssertion,
  formatWeakenedTest,
  VERIFICATION_LABELS,
} from "../domain/verification/verification.ts";
import { toPlainText } from "../system/process/plain_text.ts";
import { escapeControlCharacters, pluralize, truncateToLine } from "../text/format.ts";
import { escapeMarkup } from "./markup.ts";
import { pairExecutionsWithValidations, type PipelineResult } from "./pipeline_result.ts";

const STATUS_ICONS = { passed: "✅", failed: "❌", void: "⚠️" };
const MAX_CELL_BYTES = 500;
const MAX_PARAGRAPH_BYTES = 2000;

/** Renders `result` as GitHub Flavored Markdown: one table row per command, then the output of each failure. */
export function renderMarkdownSummary(result: PipelineResult): string {
  const { passed, commit, fingerprint, evidence, rejection } = result;
  const outcomes = pairExecutionsWithValidations(result);
  const rows = outcomes.map(([{ check_name, command, status, duration_ms }, validation]) => [
    validation
      ? `${STATUS_ICONS[validation.status]} ${validation.status}`
      : `${STATUS_ICONS.failed} ${status.replace("_", " ")}`,
    formatInlineCode(check_name ?? ""),
    formatInlineCode(command),
    formatInlineCode(validation?.summary ?? ""),
    formatDuration(duration_ms ?? 0),
  ]);
  const failures = outcomes.filter(([, validation]) => validation?.status !== "passed");
  const outputs = failures.filter(([{ output_tail }]) => output_tail).map(([{ check_name, command, output_tail }]) =>
    `### ${formatInlineCode(check_name ?? command)}\n\n<pre>${
      escapeMarkup(escapeControlCharacters(toPlainText(output_tail)), /[&<>]/g)
    }</pre>`
  );
  const total = pluralize(outcomes.length, "check");
  return [
    `## Istok: ${passed || rejection ? `${total} passed` : `${failures.length} of ${total} failed`}${
      rejection ? `, but the change is rejected (${rejection.code})` : ""
    }`,
    [["Result", "Check", "Command", "Summary", "Time"], Array(5).fill("---"), ...rows]
      .map((cells) => `| ${cells.join(" | ")} |`).join("\n"),
    `Evidence: **${evidence.level}**, for the files \`${fingerprint}\`${commit ? ` at commit \`${commit}\`` : ""}.`,
    ...renderVerificationSection(result),
    ...outputs,
  ].join("\n\n") + "\n";
}

function renderVerificationSection({ evidence, rejection, base_commit }: PipelineResult): string[] {
  const { verification, justification, weakened_tests = [], changed_assertions = [] } = evidence;
  if (!verification) return [];
  const { status, tests, reason } = verification;
  const renderList = (heading: string, items: string[]): string[] =>
    items.length === 0 ? [] : [`${heading}:`, items.map((item) => `- ${formatInlineCode(item)}`).join("\n")];
  return [
    `### Verification: ${VERIFICATION_LABELS[status]} (\`${status}\`)`,
    `${escapeText(reason)} The base is \`${base_commit}\`.`,
    ...renderList(status === "fail_to_pass" ? "Tests that prove the change" : "Tests that prove nothing", tests),
    ...renderList("Weakened tests", weakened_tests.map(formatWeakenedTest)),
    ...renderList("Changed assertions", changed_assertions.map(formatChangedAssertion)),
    ...justification ? [`Justification: ${escapeText(justification.text)}`] : [],
    ...rejection ? [`**Rejected.** ${escapeText(rejection.hint)}`] : [],
  ];
}

/** Formats `text` as one paragraph in which no character has a meaning in Markdown or HTML. */
function escapeText(text: string): string {
  return escapeMarkup(truncateToLine(escapeControlCharacters(text), MAX_PARAGRAPH_BYTES), /[&<>\\`*_[\]|~#@$]/g);
}

/** Formats `text` as one line of inline code that renders literally in a heading or table cell. */
export function formatInlineCode(text: string): string {
  const line = truncateToLine(escapeControlCharacters(text), MAX_CELL_BYTES);
  if (/[`|<\\]/.test(line)) return `<code>${escapeMarkup(line, /[^\p{L}\p{N} ,./=-]/gu)}</code>`;
  return line && `\`${line}\``;
}
