import type { VNode } from "preact";
import type { ApiResult } from "../../api/client.ts";
import { StatusIcon } from "../../components/badge.tsx";
import { formatCount } from "../../lib/format.ts";
import { TASK_STATES } from "../../domain/appearance/task.ts";

/** The first page of the tasks in one state. */
export type Group = ApiResult<"task board">["groups"][number];

export interface GroupsProps {
  groups: Group[];
  onMore(): void;
}

export function GroupHeading({ group: { state, total } }: { group: Group }): VNode {
  return (
    <div class="group-heading inline">
      <StatusIcon appearance={TASK_STATES[state]} />
      <h2>{TASK_STATES[state].label}</h2>
      <span class="muted">{formatCount(total)}</span>
    </div>
  );
}
