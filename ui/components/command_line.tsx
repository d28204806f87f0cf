import type { VNode } from "preact";

/** A command line, followed by an optional note about its result. */
export function CommandLine({ command, note }: { command: string; note?: string | null }): VNode {
  return (
    <span class="grow truncate" title={`${command}\n${note ?? ""}`}>
      <code>{command}</code>
      {note && <span class="muted">{` · ${note}`}</span>}
    </span>
  );
}
