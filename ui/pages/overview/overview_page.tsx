import { FolderGit2 } from "lucide-preact";
import type { VNode } from "preact";
import { Page, PageLayout } from "../../components/page.tsx";
import { Section } from "../../components/section.tsx";
import { Empty } from "../../components/states.tsx";
import { useProjects } from "../../domain/project/projects.ts";
import { RecentActivity } from "./activity.tsx";
import { AttentionItems } from "./attention_items.tsx";
import { ProjectCard } from "./project_card.tsx";
import "./overview.css";

const NO_PROJECTS_HINT =
  "Run `istok init` in a repository, then `istok setup` to connect your agent. It will show up here at once.";

export function OverviewPage(): VNode {
  const projects = useProjects();
  return (
    <Page title="Overview">
      {projects.length === 0
        ? <Empty icon={FolderGit2} title="No projects yet" hint={NO_PROJECTS_HINT} />
        : (
          <div class="overview">
            <PageLayout aside={<RecentActivity />}>
              <AttentionItems />
              <Section title="Projects" count={projects.length}>
                <div class="project-cards">
                  {projects.map((project) => <ProjectCard key={project.id} project={project} />)}
                </div>
              </Section>
            </PageLayout>
          </div>
        )}
    </Page>
  );
}
