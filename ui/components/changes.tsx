import type { VNode } from "preact";
import { toSentenceCase } from "../lib/format.ts";
import "./changes.css";

/** The old and new value of each edited field, collapsed by default. */
export function Changes({ changes }: { changes: Record<string, { from: unknown; to: unknown }> }): VNode {
  const formatValue = (value: unknown): string =>
    [value ?? []].flat().map((item) => typeof item === "object" ? JSON.stringify(item) : item).join(", ") || "(empty)";
  return (
    <details class="changes">
      <summary class="muted">Before and after</summary>
      {Object.entries(changes).map(([field, { from, to }]) => (
        <div key={field}>
          <strong>{toSentenceCase(field)}</strong>
          <del data-tone="bad">{formatValue(from)}</del>
          <ins data-tone="good">{formatValue(to)}</ins>
        </div>
      ))}
    </details>
  );
}
