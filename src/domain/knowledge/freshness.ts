import { formatList } from "../../text/format.ts";

/** Whether an item may be out of date. */
export interface Freshness {
  stale: boolean;
  /** Source files that were modified or deleted since the item was last written or reviewed. */
  changed_sources: string[];
}

export function formatStaleness({ changed_sources }: Freshness): string {
  return changed_sources.length > 0
    ? `may be stale: ${formatList(changed_sources, 3)} changed since it was written`
    : "";
}
