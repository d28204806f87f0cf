import {
  ArrowRightLeft,
  CirclePlus,
  FileDiff,
  Flag,
  FolderInput,
  GitPullRequestClosed,
  Import,
  Link2,
  MessageSquare,
  Pencil,
  Play,
  RotateCcw,
  Unlink,
} from "lucide-preact";
import type { EventKind, TaskEvent } from "../../../src/domain/task/events.ts";
import type { Appearance } from "../../components/appearance.ts";
import { RESULTS, RUN_STATUSES } from "../appearance/run.ts";
import { MERGE_STATUSES, PROOF_LEVELS, REVIEW_STATUSES, TASK_STATES } from "../appearance/task.ts";

const createMutedAppearance = (label: string, icon: Appearance["icon"]): Appearance => ({ label, icon, tone: "muted" });

const EVENT_APPEARANCES: Record<EventKind, (data: TaskEvent["data"]) => Appearance> = {
  created: () => createMutedAppearance("created the task", CirclePlus),
  updated: ({ changes }) =>
    createMutedAppearance(`changed the ${Object.keys(changes ?? { task: 0 }).join(", ").replaceAll("_", " ")}`, Pencil),
  imported: () => createMutedAppearance("imported the task", Import),
  conflict: () => ({ label: "imported an edit that conflicts", icon: Import, tone: "warning" }),
  comment: () => createMutedAppearance("commented", MessageSquare),
  progress: () => createMutedAppearance("reported progress", Flag),
  handoff: () => createMutedAppearance("left a handoff note", ArrowRightLeft),
  blocked: () => ({ ...TASK_STATES.blocked, label: "blocked the task" }),
  unblocked: () => createMutedAppearance("unblocked the task", TASK_STATES.ready.icon),
  dependency_added: ({ blocker }) => createMutedAppearance(`made it wait for #${blocker}`, Link2),
  dependency_removed: ({ blocker }) => createMutedAppearance(`removed the blocker #${blocker}`, Unlink),
  cancelled: () => ({ ...TASK_STATES.cancelled, label: "cancelled the task" }),
  reopened: () => createMutedAppearance("reopened the task", RotateCcw),
  deleted: () => ({ ...TASK_STATES.deleted, label: "deleted the task" }),
  restored: () => createMutedAppearance("restored the task", RotateCcw),
  completed: ({ status }) =>
    status === "unvalidated"
      ? { ...PROOF_LEVELS.unvalidated, label: "finished without proof" }
      : { ...TASK_STATES.done, label: "finished the task" },
  claimed: () => ({ label: "started a run", icon: Play, tone: "accent" }),
  resumed: () => createMutedAppearance("resumed the run", Play),
  recovered: () => createMutedAppearance("recovered the run", Play),
  moved: ({ checkout }) => createMutedAppearance(`moved the run to ${checkout}`, FolderInput),
  validated: ({ status, source }) => ({
    ...RESULTS[status as keyof typeof RESULTS],
    label: `${source === "executed" ? "ran" : "reported"} a check that ${status === "void" ? "was void" : status}`,
  }),
  dismissed: () => ({ ...RESULTS.dismissed, label: "dismissed a failure" }),
  approved: () => ({ ...REVIEW_STATUSES.approved, label: "approved the changes" }),
  changes_requested: () => ({ ...REVIEW_STATUSES.changes_requested, label: "requested changes" }),
  merged: ({ branch }) => ({ ...MERGE_STATUSES.merged, label: `merged the task into ${branch}` }),
  merge_failed: ({ branch }) => ({
    label: `could not merge the task into ${branch}`,
    icon: GitPullRequestClosed,
    tone: "bad",
  }),
  overlap: ({ task }) => createMutedAppearance(`changed files that #${task} also changes`, FileDiff),
  run_ended: ({ status }) => ({
    ...RUN_STATUSES[status as keyof typeof RUN_STATUSES],
    // The event does not say whether the success was proven; the `completed` event does.
    ...status === "succeeded" && { icon: Flag, tone: "muted" as const },
    label: `ended a run as ${status}`,
  }),
};

/** The label is displayed after the actor's name. An unknown kind, written by a newer Istok, is its own label. */
export function describeEvent({ kind, data }: TaskEvent): Appearance {
  return { ...createMutedAppearance(kind, Flag), ...EVENT_APPEARANCES[kind]?.(data) };
}
