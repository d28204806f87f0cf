import type { VNode } from "preact";
import { Labels, StatusIcon } from "../../components/badge.tsx";
import { Cell, Row, ShowMore } from "../../components/row.tsx";
import { Time } from "../../components/time.tsx";
import { getTaskAppearance, TASK_STATES } from "../../domain/appearance/task.ts";
import { Priority, TaskIndicator, TaskProblems, WorkBadges } from "../../domain/task/badges.tsx";
import { buildTaskLink } from "../../lib/links.ts";
import { GroupHeading, type GroupsProps } from "./groups.tsx";
import "./task_list.css";

export function TaskList({ groups, onMore }: GroupsProps): VNode {
  return (
    <div class="task-list">
      {groups.filter(({ total }) => total > 0).map((group) => (
        <section key={group.state} aria-label={TASK_STATES[group.state].label}>
          <GroupHeading group={group} />
          {group.tasks.map((task) => (
            <Row key={task.id} href={buildTaskLink(task.project_id, task.number)}>
              <Priority value={task.priority} />
              <span class="task-number muted">#{task.number}</span>
              <StatusIcon appearance={getTaskAppearance(task)} />
              <span class="grow truncate">{task.title}</span>
              <TaskProblems task={task} />
              <span class="row-labels wide-only">
                <Labels names={task.labels} maxCount={3} />
              </span>
              <Cell width={task.review || task.merge_status ? undefined : 132} alignEnd wideOnly>
                <WorkBadges task={task} />
                <TaskIndicator task={task} />
              </Cell>
              <Cell width={60} alignEnd>
                <Time at={task.updated_at} />
              </Cell>
            </Row>
          ))}
          <ShowMore displayedCount={group.tasks.length} total={group.total} onClick={onMore} />
        </section>
      ))}
    </div>
  );
}
