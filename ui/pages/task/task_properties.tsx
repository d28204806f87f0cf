import { Plus, X } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import type { TaskSummary } from "../../../src/domain/task/tasks.ts";
import type { ApiResult } from "../../api/client.ts";
import { ActionButton } from "../../components/action_button.tsx";
import { Actor } from "../../components/avatar.tsx";
import { Labels, StatusIcon } from "../../components/badge.tsx";
import { Button } from "../../components/button.tsx";
import { PropertyList, Section } from "../../components/section.tsx";
import { Time } from "../../components/time.tsx";
import { showToast } from "../../components/toast.tsx";
import { getTaskAppearance, PRIORITIES } from "../../domain/appearance/task.ts";
import { addBlocker } from "../../domain/task/task_editor.tsx";
import { buildSectionLink, buildTaskLink } from "../../lib/links.ts";

export function TaskProperties({ task, blockers, dependents, children }: ApiResult<"task page">): VNode {
  const project = task.project_id;
  const renderLinkedTask = (linkedTask: TaskSummary, action?: ComponentChildren): VNode => (
    <div key={linkedTask.id} class="inline">
      <StatusIcon appearance={getTaskAppearance(linkedTask)} />
      <a class="link grow truncate" href={buildTaskLink(project, linkedTask.number)} title={linkedTask.title}>
        <span class="muted">#{linkedTask.number}</span> {linkedTask.title}
      </a>
      {action}
    </div>
  );
  return (
    <>
      <PropertyList
        properties={{
          "Priority": PRIORITIES[task.priority],
          "Labels": task.labels.length > 0 && <Labels names={task.labels} />,
          "Assignee": task.assignee && <Actor name={task.assignee} />,
          "Held by": task.holder && <Actor name={task.holder.actor_name} machine={task.holder.machine} />,
          "Branch": task.branch && <code>{task.branch}</code>,
          "Part of": task.parent && <a class="link" href={buildTaskLink(project, task.parent)}>#{task.parent}</a>,
          "Author": <Actor name={task.created_by} />,
          "Created": <Time at={task.created_at} />,
          "Closed": task.closed_at && <Time at={task.closed_at} />,
          "Origin": task.origin,
          "Revision": task.revision,
        }}
      />
      <Section
        title="Waits for"
        action={task.is_editable &&
          (
            <Button
              kind="icon"
              icon={Plus}
              label="Add a blocker"
              onClick={() => addBlocker(task)}
            />
          )}
      >
        {blockers.length === 0 && <p class="muted">No other task</p>}
        {blockers.map((blocker) =>
          renderLinkedTask(
            blocker,
            task.is_editable && (
              <ActionButton
                kind="icon"
                icon={X}
                label={`Stop waiting for #${blocker.number}`}
                operation="task dependency remove"
                input={{ project, task_id: task.id, blocker: blocker.id, expected_revision: task.revision }}
                onSuccess={() => showToast(`It no longer waits for #${blocker.number}`)}
              />
            ),
          )
        )}
      </Section>
      {dependents.length > 0 && (
        <Section title="Holds up">{dependents.map((linkedTask) => renderLinkedTask(linkedTask))}</Section>
      )}
      {children.length > 0 && (
        <Section title="Parts">{children.map((linkedTask) => renderLinkedTask(linkedTask))}</Section>
      )}
      {blockers.length + dependents.length > 0 && (
        <a class="button" href={buildSectionLink(project, "tasks", { view: "graph", task: `${task.number}` })}>
          Show in the graph
        </a>
      )}
    </>
  );
}
