import type { HintText } from "../../base/hints.ts";

export type Format = "bundle" | "evidence" | "beads" | "backlog" | "taskmaster" | "github";

/** Item counts by kind, such as `tasks`. */
export type Counts = Record<string, number>;

/** A field that two machines changed concurrently. `local` is the value in effect, and `incoming` the other. */
export interface ImportConflict {
  /** The argument of `sync resolve`. A conflict in a private entry has none. */
  id?: string;
  /** The item that has the field, such as `Task 12`. */
  subject: string;
  field: string;
  local: string;
  incoming: string;
}

export interface ImportReport {
  format: Format;
  /** `root` is null until `project rebind` sets it. */
  projects: { id: string; name: string; root: string | null }[];
  added: Counts;
  updated: Counts;
  unchanged: Counts;
  skipped: Counts;
  /** Counts of data with no corresponding task field, by field name or link type. */
  kept_in_notes: { fields: Counts; links: Counts };
  renumbered: { id: string; title: string; from: number; to: number }[];
  conflicts: ImportConflict[];
  /** The imported required checks, whose commands `task done` will run once they are approved. */
  checks: { project: string; name: string; command: string }[];
  /** The runs that a pipeline's results were attached to. */
  runs: { id: string; task: number }[];
  warnings: HintText[];
}

export function createEmptyReport(format: Format): ImportReport {
  // The keys come from the imported file and may be any string, so the objects have no prototype.
  const createCounts = (): Counts => Object.create(null);
  return {
    format,
    projects: [],
    ...{ added: createCounts(), updated: createCounts(), unchanged: createCounts(), skipped: createCounts() },
    kept_in_notes: { fields: createCounts(), links: createCounts() },
    ...{ renumbered: [], conflicts: [], checks: [], runs: [], warnings: [] },
  };
}

export function incrementCount(counts: Counts, kind: string, amount: number = 1): void {
  if (amount > 0) counts[kind] = (counts[kind] ?? 0) + amount;
}
