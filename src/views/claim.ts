import { citeCommand, concatHints, createHint, type HintText } from "../base/hints.ts";
import { getShortId } from "../base/ids.ts";
import { KIB } from "../base/limits.ts";
import type { Task, TaskSummary } from "../domain/task/tasks.ts";
import type { Claim } from "../services/task/claim_task.ts";
import { formatList, getByteLength, truncateToLine } from "../text/format.ts";
import { renderHandoffSummary } from "./handoff_summary.ts";
import { joinDetails, joinLines, joinParagraphs, renderWarnings } from "./layout.ts";
import { renderFeedback, renderOverlaps } from "./review.ts";
import { renderNewRules, renderSnapshot } from "./snapshot.ts";
import type { Style } from "./style.ts";
import { renderTaskHeading, renderTaskText } from "./task_page.ts";
import { renderTaskTable } from "./tasks.ts";

const MAX_CLAIM_BYTES = 19_400;
const LIST_ITEM = /^ {0,3}(?:[-*+]|\d+[.)])[ \t]+\S/m;
const MAX_TASK_BYTES = 4 * KIB;
const MAX_FEEDBACK_BYTES = 6 * KIB;
const MAX_HANDOFF_BYTES = 4 * KIB;

/** Renders the task and its handoff summary, then the rules, then the code, without the parts already delivered. */
export function renderClaim(claim: Claim, style: Style): string {
  const { task, run, resumed, checks, warnings, handoff, snapshot, already_delivered: omittedParts } = claim;
  const repeatCommand = citeCommand("task start", { task_id: task.number, full: true });
  const head = joinParagraphs(
    joinLines(
      `${resumed ? "Resumed" : "Started"} ${renderTaskHeading(task, style)}`,
      joinDetails(`Run ${getShortId(run.id)} in ${run.checkout}`, style.reader !== "model" && `lease ${run.lease_id}`),
      claim.worktree && `Make every edit in that worktree, not in your present directory.`,
      formatRequiredChecks(checks),
      renderWarnings(style, warnings),
      renderOverlaps(claim.overlaps, style),
    ),
    !omittedParts.includes("handoff") && renderFeedback(claim.feedback, task.number, style, MAX_FEEDBACK_BYTES),
    !omittedParts.includes("task_text") && renderTaskText(task, style, MAX_TASK_BYTES),
    !omittedParts.includes("handoff") && handoff &&
      renderHandoffSummary(handoff, task.number, style, MAX_HANDOFF_BYTES),
    omittedParts.length > 0 &&
      style.hint(createHint`The text, rules and code that you were sent are omitted. ${repeatCommand} repeats them.`),
    renderNewRules(claim, style),
  );
  const nextStepHint = style.hint(formatNextStep(task, checks));
  return joinParagraphs(
    head,
    !omittedParts.includes("snapshot") && snapshot &&
      renderSnapshot(snapshot, style, MAX_CLAIM_BYTES - getByteLength(head + nextStepHint)),
    nextStepHint,
  );
}

export function formatRequiredChecks(checks: string[]): string {
  return checks.length === 0
    ? ""
    : `Required checks: ${formatList(checks.map((command) => truncateToLine(command, 120)), 5)}`;
}

/** Returns the next-step hint for the holder of a task. */
export function formatNextStep(
  task: TaskSummary & Partial<Pick<Task, "acceptance_criteria">>,
  checks: string[],
): HintText {
  const { number: taskNumber, state, acceptance_criteria = "" } = task;
  if (state === "blocked") {
    return concatHints(
      createHint`It cannot be completed while it is blocked: ${
        citeCommand("task show", { task_id: taskNumber })
      } says by what. `,
      createHint`To leave it: ${
        citeCommand("task handoff", { task_id: taskNumber, note: "Where things stand", release: true })
      }.`,
    );
  }
  const doneCommand = citeCommand("task done", {
    task_id: taskNumber,
    note: "What changed",
    ...LIST_ITEM.test(acceptance_criteria) && { criterion: ["1=TEST_NAME"] },
  });
  return checks.length > 0
    ? createHint`Make the change, then ${doneCommand}, which runs the required checks.`
    : createHint`Make the change, prove it with ${
      citeCommand("run validate", { task_id: taskNumber, argv: ["COMMAND"] })
    }, then ${doneCommand}.`;
}

export function renderReadyTasks(ready: TaskSummary[], total: number, style: Style): string {
  const newTaskHint = createHint`new work with ${citeCommand("task start", { title: "What to do" })}`;
  if (total === 0) return joinLines("No task is ready.", style.hint(createHint`Begin ${newTaskHint}.`));
  return joinLines(
    `Ready${total > ready.length ? `, the best ${ready.length} of ${total}` : ""}:`,
    renderTaskTable(ready, style),
    style.hint(
      createHint`Take one with ${citeCommand("task start", { task_id: ready[0].number })}, or begin ${newTaskHint}.`,
    ),
  );
}
