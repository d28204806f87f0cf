import type { ComponentChildren, VNode } from "preact";
import { formatCount } from "../lib/format.ts";
import "./row.css";

/** A list row. If href is set, it is a link that the J and K keys can focus. */
export function Row({ href, children }: { href?: string; children: ComponentChildren }): VNode {
  return href ? <a class="row" href={href} data-row>{children}</a> : <div class="row">{children}</div>;
}

/** A column of a row. A cell with `wideOnly` is hidden in a narrow viewport. */
export function Cell({ width, alignEnd, wideOnly, children }: CellProps): VNode {
  const style = { width: width && `${width}px`, justifyContent: alignEnd ? "end" : undefined };
  return <span class={wideOnly ? "cell wide-only" : "cell"} style={style}>{children}</span>;
}

interface CellProps {
  width?: number;
  alignEnd?: boolean;
  wideOnly?: boolean;
  children: ComponentChildren;
}

export function ShowMore(
  { displayedCount, total, onClick }: { displayedCount: number; total: number; onClick(): void },
): VNode | null {
  if (displayedCount >= total) return null;
  return (
    <button type="button" class="row muted" onClick={onClick}>
      Show more ({formatCount(total - displayedCount)} left)
    </button>
  );
}

/** Says that the rows of a search result match only some of the query's words. */
export function PartialMatchNote({ result }: { result: object }): VNode | null {
  return "partial" in result && result.partial
    ? <p class="row muted">Nothing has all these words. These have some.</p>
    : null;
}
