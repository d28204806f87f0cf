import { Columns3, List, ListTodo, Plus, SearchX, Workflow } from "lucide-preact";
import type { VNode } from "preact";
import type { TaskState } from "../../../src/domain/task/tasks.ts";
import { useQuery } from "../../api/use_query.ts";
import { Button } from "../../components/button.tsx";
import { FilterChip, SearchFilter, SelectFilter, Tabs } from "../../components/filters.tsx";
import { Page } from "../../components/page.tsx";
import { Empty, Loaded } from "../../components/states.tsx";
import { TASK_STATES } from "../../domain/appearance/task.ts";
import { buildBreadcrumbs, type Project } from "../../domain/project/projects.ts";
import { createTask } from "../../domain/task/task_editor.tsx";
import { useDebouncedValue } from "../../lib/use_debounced_value.ts";
import { usePageLimit, useParameters } from "../../lib/use_parameters.ts";
import { Board } from "./board.tsx";
import { TaskGraph } from "./task_graph.tsx";
import { TaskList } from "./task_list.tsx";

const GROUP_PAGE_SIZE = 25;
const VIEWS = [
  { value: "", label: "List", icon: List },
  { value: "board", label: "Board", icon: Columns3 },
  { value: "graph", label: "Graph", icon: Workflow },
];
const STATES = Object.entries(TASK_STATES).map(([value, { label }]) => ({ value, label }));

export function TasksPage({ project }: { project: Project }): VNode {
  const { view, task: focus } = useParameters().parameters;
  const isGraph = view === "graph";
  return (
    <Page
      title="Tasks"
      breadcrumbs={buildBreadcrumbs(project)}
      actions={<Button kind="primary" icon={Plus} label="New task" shortcut="C" onClick={() => createTask(project)} />}
      toolbar={
        <>
          <Tabs label="View" parameter="view" choices={VIEWS} clears={["task"]} />
          {isGraph && focus && <FilterChip label={`Only around #${focus}`} parameter="task" />}
          {!isGraph && <Filters project={project} />}
        </>
      }
    >
      {isGraph ? <TaskGraph project={project.id} /> : <Groups project={project} />}
    </Page>
  );
}

function Filters({ project }: { project: Project }): VNode {
  const labels = useQuery("task labels", { project: project.id }).data?.labels ?? [];
  return (
    <>
      <span class="grow" />
      <SelectFilter label="State" parameter="state" choices={[{ value: "", label: "Any state" }, ...STATES]} />
      <SelectFilter
        label="Label"
        parameter="label"
        choices={[{ value: "", label: "Any label" }, ...labels.map((label) => ({ value: label, label }))]}
      />
      <SearchFilter label="Search tasks" />
    </>
  );
}

function Groups({ project }: { project: Project }): VNode {
  const { view, state, label, q } = useParameters().parameters;
  const { limit, showMore } = usePageLimit(GROUP_PAGE_SIZE);
  const query = useQuery("task board", {
    project: project.id,
    query: useDebouncedValue(q),
    state: state ? [state as TaskState] : undefined,
    label: label ? [label] : undefined,
    limit,
  });
  const View = view === "board" ? Board : TaskList;
  return (
    <Loaded query={query}>
      {({ groups }) =>
        groups.some(({ total }) => total > 0)
          ? <View groups={groups} onMore={showMore} />
          : state || label || q
          ? <Empty icon={SearchX} title="No task matches" hint="Try other words, or fewer filters." />
          : (
            <Empty
              icon={ListTodo}
              title="No tasks yet"
              hint="Write one here, ask your agent to plan some, or run `istok task create`."
            >
              <Button label="Create the first task" onClick={() => createTask(project)} />
            </Empty>
          )}
    </Loaded>
  );
}
