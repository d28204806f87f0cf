import type { VNode } from "preact";
import { formatBytes } from "../lib/format.ts";
import type { Tone } from "./appearance.ts";
import "./meter.css";

/** A stacked bar in which the width of each part is its fraction of total. */
export function Bar({ parts, total }: { parts: { tone: Tone; value: number }[]; total: number }): VNode {
  return (
    <div class="bar" aria-hidden="true">
      {parts.filter(({ value }) => value > 0).map(({ tone, value }) => (
        <i key={tone} data-tone={tone} style={{ width: `${100 * value / Math.max(total, value)}%` }} />
      ))}
    </div>
  );
}

export function BudgetBar({ label, used, limit }: { label: string; used: number; limit: number }): VNode {
  return (
    <div class="stack grow">
      <div class="inline">
        <span class="grow">{label}</span>
        <span class="muted">{formatBytes(used)} of {formatBytes(limit)}</span>
      </div>
      <Bar parts={[{ tone: used > limit ? "bad" : "accent", value: used }]} total={limit} />
    </div>
  );
}
