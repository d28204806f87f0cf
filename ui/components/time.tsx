import { signal } from "@preact/signals";
import type { VNode } from "preact";
import { formatDuration, formatRelativeTime } from "../lib/format.ts";

/** Each returns Date.now() and subscribes the calling component to re-render at the given interval. */
const readSlowClock = createClock(20_000);
const readFastClock = createClock(1000);

function createClock(intervalMs: number): () => number {
  const ticks = signal(0);
  setInterval(() => document.hidden || ticks.value++, intervalMs);
  return () => (ticks.value, Date.now());
}

export function Time({ at }: { at: string }): VNode {
  const setTimestampTitle = ({ currentTarget }: { currentTarget: HTMLElement }): void => {
    currentTarget.title = new Date(at).toLocaleString();
  };
  return (
    <time class="muted" dateTime={at} onPointerEnter={setTimestampTitle}>
      {formatRelativeTime(readSlowClock(), at)}
    </time>
  );
}

/** The duration between `from` and `to`, or until now if `to` is null. */
export function Elapsed({ from, to }: { from: string; to: string | null }): VNode {
  return <span class="muted">{formatDuration((to ? Date.parse(to) : readFastClock()) - Date.parse(from))}</span>;
}
