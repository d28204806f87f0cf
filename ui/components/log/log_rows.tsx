import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { renderAnsiLine } from "./ansi.tsx";
import type { LogLines } from "./log_lines.ts";

const ROW_HEIGHT = 20;
const VISIBLE_ROWS = 24;
const OVERSCAN_ROWS = 40;

interface LogRowsProps {
  lines: LogLines;
  /** Changes when lines does. */
  version: number;
  searchText: string;
  /** The index of the line to scroll into view. */
  currentIndex?: number;
}

/** A virtualized list of log lines. It stays scrolled to the end until the user scrolls up. */
export function LogRows({ lines, version, searchText, currentIndex }: LogRowsProps): VNode {
  const viewportRef = useRef<HTMLDivElement>(null);
  const isAtEnd = useRef(true);
  const [topRow, setTopRow] = useState(0);
  const onScroll = (): void => {
    const { scrollTop, scrollHeight, clientHeight } = viewportRef.current!;
    isAtEnd.current = scrollHeight - scrollTop - clientHeight < ROW_HEIGHT;
    setTopRow(Math.floor(scrollTop / ROW_HEIGHT));
  };
  const scrollToRow = (row: number): void => {
    viewportRef.current!.scrollTop = row * ROW_HEIGHT;
    onScroll();
  };
  useLayoutEffect(() => void (isAtEnd.current && scrollToRow(lines.length)), [version]);
  useLayoutEffect(() => void (currentIndex !== undefined && scrollToRow(currentIndex - VISIBLE_ROWS / 2)), [
    currentIndex,
    searchText,
  ]);
  // The row may be rendered only after the vertical scroll, so this waits for its mark.
  const revealedMatch = useRef("");
  useLayoutEffect(() => {
    const viewport = viewportRef.current!;
    const mark = viewport.querySelector("[aria-current=true] mark");
    const matchKey = `${currentIndex} ${searchText}`;
    if (!mark || revealedMatch.current === matchKey) return;
    revealedMatch.current = matchKey;
    viewport.scrollLeft += mark.getBoundingClientRect().left - viewport.getBoundingClientRect().left -
      viewport.clientWidth / 2;
    mark.scrollIntoView({ block: "nearest", inline: "nearest" });
  });

  const firstRow = Math.max(0, topRow - OVERSCAN_ROWS);
  const rowCount = Math.min(lines.length - firstRow, VISIBLE_ROWS + 2 * OVERSCAN_ROWS);
  const style = { height: `${lines.length * ROW_HEIGHT}px`, paddingTop: `${firstRow * ROW_HEIGHT}px` };
  return (
    <div
      ref={viewportRef}
      class="log-view"
      role="log"
      aria-label="Output"
      aria-live="off"
      tabIndex={0}
      onScroll={onScroll}
    >
      <pre style={style}>
        {Array.from({ length: rowCount }, (_, offset) => firstRow + offset).map((index) => (
          <div key={index} data-line={lines.getLineNumber(index) ?? ""} aria-current={index === currentIndex}>
            {renderAnsiLine(lines.getStyledLine(index), lines.findMatchBoundaries(index, searchText))}
          </div>
        ))}
      </pre>
    </div>
  );
}
