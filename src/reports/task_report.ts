import type { Evidence } from "../domain/evidence/evidence.ts";
import type { TaskEvent } from "../domain/task/events.ts";
import type { Task } from "../domain/task/tasks.ts";
import { VERIFICATION_LABELS } from "../domain/verification/verification.ts";
import { formatList, pluralize, truncateToLine } from "../text/format.ts";
import { escapeMarkup } from "./markup.ts";
import { formatInlineCode } from "./summary.ts";

export interface TaskReportInput {
  task: Task;
  /** The note with which the task was completed. */
  note: string | null;
  evidence: Evidence | undefined;
  approval: TaskEvent | undefined;
}

const MAX_ITEMS_DISPLAYED = 30;

/** Renders a task and its evidence as a pull request's description. It names no path of this machine. */
export function renderTaskReport({ task, note, evidence, approval }: TaskReportInput): string {
  const renderSection = (heading: string, body: string | null | undefined): string | false =>
    !!body?.trim() && `### ${heading}\n\n${body.trim()}`;
  return [
    `## ${formatPlainText(task.title)}`,
    task.state !== "done" && `**This task is ${task.state.replace("_", " ")}, not done.**`,
    note?.trim(),
    renderSection("Task", task.description),
    renderSection("Acceptance criteria", renderCriteria(evidence) || task.acceptance_criteria),
    renderSection("Evidence", evidence && renderEvidence(evidence, approval)),
    renderSection("Changed files", evidence && renderChangedFiles(evidence)),
    // A forge would link "#12" to its own issue 12.
    `Istok-Task: ${task.number}`,
  ].filter(Boolean).join("\n\n") + "\n";
}

function renderCriteria(evidence: Evidence | undefined): string {
  return (evidence?.criteria ?? []).map(({ text, status, by }) =>
    status === "verified"
      ? `- [x] ${truncateToLine(text)} (verified by ${formatInlineCode(String(by))})`
      : `- [ ] ${truncateToLine(text)} (unverified)`
  ).join("\n");
}

function renderEvidence(evidence: Evidence, approval: TaskEvent | undefined): string {
  const { checks, verification, justification, override_reason, weakened_tests = [], changed_assertions = [] } =
    evidence;
  const renderWarning = (label: string, items: string[]): string | false =>
    items.length > 0 && `**${label}:** ${formatList(items.map(formatInlineCode), MAX_ITEMS_DISPLAYED)}`;
  const lines = [
    ...checks.map(({ command, status, summary }) =>
      `${formatInlineCode(command)}: ${status.replace("_", " ")}${summary ? ` (${formatPlainText(summary)})` : ""}`
    ),
    verification &&
    `**Verification:** ${VERIFICATION_LABELS[verification.status]}. ${formatPlainText(verification.reason)}`,
    verification?.status === "fail_to_pass" && renderWarning("Failing without the change", verification.tests),
    override_reason && `**Completed without passing checks:** ${formatPlainText(override_reason)}`,
    justification && `**Justification:** ${formatPlainText(justification.text)}`,
    renderWarning("Weakened tests", weakened_tests.map(({ name, kind }) => `${name} (${kind.replace("_", " ")})`)),
    renderWarning("Changed assertions", changed_assertions.map(({ file, line }) => `${file}:${line}`)),
    renderWarning("Deleted test files", evidence.deleted_tests),
    renderWarning("Changed check scripts", evidence.changed_check_scripts),
    renderWarning("Flaky", evidence.flaky),
    approval && `Approved by ${formatPlainText(approval.actor_name)}`,
  ];
  return lines.filter(Boolean).map((line) => `- ${line}`).join("\n");
}

function renderChangedFiles({ changed_files, changed_count }: Evidence): string {
  const lines = changed_files.slice(0, MAX_ITEMS_DISPLAYED).map(({ path, change }) =>
    `- ${formatInlineCode(path)} (${change})`
  );
  if (changed_count > lines.length) lines.push(`- ${pluralize(changed_count - lines.length, "more file")}`);
  return lines.join("\n");
}

/** Formats `text` as one line that Markdown renders literally. */
function formatPlainText(text: string): string {
  return escapeMarkup(truncateToLine(text), /[&<>*`[\]\\~]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu);
}
