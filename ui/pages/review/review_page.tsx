import type { VNode } from "preact";
import { useQuery } from "../../api/use_query.ts";
import { Page } from "../../components/page.tsx";
import { Loaded, Loading } from "../../components/states.tsx";
import { createLazyModuleHook } from "../../components/use_module.ts";
import { buildBreadcrumbs, type Project } from "../../domain/project/projects.ts";
import { TaskIndicator, WorkBadges } from "../../domain/task/badges.tsx";
import { buildTaskLink } from "../../lib/links.ts";
import "./review.css";

const useReviewView = createLazyModuleHook(() => import("./review_view.tsx"));

/** Starts the queries while the code that displays a diff is loading. */
export function ReviewPage({ project, id }: { project: Project; id: string }): VNode {
  const view = useReviewView();
  const query = useQuery("task review", { project: project.id, task_id: id }, { checkout: { project: project.id } });
  const { task, run } = query.data ?? {};
  const isLive = run?.status === "running";
  // The arguments differ once the run has ended, which fetches its stored diff.
  const input = run && !run.machine ? { run_id: run.id, project: isLive ? project.id : undefined } : undefined;
  const patches = useQuery("run patches", input, { live: false, checkout: isLive ? input : undefined });
  const taskBreadcrumb = { label: `#${task?.number ?? id}`, href: buildTaskLink(project.id, id) };
  return (
    <Page
      title={task?.title ?? "Review"}
      breadcrumbs={[...buildBreadcrumbs(project, "reviews"), taskBreadcrumb]}
      actions={task && (
        <span class="inline wide-only">
          <WorkBadges task={task} />
          <TaskIndicator task={task} />
        </span>
      )}
    >
      <Loaded query={query}>
        {(review) => view ? <view.ReviewView key={review.task.id} review={review} patches={patches} /> : <Loading />}
      </Loaded>
    </Page>
  );
}
