import { Play } from "lucide-preact";
import type { VNode } from "preact";
import { useQuery } from "../../api/use_query.ts";
import { FilterChip, Tabs } from "../../components/filters.tsx";
import { Page } from "../../components/page.tsx";
import { ShowMore } from "../../components/row.tsx";
import { Empty, Loaded } from "../../components/states.tsx";
import { RUN_STATUSES } from "../../domain/appearance/run.ts";
import { buildBreadcrumbs, type Project, useProjects } from "../../domain/project/projects.ts";
import { RunRow } from "../../domain/run/run_row.tsx";
import { formatCount } from "../../lib/format.ts";
import { usePageLimit, useParameters } from "../../lib/use_parameters.ts";

const PAGE_SIZE = 50;
const NO_RUNS_HINT =
  "A run is one attempt at a task. It opens when an agent starts one, or when you run `istok task start`.";

/** Lists the runs of project, or of all projects if project is undefined. */
export function RunsPage({ project }: { project?: Project }): VNode {
  const { parameters } = useParameters();
  const status = parameters.status as keyof typeof RUN_STATUSES | undefined;
  const taskNumber = project && parameters.task;
  const { limit, showMore } = usePageLimit(PAGE_SIZE);
  const query = useQuery("run list", {
    project: project?.id,
    all: !project,
    task_id: taskNumber,
    status: status && [status === "running" ? "active" : status],
    limit,
  });
  const projects = useProjects().filter(({ id }) => !project || id === project.id);
  const staleCount = projects.reduce((sum, { stale_runs }) => sum + stale_runs, 0);
  const choices = Object.entries(RUN_STATUSES).map(([value, { label }]) => ({
    value,
    label,
    count: value === "stale" && !taskNumber ? staleCount : 0,
  }));
  return (
    <Page
      title={project ? "Runs" : "All runs"}
      breadcrumbs={project && buildBreadcrumbs(project)}
      actions={query.data && <span class="muted">{formatCount(query.data.total, "run")}</span>}
      toolbar={
        <>
          <Tabs label="Status" parameter="status" choices={[{ value: "", label: "All" }, ...choices]} />
          {taskNumber && <FilterChip label={`Only #${taskNumber}`} parameter="task" />}
        </>
      }
    >
      <Loaded query={query}>
        {({ runs, total }) =>
          total === 0
            ? <Empty icon={Play} title={status ? `No ${status} runs` : "No runs yet"} hint={NO_RUNS_HINT} />
            : (
              <>
                {runs.map((run) => <RunRow key={run.id} run={run} identifyBy={project ? "task" : "project"} />)}
                <ShowMore displayedCount={runs.length} total={total} onClick={showMore} />
              </>
            )}
      </Loaded>
    </Page>
  );
}
