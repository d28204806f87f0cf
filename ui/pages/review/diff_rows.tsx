import { signal } from "@preact/signals";
import { UnfoldVertical } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { DiffLine } from "../../../src/text/hunks.ts";
import { useHighlighter } from "../../components/code/code_block.tsx";
import { formatCount } from "../../lib/format.ts";
import type { Cursor, ReviewState } from "./review_state.ts";
import { type DiffLayout, type DiffRow, type FileModel, type Gap, getSide, type Side } from "./diff/file_model.ts";
import { computeLineTokens } from "./diff/line_tokens.ts";

const ROWS_PER_BLOCK = 60;
const ROW_HEIGHT_PX = 20;
const SIGNS = { added: "+", deleted: "−", context: "" };
const SIDES: Side[] = ["old", "new"];

/** Set once the user opens the browser's search, which finds only rendered lines. */
const rendersAllBlocks = signal(false);
addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
  if (key === "f" && (ctrlKey || metaKey)) rendersAllBlocks.value = true;
});

interface DiffRowsProps {
  state: ReviewState;
  file: FileModel;
  layout: DiffLayout;
  /** Undefined unless the cursor is in this file. */
  cursor?: Cursor;
  /** What to display under a line, such as its comments. */
  annotations: Map<DiffLine, VNode[]>;
  /** If true, the first block is rendered without waiting for it to approach the viewport. */
  isEager: boolean;
}

export function DiffRows(props: DiffRowsProps): VNode {
  const rows = props.file.getRows(props.layout);
  return (
    <div class="diff" data-layout={props.layout}>
      {Array.from({ length: Math.ceil(rows.length / ROWS_PER_BLOCK) }, (_, index) => (
        <Block
          key={index}
          {...props}
          rows={rows.slice(index * ROWS_PER_BLOCK, (index + 1) * ROWS_PER_BLOCK)}
          isEager={props.isEager && index === 0}
        />
      ))}
    </div>
  );
}

/** Renders `rows` once they are near the viewport or have the cursor. Until then it only reserves their height. */
function Block(props: DiffRowsProps & { rows: DiffRow[] }): VNode {
  const { rows, cursor, isEager } = props;
  const element = useRef<HTMLDivElement>(null);
  const [wasRendered, setRendered] = useState(isEager);
  const isRendered = wasRendered || rendersAllBlocks.value ||
    !!cursor && rows.some((row) => row.kind === "lines" && row.cells.some((line) => hasCursor(line, cursor)));
  useLayoutEffect(() => {
    if (isRendered) return setRendered(true);
    const observer = new IntersectionObserver(
      (entries) => entries.some(({ isIntersecting }) => isIntersecting) && setRendered(true),
      { root: element.current!.closest(".page-body"), rootMargin: "100% 0px" },
    );
    observer.observe(element.current!);
    return () => observer.disconnect();
  }, [isRendered]);
  return (
    <div ref={element} style={{ height: isRendered ? undefined : `${rows.length * ROW_HEIGHT_PX}px` }}>
      {isRendered && <Rows {...props} />}
    </div>
  );
}

function Rows({ state, file, layout, cursor, annotations, rows }: DiffRowsProps & { rows: DiffRow[] }): VNode {
  const highlighter = useHighlighter();
  const renderLine = (line: DiffLine | undefined, column: number): VNode => {
    if (!line) return <div class="diff-line" data-kind="absent" />;
    const side = layout === "split" ? SIDES[column] : getSide(line);
    const isOnCursorSide = layout === "unified" || cursor?.side === side;
    const startComment = ({ shiftKey }: MouseEvent): void => {
      state.selectLine(file, line, shiftKey);
      state.startComment();
    };
    return (
      <div
        class="diff-line"
        data-kind={line.kind}
        data-selected={isOnCursorSide && isSelected(line, cursor) || undefined}
        data-cursor={isOnCursorSide && hasCursor(line, cursor) || undefined}
        tabIndex={-1}
      >
        <button
          type="button"
          class="diff-gutter"
          tabIndex={-1}
          aria-label={`Comment on ${side === "old" ? "old " : ""}line ${line[side]}`}
          onClick={startComment}
        >
          {(layout === "split" ? [side] : SIDES).map((numberSide) => (
            <span key={numberSide} data-number={line[numberSide]} />
          ))}
        </button>
        <code data-sign={SIGNS[line.kind]}>
          {computeLineTokens(file, line, highlighter).map(
            ({ text, className, isChanged }, index): ComponentChildren => {
              if (isChanged) return <mark key={index} class={className}>{text}</mark>;
              return className ? <span key={index} class={className}>{text}</span> : text;
            },
          )}
          {line.kind !== "context" && hasLineEndingChanged(file, line) && <small>CRLF</small>}
          {line.lacksNewline && <small>No newline at the end</small>}
        </code>
      </div>
    );
  };
  return (
    <>
      {rows.map((row) =>
        row.kind === "gap"
          ? <GapRow key={`gap ${row.index}`} gap={row} onExpand={() => state.expandContext(file, row.index)} />
          : (
            <div key={row.cells.map((line) => `${line?.old}-${line?.new}`).join()} class="diff-row">
              {row.cells.map(renderLine)}
              {[...new Set(row.cells)].flatMap((line) => line && annotations.get(line) || [])}
            </div>
          )
      )}
    </>
  );
}

function GapRow({ gap: { count, heading }, onExpand }: { gap: Gap; onExpand(): void }): VNode {
  return (
    <button type="button" class="diff-gap inline" onClick={onExpand}>
      <UnfoldVertical />
      <span class="cell">{count ? `Show ${formatCount(count, "unchanged line")}` : "Show the rest of the file"}</span>
      <code class="truncate">{heading}</code>
    </button>
  );
}

function hasCursor(line: DiffLine | undefined, cursor: Cursor | undefined): boolean {
  return !!cursor?.side && line?.[cursor.side] === cursor.line;
}

function isSelected(line: DiffLine, cursor: Cursor | undefined): boolean {
  const number = cursor?.side && line[cursor.side];
  return !!number && (number - cursor.anchor!) * (number - cursor.line!) <= 0;
}

/** Returns true if `line` ends with a carriage return, which is invisible, and the line on the other side does not. */
function hasLineEndingChanged(file: FileModel, line: DiffLine): boolean {
  return line.text.endsWith("\r") && file.counterparts.get(line)?.text.endsWith("\r") === false;
}
