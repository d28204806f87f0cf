import { useComputed } from "@preact/signals";
import { ChevronDown, ChevronRight } from "lucide-preact";
import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { TaskEvent } from "../../../src/domain/task/events.ts";
import type { ReviewPatch } from "../../../src/services/review/patches.ts";
import type { DiffLine } from "../../../src/text/hunks.ts";
import { Badge } from "../../components/badge.tsx";
import { Hint } from "../../components/hint.tsx";
import { CommentCard } from "../../domain/task/line_comment.tsx";
import { FILE_CHANGES } from "../../domain/appearance/run.ts";
import { formatCount } from "../../lib/format.ts";
import { findAnchorLine } from "./comments.ts";
import { DraftCommentCard } from "./draft_comment.tsx";
import type { ReviewState } from "./review_state.ts";
import { DiffRows } from "./diff_rows.tsx";
import type { DiffLayout, FileModel } from "./diff/file_model.ts";

const FILE_MODES: Record<string, string> = { 100644: "regular file", 100755: "executable", 120000: "symbolic link" };

interface FileDiffProps {
  state: ReviewState;
  file: FileModel;
  layout: DiffLayout;
  taskNumber: number;
  /** The latest request for changes, whose line comments are displayed in their files. */
  feedback?: TaskEvent;
  isEager: boolean;
}

export function FileDiff({ state, file, layout, taskNumber, feedback, isEager }: FileDiffProps): VNode {
  const { path, old_path, change, added, deleted } = file.patch;
  const element = useRef<HTMLElement>(null);
  // These computed signals keep a change in one file from rendering the others.
  const cursor = useComputed(() => state.cursor.value?.path === path ? state.cursor.value : undefined).value;
  const hasComments = useComputed(() => state.comments.value.some((comment) => comment.path === path)).value;
  const [isViewed, isCollapsed] = [state.isViewed(file), state.isCollapsed(file)];
  useLayoutEffect(() => {
    if (!cursor) return;
    const line = element.current!.querySelector<HTMLElement>("[data-cursor]");
    (line ?? element.current!).scrollIntoView({ block: line ? "nearest" : "start" });
    if (!state.editedCommentId.peek()) (line ?? element.current!).focus({ preventScroll: true });
  }, [cursor]);

  // A comment whose lines are not displayed goes above the diff, and quotes them.
  const annotations = new Map<DiffLine | undefined, VNode[]>();
  const addAnnotation = (line: DiffLine | undefined, node: VNode): void =>
    void annotations.set(line, [...annotations.get(line) ?? [], node]);
  for (const [index, comment] of (feedback?.data.comments ?? []).entries()) {
    if (comment.path !== path && comment.path !== old_path) continue;
    const line = findAnchorLine(file, comment);
    addAnnotation(line, <CommentCard key={index} comment={comment} author={feedback!.actor_name} hasQuote={!line} />);
  }
  for (const comment of hasComments ? state.comments.value.filter((comment) => comment.path === path) : []) {
    const line = findAnchorLine(file, comment);
    addAnnotation(line, <DraftCommentCard key={comment.id} state={state} comment={comment} hasQuote={!line} />);
  }
  const note = describeOmission(file, taskNumber);
  const modeChange = describeModeChange(file.patch);
  return (
    <article ref={element} class="file-diff card" aria-label={path} tabIndex={-1} data-current={!!cursor || undefined}>
      <header class="inline">
        <button
          type="button"
          class="inline grow"
          aria-expanded={!isCollapsed}
          onClick={() =>
            state.setCollapsed(file, !isCollapsed)}
        >
          {isCollapsed ? <ChevronRight /> : <ChevronDown />}
          <code class="truncate" title={path}>{old_path ? `${old_path} → ${path}` : path}</code>
        </button>
        {change !== "modified" && <Badge tone={FILE_CHANGES[change].tone}>{FILE_CHANGES[change].label}</Badge>}
        {modeChange && <Badge tone="warning">{modeChange}</Badge>}
        {file.patch.truncated && <Badge tone="warning">Truncated</Badge>}
        <LineCounts added={added} deleted={deleted} />
        <label class="cell">
          <input
            type="checkbox"
            checked={isViewed}
            onChange={() =>
              state.toggleViewed(file)}
          />Viewed
        </label>
      </header>
      {!isCollapsed && (
        <>
          {annotations.get(undefined)}
          <DiffRows
            state={state}
            file={file}
            layout={change === "added" || change === "deleted" ? "unified" : layout}
            cursor={cursor}
            annotations={annotations as Map<DiffLine, VNode[]>}
            isEager={isEager}
          />
          {note && (
            <p class="padded muted">
              <Hint text={note} />
            </p>
          )}
        </>
      )}
    </article>
  );
}

export function LineCounts({ added, deleted }: { added: number; deleted: number }): VNode {
  return (
    <span class="cell">
      {added > 0 && <span class="toned" data-tone="good">+{formatCount(added)}</span>}
      {deleted > 0 && <span class="toned" data-tone="bad">−{formatCount(deleted)}</span>}
    </span>
  );
}

/** Explains why some or all of the file's changes are not displayed as lines. */
function describeOmission({ patch: file, lines }: FileModel, taskNumber: number): string | undefined {
  if (file.truncated) {
    const remainingCount = file.added + file.deleted - lines.filter(({ kind }) => kind !== "context").length;
    return `Not displayed: ${
      formatCount(remainingCount, "changed line")
    }. \`istok task diff ${taskNumber}\` prints all.`;
  }
  if (!file.has_content) return "The content is too large, or was not kept.";
  if (file.binary) return "Binary file, or text that is not UTF-8.";
  if (lines.length > 0) return undefined;
  return file.change === "added" || file.change === "deleted" ? "The file is empty." : "The content is unchanged.";
}

function describeModeChange({ new_mode, change }: ReviewPatch): string | undefined {
  if (!new_mode || (change === "added" && new_mode === "100644")) return undefined;
  return `Mode: ${FILE_MODES[new_mode] ?? new_mode}`;
}
