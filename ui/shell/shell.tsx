import { Menu } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import { useLocation } from "preact-iso/router";
import { useErrorBoundary, useLayoutEffect, useState } from "preact/hooks";
import { isConnected } from "../api/changes.ts";
import { useQuery } from "../api/use_query.ts";
import { Button } from "../components/button.tsx";
import { closeDialog, DialogHost } from "../components/dialog.tsx";
import { Hint } from "../components/hint.tsx";
import { ErrorNotice } from "../components/notice.tsx";
import { Loaded } from "../components/states.tsx";
import { ToastHost } from "../components/toast.tsx";
import { ProjectsContext } from "../domain/project/projects.ts";
import { useKeys } from "../lib/use_keys.ts";
import { useCommands } from "./commands.ts";
import { openPalette } from "./palette.tsx";
import { openShortcuts } from "./shortcuts.tsx";
import { Sidebar } from "./sidebar.tsx";
import "./shell.css";

export function Shell({ children }: { children: ComponentChildren }): VNode {
  const projects = useQuery("project list", {});
  const { path } = useLocation();
  const [isMenuOpen, setMenuOpen] = useState(false);
  useLayoutEffect(() => {
    setMenuOpen(false);
    closeDialog();
  }, [path]);
  return (
    <ProjectsContext.Provider value={projects.data?.projects ?? []}>
      <div class="shell" data-menu-open={isMenuOpen}>
        <Sidebar />
        <main onClick={({ target, currentTarget }) => target === currentTarget && setMenuOpen(false)}>
          <div class="menu-button">
            <Button kind="icon" icon={Menu} label="Menu" onClick={() => setMenuOpen(true)} />
          </div>
          <Loaded query={projects.data ? { ...projects, error: undefined } : projects}>
            {() => <PageErrorBoundary key={path}>{children}</PageErrorBoundary>}
          </Loaded>
          {!isConnected.value && (
            <p class="offline" role="status">
              <Hint text="The Istok server is not responding. Start it with `istok ui`, and this page will reconnect." />
            </p>
          )}
        </main>
      </div>
      <Keyboard />
      <DialogHost />
      <ToastHost />
    </ProjectsContext.Provider>
  );
}

/** Keeps a page that fails to render from breaking the rest of the app. */
function PageErrorBoundary({ children }: { children: ComponentChildren }): ComponentChildren {
  const [error] = useErrorBoundary(console.error);
  return error
    ? (
      <div class="padded">
        <ErrorNotice error={error} />
      </div>
    )
    : children;
}

/** Binds the global keyboard shortcuts. */
function Keyboard(): null {
  useKeys({
    ...Object.fromEntries(useCommands().filter(({ keys }) => keys).map(({ keys, run }) => [keys, run])),
    "$mod+k": openPalette,
    "[Shift]+?": openShortcuts,
    "[Shift]+/": focusSearch,
    "j": () => moveFocus(1),
    "k": () => moveFocus(-1),
  });
  return null;
}

function focusSearch(): void {
  const searchInput = document.querySelector<HTMLInputElement>("input[type=search]");
  if (searchInput) searchInput.select();
  else openPalette();
}

function moveFocus(step: number): void {
  const rows = [...document.querySelectorAll<HTMLElement>("[data-row]")];
  const index = rows.indexOf(document.activeElement as HTMLElement);
  rows[index < 0 ? 0 : index + step]?.focus();
}
