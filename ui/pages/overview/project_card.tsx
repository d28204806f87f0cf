import type { VNode } from "preact";
import { Avatar } from "../../components/avatar.tsx";
import { StatusBadge } from "../../components/badge.tsx";
import { DirectoryPath } from "../../components/directory_path.tsx";
import { Bar } from "../../components/meter.tsx";
import { Time } from "../../components/time.tsx";
import { formatCount } from "../../lib/format.ts";
import { buildSectionLink } from "../../lib/links.ts";
import type { Project } from "../../domain/project/projects.ts";
import { RUN_STATUSES } from "../../domain/appearance/run.ts";
import { TASK_STATES } from "../../domain/appearance/task.ts";

const COUNTED_STATES = ["ready", "in_progress", "blocked", "done"] as const;
const BAR_STATES = ["done", "in_progress", "blocked"] as const;

export function ProjectCard({ project }: { project: Project }): VNode {
  const { id, name, root, tasks, running_runs, stale_runs, last_activity_at } = project;
  return (
    <a class="card stack project-card" href={buildSectionLink(id, "tasks")} data-row>
      <div class="inline">
        <Avatar name={name} square />
        <div class="grow">
          <h3 class="truncate">{name}</h3>
          <p class="muted truncate">{root ? <DirectoryPath path={root} /> : "No directory on this machine"}</p>
        </div>
      </div>
      <Bar
        parts={BAR_STATES.map((state) => ({ tone: TASK_STATES[state].tone, value: tasks[state] }))}
        total={tasks.total - tasks.cancelled}
      />
      <div class="counts">
        {COUNTED_STATES.map((state) => (
          <p key={state}>
            <b>{formatCount(tasks[state])}</b> <span class="muted">{TASK_STATES[state].label}</span>
          </p>
        ))}
      </div>
      <div class="inline">
        {running_runs > 0 && (
          <StatusBadge appearance={{ ...RUN_STATUSES.running, label: `${formatCount(running_runs)} running` }} />
        )}
        {stale_runs > 0 && (
          <StatusBadge appearance={{ ...RUN_STATUSES.stale, label: `${formatCount(stale_runs)} stale` }} />
        )}
        <span class="grow muted">{running_runs + stale_runs === 0 && "No open runs"}</span>
        <Time at={last_activity_at} />
      </div>
    </a>
  );
}
