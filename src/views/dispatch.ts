import { citeArgument, citeCommand, createHint } from "../base/hints.ts";
import { getShortId } from "../base/ids.ts";
import { formatDuration } from "../base/time.ts";
import { EXTERNAL_TEXT_REASON } from "../domain/dispatch/candidates.ts";
import type { WithheldEntry } from "../domain/dispatch/withheld_entries.ts";
import { formatEntryLabel } from "../domain/entries/entry_table.ts";
import type { DispatchedTask, DispatchResult } from "../services/dispatch/result.ts";
import type { DispatchOptions } from "../services/dispatch/session.ts";
import type { Claim } from "../services/task/claim_task.ts";
import { formatList, pluralize, truncateToLine } from "../text/format.ts";
import { formatAgentUsage, formatCost } from "../text/usage.ts";
import { renderClaim } from "./claim.ts";
import { joinDetails, joinLines, joinParagraphs } from "./layout.ts";
import type { Style, Tone } from "./style.ts";

const MAX_DETAIL_BYTES = 300;
const MAX_DISPLAYED_ENTRIES = 10;
const OUTCOME_TONES: Record<DispatchedTask["outcome"], Tone> = {
  merged: "good",
  done: "good",
  review_required: "warning",
  blocked: "bad",
};

/** Renders what the agent may do and the limits. It is printed before any agent starts. */
export function renderDispatchHeader(
  options: DispatchOptions,
  targetBranch: string,
  withheld: WithheldEntry[],
): string {
  const { adapter, agentArgs, parallel, maxAttempts, timeoutMs, maxCostUsd, shouldMerge } = options;
  return joinLines(
    `${adapter.name} may ${adapter.permissions}.`,
    agentArgs.length > 0
      ? `It also gets your arguments, which can change that: ${agentArgs.join(" ")}`
      : adapter.hasTools && "No flag that bypasses its permissions or sandbox is passed.",
    "Istok runs your checks on the agent's code outside any sandbox.",
    shouldMerge
      ? `Verified work is merged into ${targetBranch}; other work waits for review.`
      : "Nothing is merged: verified work waits on its branch.",
    `Limits: ${parallel} at a time, ${pluralize(maxAttempts, "attempt")} a task, ${
      formatDuration(timeoutMs)
    } an attempt, ${maxCostUsd === undefined ? "no cost limit" : `${formatCost(maxCostUsd)} in all`}.`,
    renderWithheldEntries(withheld),
  );
}

function renderWithheldEntries(entries: WithheldEntry[]): string {
  if (entries.length === 0) return "";
  const omittedCount = entries.length - MAX_DISPLAYED_ENTRIES;
  return joinLines(
    "Withheld from the agents, because their text arrived by sync or import:",
    ...entries.slice(0, MAX_DISPLAYED_ENTRIES).map((entry) => `  ${entry.type} ${formatEntryLabel(entry)}`),
    omittedCount > 0 && `  and ${omittedCount} more, which --json lists`,
    `Read each with \`istok ${entries[0].type} show ${getShortId(entries[0].id)}\`. ` +
      "To accept them until others change their text, add --accept ID or --accept all.",
  );
}

export function renderDispatchPrompt(claim: Claim, feedback: string[], style: Style): string {
  const { number } = claim.task;
  const blockHint = createHint`If it cannot be done, say why with ${
    citeCommand("task block", { task_id: number, reason: "What it needs" })
  }.`;
  return joinParagraphs(
    ...feedback,
    joinLines(
      `You are working unattended on task ${number}, which is claimed for you. Nobody can answer a question.`,
      "Work only in the current directory. Do not switch branches, push, or change how the checks run.",
      "A change to source code needs a test that fails without it. Do not skip, delete or weaken a test.",
      `If you exit before the task is done, Istok runs the checks and judges your edits. ${style.hint(blockHint)}`,
    ),
    renderClaim({ ...claim, worktree: false }, style),
  );
}

export function renderDispatchResult(result: DispatchResult, style: Style): string {
  const { tasks, planned, skipped, stopped } = result;
  const rows = tasks.map(({ number, title, outcome, attempts, detail }) => [
    String(number),
    style.colorize(OUTCOME_TONES[outcome], outcome),
    String(attempts),
    title,
    formatDetail(detail),
  ]);
  const counts = Array.from(
    Map.groupBy(tasks, ({ outcome }) => outcome),
    ([outcome, group]) => `${group.length} ${outcome.replace("_", " ")}`,
  );
  const findTask = (outcome: string): number | undefined => tasks.find((task) => task.outcome === outcome)?.number;
  const [reviewNumber, doneNumber, blockedNumber] = ["review_required", "done", "blocked"].map(findTask);
  const excludedTask = skipped.find(({ reason }) => reason === EXTERNAL_TEXT_REASON);
  return joinLines(
    rows.length > 0 && style.renderTable(["task", "outcome", "attempts", "title", ""], rows),
    planned.length > 0 && "It would start these, and any that become ready:",
    planned.length > 0 &&
      style.renderTable(["task", "title"], planned.map(({ number, title }) => [`${number}`, title])),
    ...Array.from(
      Map.groupBy(skipped, ({ reason }) => reason),
      ([reason, group]) => `Skipped ${formatList(group.map(({ number }) => `task ${number}`))}: ${reason}.`,
    ),
    excludedTask &&
      style.hint(
        createHint`To dispatch a task with text from others, read it, then name it with ${
          citeArgument("task", excludedTask.number)
        }.`,
      ),
    renderWithheldEntries(result.withheld),
    stopped && `${style.colorize("warning", "Stopped.")} ${stopped.message}`,
    planned.length === 0 && joinDetails(counts.join(", ") || "No task was finished", formatAgentUsage(result.usage)),
    reviewNumber && style.hint(createHint`Review with ${citeCommand("task diff", { task_id: reviewNumber })}.`),
    findTask("merged") && style.hint("Istok does not push: others get the merged work once you do."),
    doneNumber && style.hint(createHint`Merge with ${citeCommand("task merge", { all: true })}.`),
    blockedNumber &&
      style.hint(createHint`Allow more attempts with ${citeCommand("task unblock", { task_id: blockedNumber })}.`),
    stopped && style.hint("The work so far is kept, and the same command continues it."),
  );
}

export function formatDetail(detail: string | null | undefined): string {
  return truncateToLine(detail ?? "", MAX_DETAIL_BYTES);
}
