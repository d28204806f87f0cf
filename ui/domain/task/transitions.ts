import { CircleMinus, CirclePlay, CircleSlash, type LucideIcon, RotateCcw } from "lucide-preact";
import type { TaskCard } from "../../../src/domain/overview/task_cards.ts";
import type { AllowedTransition } from "../../../src/domain/task/allowed_transitions.ts";
import { openEditor } from "../../components/editor/editor.tsx";
import { formatTaskNumbers } from "../../lib/format.ts";
import { TASK_STATES } from "../appearance/task.ts";
import { buildTaskOptions } from "./task_editor.tsx";

type Verb = AllowedTransition["verb"];

/** The wording of each transition. The server decides which ones a task allows, and the state that each leads to. */
export const TRANSITIONS: Record<Verb, { label: string; icon: LucideIcon; effect: string }> = {
  block: { label: "Block", icon: CircleMinus, effect: "No agent can claim or finish it until it is unblocked." },
  unblock: { label: "Unblock", icon: CirclePlay, effect: "Its reason for being blocked is removed." },
  cancel: {
    label: "Cancel",
    icon: CircleSlash,
    effect: "Its open run ends, and other tasks stop waiting for it. You can reopen it later.",
  },
  reopen: { label: "Reopen", icon: RotateCcw, effect: "It will need new proof to be done." },
  restore: { label: "Restore", icon: RotateCcw, effect: "It comes back with its history." },
};

export function confirmTransition(task: TaskCard, verb: Verb): void {
  const { label } = TRANSITIONS[verb];
  const isBlock = verb === "block";
  openEditor({
    operation: `task ${verb}`,
    ...buildTaskOptions(task, (version) => ({
      values: { reason: isBlock ? version.blocked_reason : null },
      // A claim does not change the task's revision.
      preconditions: verb === "cancel" ? { if_unclaimed: !version.holder || version.stale } : {},
      description: describeTransition(version, verb),
    })),
    title: `${label} #${task.number} ${task.title}`,
    submitLabel: `${label} task`,
    isDangerous: verb === "cancel",
    fields: [{ name: "reason", label: isBlock ? "Reason" : "Reason (optional)", kind: "text", required: isBlock }],
  });
}

function describeTransition(
  { state, transitions, open_blockers, blocked_reason, holder }: TaskCard,
  verb: Verb,
): string {
  const transition = transitions.find((allowed) => allowed.verb === verb);
  if (!transition) return `It is now ${TASK_STATES[state].label.toLowerCase()}.`;
  const isStillWaiting = verb !== "block" && transition.to === "blocked" && open_blockers.length > 0;
  return [
    verb === "unblock" && `It is blocked because: “${blocked_reason}”.`,
    TRANSITIONS[verb].effect,
    isStillWaiting && `It stays blocked while it waits for ${formatTaskNumbers(open_blockers)}.`,
    verb === "unblock" && !isStillWaiting && "Agents can work on it again.",
    holder && `${holder.actor_name} has a run open on it.`,
  ].filter(Boolean).join(" ");
}
