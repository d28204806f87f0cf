import { Check, FolderOpen as DirectoryIcon } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { StatusIcon } from "../../components/badge.tsx";
import { SearchBox } from "../../components/filters.tsx";
import { FILE_CHANGES } from "../../domain/appearance/run.ts";
import type { FileModel } from "./diff/file_model.ts";
import type { ReviewState } from "./review_state.ts";

const MIN_FILTERED_FILE_COUNT = 8;

export function FileTree({ state }: { state: ReviewState }): VNode {
  const [filter, setFilter] = useState("");
  const allFiles = state.files.value;
  const files = allFiles.filter(({ patch }) => patch.path.toLowerCase().includes(filter.trim().toLowerCase()));
  const selectFirstFile = (): void => void (files[0] && (state.cursor.value = { path: files[0].patch.path }));
  return (
    <nav class="file-tree stack" aria-label="Changed files">
      {(allFiles.length >= MIN_FILTERED_FILE_COUNT || filter) && (
        <SearchBox label="Find a file" value={filter} onInput={setFilter} onEnter={selectFirstFile} />
      )}
      <div>{renderDirectory(state, files, 0)}</div>
    </nav>
  );
}

/** `files` share the first `prefixLength` characters of their paths. A chain of single directories is one node. */
function renderDirectory(state: ReviewState, files: FileModel[], prefixLength: number): VNode[] {
  const groups = Map.groupBy(files, ({ patch }) => /^[^/]*\/?/.exec(patch.path.slice(prefixLength))![0]);
  return Array.from(groups, ([name, group]) => {
    const { path, change } = group[0].patch;
    if (!name.endsWith("/")) {
      return (
        <button
          key={name}
          type="button"
          class="inline"
          title={path}
          aria-current={state.cursor.value?.path === path}
          onClick={() => state.cursor.value = { path }}
        >
          <StatusIcon
            appearance={state.isViewed(group[0])
              ? { label: "Viewed", icon: Check, tone: "accent" }
              : FILE_CHANGES[change]}
          />
          <span class="truncate">{name}</span>
        </button>
      );
    }
    const prefix = Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index + 1))
      .findLast((candidate) => group.every(({ patch }) => patch.path.startsWith(candidate)))!;
    return (
      <details key={name} open>
        <summary class="inline muted">
          <DirectoryIcon />
          <span class="truncate">{prefix.slice(prefixLength, -1)}</span>
        </summary>
        <div>{renderDirectory(state, group, prefix.length)}</div>
      </details>
    );
  });
}
