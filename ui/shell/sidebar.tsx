import { Activity, Keyboard, LayoutGrid, type LucideIcon, Search, SunMoon } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import { useLocation } from "preact-iso/router";
import { isConnected } from "../api/changes.ts";
import { Avatar } from "../components/avatar.tsx";
import { Button } from "../components/button.tsx";
import { formatCount, toSentenceCase } from "../lib/format.ts";
import { buildSectionLink, type Section } from "../lib/links.ts";
import { MODIFIER } from "../lib/use_keys.ts";
import { openPalette } from "./palette.tsx";
import { type Project, useCurrentProject, useProjects } from "../domain/project/projects.ts";
import { SECTIONS } from "./sections.ts";
import { openShortcuts } from "./shortcuts.tsx";
import { switchTheme } from "./theme.ts";
import "./sidebar.css";

export function Sidebar(): VNode {
  const projects = useProjects();
  const currentProject = useCurrentProject();
  const { path } = useLocation();
  const runningCount = projects.reduce((sum, { running_runs }) => sum + running_runs, 0);
  return (
    <nav class="sidebar" aria-label="Main">
      <a class="brand inline" href="/">
        <img src="/logo.svg" alt="" width={20} height={20} />Istok
      </a>
      <button type="button" class="sidebar-item" onClick={openPalette}>
        <Search />
        <span class="grow">Search</span>
        <kbd>{MODIFIER} K</kbd>
      </button>
      <Item href="/" icon={LayoutGrid} isCurrent={path === "/"}>Overview</Item>
      <Item href="/runs" icon={Activity} isCurrent={path === "/runs"} count={runningCount}>All runs</Item>
      <p class="sidebar-heading muted">{projects.length > 0 && "Projects"}</p>
      <div class="sidebar-projects">
        {projects.map((project) => (
          <ProjectItems
            key={project.id}
            project={project}
            isOpen={project === currentProject || projects.length === 1}
          />
        ))}
      </div>
      <div class="sidebar-foot inline">
        <span class="status-dot grow muted" data-tone={isConnected.value ? "good" : "warning"}>
          {isConnected.value ? "Live" : "Offline"}
        </span>
        <Button kind="icon" icon={Keyboard} label="Keyboard shortcuts" shortcut="?" onClick={openShortcuts} />
        <Button kind="icon" icon={SunMoon} label="Switch theme" onClick={switchTheme} />
      </div>
    </nav>
  );
}

function ProjectItems({ project, isOpen }: { project: Project; isOpen: boolean }): VNode {
  const [, firstSegment, , currentSection = "tasks"] = useLocation().path.split("/");
  const { id, name, tasks, running_runs, stale_runs } = project;
  const counts: Partial<Record<Section, number>> = {
    tasks: tasks.in_progress + tasks.ready + tasks.blocked,
    runs: running_runs + stale_runs,
  };
  return (
    <>
      <a class="sidebar-item" href={buildSectionLink(id, "tasks")}>
        <Avatar name={name} square />
        <span class="grow truncate">{name}</span>
        {stale_runs > 0 && <span class="status-dot" data-tone="warning" title={formatCount(stale_runs, "stale run")} />}
      </a>
      {isOpen && (
        <div class="sidebar-sections">
          {SECTIONS.map(({ section, icon }) => (
            <Item
              key={section}
              href={buildSectionLink(id, section)}
              icon={icon}
              count={counts[section]}
              isCurrent={firstSegment === "projects" && currentSection === section}
            >
              {toSentenceCase(section)}
            </Item>
          ))}
        </div>
      )}
    </>
  );
}

interface ItemProps {
  href: string;
  icon: LucideIcon;
  isCurrent: boolean;
  count?: number;
  children: ComponentChildren;
}

function Item({ href, icon: Icon, isCurrent, count, children }: ItemProps): VNode {
  return (
    <a class="sidebar-item" href={href} aria-current={isCurrent && "page"}>
      <Icon />
      <span class="grow">{children}</span>
      {!!count && <small class="muted">{formatCount(count)}</small>}
    </a>
  );
}
