import { citeCommand, createHint } from "../base/hints.ts";
import type { MergeResult } from "../services/merge/merge_tasks.ts";
import type { MergeOutcome } from "../services/merge/outcomes.ts";
import type { WorktreeCleanup } from "../services/worktree/remove.ts";
import { pluralize } from "../text/format.ts";
import { indentLines, joinDetails, joinLines, joinParagraphs } from "./layout.ts";
import type { Style } from "./style.ts";
import { formatTaskName } from "./tasks.ts";

const TONES = { merged: "good", conflict: "bad", checks_failed: "bad", review_required: "warning" } as const;

export function renderMergeResult(
  { target, dry_run, tasks, skipped, check_runs, worktrees }: MergeResult,
  style: Style,
): string {
  const mergedCount = tasks.filter(({ outcome }) => outcome === "merged").length;
  const counts = `${mergedCount} of ${pluralize(tasks.length, "task")}`;
  const summary = dry_run
    ? `${counts} would merge into ${target} if the checks pass. Nothing was run or changed.`
    : `${counts} merged into ${target}${
      check_runs > 0 ? `, after ${pluralize(check_runs, "run")} of the checks` : ""
    }.`;
  const unreviewed = tasks.find(({ outcome }) => outcome === "review_required");
  const reopened = tasks.find(({ reopened }) => reopened);
  return joinParagraphs(
    joinLines(
      // Tasks that fail for the same reason print it once.
      ...tasks.map((task, index) => renderOutcome(task, dry_run, task.detail !== tasks[index + 1]?.detail, style)),
      ...skipped.map(({ number, reason }) => `Skipped #${number}: ${reason}.`),
    ),
    joinLines(
      tasks.length > 0 ? summary : `There is nothing to merge into ${target}.`,
      renderWorktreeCleanup(worktrees, dry_run),
      unreviewed &&
        style.hint(createHint`${citeCommand("task list", { review: "pending" })} lists what waits for review.`),
      reopened &&
        style.hint(createHint`${citeCommand("task start", { task_id: reopened.number })} begins with what went wrong.`),
    ),
  );
}

export function renderWorktreeCleanup({ removed, kept }: WorktreeCleanup, dryRun: boolean): string {
  return joinLines(
    removed.length > 0 &&
      `${dryRun ? "Would remove" : "Removed"} ${
        pluralize(removed.length, "worktree and its branch", "worktrees and their branches")
      }.`,
    ...kept.map(({ task, path, reason }) => `Kept the worktree of task ${task}, ${path}: ${reason}`),
  );
}

function renderOutcome(task: MergeOutcome, dryRun: boolean, showsDetail: boolean, style: Style): string {
  const { outcome, commit, reopened, detail, log } = task;
  const label = style.colorize(
    TONES[outcome],
    dryRun && outcome === "merged" && !commit ? "would merge" : outcome.replace("_", " "),
  );
  return joinLines(
    `${formatTaskName(task, style)} (${joinDetails(label, commit?.slice(0, 8), reopened && "reopened")})`,
    showsDetail && detail && indentLines(joinLines(detail, log && style.colorize("quiet", `Whole output: ${log}`))),
  );
}
