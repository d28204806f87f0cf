import { Compass } from "lucide-preact";
import type { ComponentType, VNode } from "preact";
import { Route, Router } from "preact-iso/router";
import { Page } from "./components/page.tsx";
import { Empty } from "./components/states.tsx";
import { CodePage } from "./pages/code/code_page.tsx";
import { ContextPage } from "./pages/context/context_page.tsx";
import { RecordPage } from "./pages/context/record_page.tsx";
import { ItemPage } from "./pages/knowledge/item_page.tsx";
import { KnowledgePage } from "./pages/knowledge/knowledge_page.tsx";
import { OverviewPage } from "./pages/overview/overview_page.tsx";
import { ReviewPage } from "./pages/review/review_page.tsx";
import { ReviewsPage } from "./pages/reviews/reviews_page.tsx";
import { RunPage } from "./pages/run/run_page.tsx";
import { RunsPage } from "./pages/runs/runs_page.tsx";
import { SyncPage } from "./pages/sync/sync_page.tsx";
import { TaskPage } from "./pages/task/task_page.tsx";
import { TasksPage } from "./pages/tasks/tasks_page.tsx";
import { type Project, useCurrentProject } from "./domain/project/projects.ts";

const PROJECT_PAGES: Record<string, ComponentType<{ project: Project; id: string }>> = {
  "": TasksPage,
  "tasks": TasksPage,
  "tasks/:id": TaskPage,
  "runs": RunsPage,
  "runs/:id": RunPage,
  "reviews": ReviewsPage,
  "reviews/:id": ReviewPage,
  "context": ContextPage,
  "context/:id": RecordPage,
  "knowledge": KnowledgePage,
  "knowledge/:id": ItemPage,
  "code": CodePage,
  "sync": SyncPage,
};

export function Routes(): VNode {
  const project = useCurrentProject();
  return (
    <Router>
      {[
        <Route key="overview" path="/" component={OverviewPage} />,
        <Route key="runs" path="/runs" component={RunsPage} />,
        ...Object.entries(project ? PROJECT_PAGES : {}).map(([path, component]) => (
          <Route key={path} path={`/projects/:name/${path}`} component={component} project={project!} />
        )),
        <Route key="other" default component={NotFound} />,
      ]}
    </Router>
  );
}

function NotFound(): VNode {
  return (
    <Page title="Not found">
      <Empty icon={Compass} title="There is no page at this URL" hint="Its project may have been deleted.">
        <a class="button" href="/">Go to the overview</a>
      </Empty>
    </Page>
  );
}
