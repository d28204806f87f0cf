import fuzzysort from "fuzzysort";
import { Search } from "lucide-preact";
import type { VNode } from "preact";
import { useLocation } from "preact-iso/router";
import { useLayoutEffect, useState } from "preact/hooks";
import { useQuery } from "../api/use_query.ts";
import { closeDialog, Dialog, openDialog } from "../components/dialog.tsx";
import { buildSectionLink, buildTaskLink } from "../lib/links.ts";
import { TASK_STATES } from "../domain/appearance/task.ts";
import { type Command, useActiveProject, useCommands } from "./commands.ts";
import { useProjects } from "../domain/project/projects.ts";
import { Keys } from "./shortcuts.tsx";
import "./palette.css";

const MAX_COMMANDS = 12;
const INDEX_DELTAS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };

export function openPalette(): void {
  openDialog(<Palette />);
}

function Palette(): VNode {
  const [inputText, setInputText] = useState("");
  const [selectedIndex, setSelectedIndex] = useState(0);
  const [isSubmitPending, setSubmitPending] = useState(false);
  const { options, isLoading } = useOptions(inputText.trim());
  const runCommand = (command: Command): void => {
    closeDialog();
    command.run();
  };
  // Enter is deferred until the task suggestions for inputText have loaded.
  useLayoutEffect(() => {
    if (!isSubmitPending || isLoading) return;
    setSubmitPending(false);
    if (options[selectedIndex]) runCommand(options[selectedIndex]);
  }, [isSubmitPending, isLoading]);
  useLayoutEffect(() => document.getElementById(`option-${selectedIndex}`)?.scrollIntoView({ block: "nearest" }), [
    selectedIndex,
  ]);

  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.isComposing || (event.key !== "Enter" && !INDEX_DELTAS[event.key])) return;
    event.preventDefault();
    if (event.key === "Enter") setSubmitPending(true);
    else setSelectedIndex((selectedIndex + INDEX_DELTAS[event.key] + options.length) % options.length || 0);
  };
  return (
    <Dialog label="Search and commands">
      <input
        class="palette-input"
        role="combobox"
        aria-label="Search and commands"
        aria-expanded="true"
        aria-controls="options"
        aria-activedescendant={options[selectedIndex] && `option-${selectedIndex}`}
        placeholder="Find a task, a page or a command…"
        spellcheck={false}
        value={inputText}
        onInput={(event) => (setInputText(event.currentTarget.value), setSelectedIndex(0))}
        onKeyDown={onKeyDown}
      />
      <div id="options" class="palette-options" role="listbox" aria-label="Results">
        {options.map((option, index) => (
          <div
            key={index}
            id={`option-${index}`}
            class="inline"
            role="option"
            aria-selected={index === selectedIndex}
            onPointerMove={() => setSelectedIndex(index)}
            onClick={() => runCommand(option)}
          >
            <option.icon />
            <span class="truncate">{option.label}</span>
            <span class="muted grow truncate">{option.detail}</span>
            {option.keys && <Keys keys={option.keys} />}
          </div>
        ))}
      </div>
    </Dialog>
  );
}

function useOptions(query: string): { options: Command[]; isLoading: boolean } {
  const { route } = useLocation();
  const [commands, projects, activeProject] = [useCommands(), useProjects(), useActiveProject()];
  const { data, isLoading } = useQuery("task suggestions", query ? { query, near: activeProject?.id } : undefined, {
    live: false,
  });
  if (!query) return { options: commands.filter(({ keys, detail }) => keys || !detail), isLoading };

  const matchingCommands = fuzzysort.go(query, commands, {
    keys: ["label", "detail"],
    threshold: 0.5,
    limit: MAX_COMMANDS,
  })
    .map(({ obj }) => obj).sort((a, b) => Number(!a.keys) - Number(!b.keys));
  const tasks = (data?.tasks ?? []).map(({ project_id, number, title, state }) => ({
    label: `#${number} ${title}`,
    detail: projects.find(({ id }) => id === project_id)?.name,
    icon: TASK_STATES[state].icon,
    run: () => route(buildTaskLink(project_id, number)),
  }));
  const searches = (activeProject ? ["tasks", "code", "context", "knowledge"] as const : []).map((section) => ({
    label: `Search ${section} for “${query}”`,
    detail: activeProject!.name,
    icon: Search,
    run: () => route(buildSectionLink(activeProject!.id, section, { q: query })),
  }));
  return { options: [...matchingCommands, ...tasks, ...searches], isLoading };
}
