import { Workflow } from "lucide-preact";
import type { VNode } from "preact";
import type { DependencyGraph } from "../../../src/domain/overview/dependency_graph.ts";
import { useQuery } from "../../api/use_query.ts";
import { StatusIcon } from "../../components/badge.tsx";
import { Diagram, useLayoutModule } from "../../components/diagram/diagram.tsx";
import { Empty, Loaded } from "../../components/states.tsx";
import { getTaskAppearance } from "../../domain/appearance/task.ts";
import { Priority, TaskIndicator } from "../../domain/task/badges.tsx";
import { buildTaskLink } from "../../lib/links.ts";
import { useParameters } from "../../lib/use_parameters.ts";

const NO_DEPENDENCIES_HINT = "Add a blocker on a task's page, or with `istok task dependency add`.";

export function TaskGraph({ project }: { project: string }): VNode {
  useLayoutModule();
  const focus = useParameters().parameters.task;
  return (
    <Loaded query={useQuery("task graph", { project, task_id: focus })}>
      {(graph) =>
        graph.links.length === 0
          ? (
            <Empty
              icon={Workflow}
              title={focus ? `#${focus} is linked to no other task` : "No open task waits for another"}
              hint={NO_DEPENDENCIES_HINT}
            />
          )
          : <DependencyDiagram project={project} graph={graph} focus={Number(focus)} />}
    </Loaded>
  );
}

function DependencyDiagram(
  { project, graph, focus }: { project: string; graph: DependencyGraph; focus: number },
): VNode {
  const closedIds = new Set(
    graph.tasks.filter(({ state }) => state === "done" || state === "cancelled").map(({ id }) => id),
  );
  return (
    <Diagram
      key={focus || 0}
      label="Dependencies"
      caption={graph.truncated
        ? "This is part of a larger graph. A task's page leads to the part around it."
        : "An arrow leads to the task that waits. Dashed ones no longer hold anything up."}
      edges={graph.links.map(({ blocker_id, task_id }) => ({
        from: blocker_id,
        to: task_id,
        isDashed: closedIds.has(blocker_id),
      }))}
      nodes={graph.tasks.map((task) => ({
        id: task.id,
        href: buildTaskLink(project, task.number),
        isFocus: task.number === focus,
        content: (
          <>
            <span class="inline">
              <StatusIcon appearance={getTaskAppearance(task)} />
              <span class="muted">#{task.number}</span>
              <Priority value={task.priority} />
              <span class="grow" />
              <TaskIndicator task={task} />
            </span>
            <span class="truncate" title={task.title}>{task.title}</span>
          </>
        ),
      }))}
    />
  );
}
