import type { VNode } from "preact";
import type { TaskCard } from "../../../src/domain/overview/task_cards.ts";
import type { EvidenceSummary, TaskSummary } from "../../../src/domain/task/tasks.ts";
import { Actor } from "../../components/avatar.tsx";
import { StatusBadge } from "../../components/badge.tsx";
import { formatTaskNumbers } from "../../lib/format.ts";
import { RUN_STATUSES } from "../appearance/run.ts";
import { getProofAppearance, MERGE_STATUSES, PRIORITIES, REVIEW_STATUSES } from "../appearance/task.ts";
import "./badges.css";

export function Priority({ value }: { value: number }): VNode {
  return (
    <span class="priority" data-tone={["bad", "warning"][value] ?? "muted"} title={PRIORITIES[value]}>P{value}</span>
  );
}

export function ProofBadge({ proof: { level, verification, commands } }: { proof: EvidenceSummary }): VNode {
  const title = [verification?.reason, ...commands].filter(Boolean).join("\n");
  return <StatusBadge appearance={getProofAppearance(level, verification?.status)} title={title} />;
}

/** Where the work of a done task is. */
export function MergeBadge({ task: { merge_status, branch } }: { task: TaskSummary }): VNode | null {
  const title = branch && merge_status !== "merged" ? `On ${branch}` : undefined;
  return merge_status && <StatusBadge appearance={MERGE_STATUSES[merge_status]} title={title} />;
}

/** The review status and the merge status. */
export function WorkBadges({ task }: { task: TaskSummary }): VNode {
  return (
    <>
      {task.review && <StatusBadge appearance={REVIEW_STATUSES[task.review]} />}
      <MergeBadge task={task} />
    </>
  );
}

/** The task's evidence level if it has one, otherwise a stale badge, the lease holder or the assignee. */
export function TaskIndicator({ task: { evidence, holder, stale, assignee } }: { task: TaskSummary }): VNode | null {
  if (evidence) return <ProofBadge proof={evidence} />;
  if (stale) return <StatusBadge appearance={RUN_STATUSES.stale} title={holder?.actor_name} />;
  if (holder) return <Actor name={holder.actor_name} machine={holder.machine} />;
  return assignee ? <span class="muted truncate" title={`Assigned to ${assignee}`}>For {assignee}</span> : null;
}

/** Why the task is blocked, and which checks fail in its open run. */
export function TaskProblems(
  { task: { state, blocked_reason, open_blockers, failing_checks } }: { task: TaskCard },
): VNode {
  const problems = [
    { tone: "bad", text: failing_checks.length > 0 && `Failing: ${failing_checks.join(", ")}` },
    { tone: "warning", text: state === "blocked" && blocked_reason },
    {
      tone: "muted",
      text: state === "blocked" && open_blockers.length > 0 && `Waits for ${formatTaskNumbers(open_blockers)}`,
    },
  ];
  return (
    <>
      {problems.map(({ tone, text }) =>
        text && <span key={tone} class="task-problem toned truncate" data-tone={tone} title={text}>{text}</span>
      )}
    </>
  );
}
