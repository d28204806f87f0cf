import type { Counts } from "../sync/input/report.ts";
import { pluralize } from "../text/format.ts";

const IRREGULAR_NOUNS: Record<string, [singular: string, plural: string]> = {
  dependencies: ["dependency", "dependencies"],
  parents: ["parent link", "parent links"],
  records: ["context record", "context records"],
  history: ["revision of an entry", "revisions of entries"],
  knowledge: ["knowledge item", "knowledge items"],
  files: ["log or artifact file", "log and artifact files"],
};

/** Formats the nonzero `counts`, such as `2 tasks, 1 dependency`. */
export function formatCounts(counts: Counts): string {
  return Object.entries(counts).filter(([, count]) => count > 0)
    .map(([kind, count]) => pluralize(count, ...IRREGULAR_NOUNS[kind] ?? [kind.replace(/s\b/, ""), kind])).join(", ");
}
