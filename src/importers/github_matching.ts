/** Finds the task of a GitHub issue, although two exports may identify it by different fields. */
import { IstokError } from "../base/errors.ts";
import type { Tx } from "../store/store.ts";
import { parseIssueKey } from "./github.ts";
import type { ExternalTask, Tracker } from "./tracker.ts";

const ORIGIN_PREFIX = "github:";

interface KnownIssue {
  id: string;
  title: string;
  name: string;
  repository?: string;
  number?: number;
}

/** Returns the IDs of the tasks that earlier imports made of the tasks and references in `tracker`. */
export function findKnownIssues(tx: Tx, projectId: string, { tasks, references }: Tracker): Map<ExternalTask, string> {
  const knownIssues = tx.db.all<KnownIssue>(
    "SELECT id, title, substr(origin, ?) AS name FROM tasks WHERE project_id = ? AND origin LIKE ? ORDER BY number",
    ORIGIN_PREFIX.length + 1,
    projectId,
    `${ORIGIN_PREFIX}%`,
  ).map((row): KnownIssue => ({ ...row, ...parseIssueKey(row.name.toLowerCase()) }));
  const byName = Map.groupBy(knownIssues, ({ name }) => name.toLowerCase());
  const byNumber = Map.groupBy(knownIssues, ({ number }) => number);
  const byTitle = Map.groupBy(knownIssues, ({ title }) => title);
  const ids = new Map<ExternalTask, string>();
  const matchedIds = new Set<string>();
  const matchIssue = (issue: ExternalTask, isReference: boolean): void => {
    const { repository, number } = parseIssueKey(issue.key);
    const sameNumber = (number && byNumber.get(number) || []).filter((known) =>
      // A reference may be to any repository, so without one to compare, the title must agree too.
      (!repository || !known.repository) && (!isReference || known.title === issue.title)
    );
    const sameTitle = (byTitle.get(issue.title) ?? []).filter((known) => !number || !known.number);
    const sameName = byName.get(issue.key.toLowerCase()) ?? [];
    if (sameName.length === 0 && sameNumber.length > 1 && !isReference) {
      throw new IstokError(
        "invalid_argument",
        `Cannot import ${issue.name}: it may be ${
          sameNumber.map(({ name }) => name).join(" or ")
        }. Nothing was changed.`,
        "Export the issues again with url among the fields.",
      );
    }
    const match = [...sameName, ...sameNumber, ...sameTitle].find(({ id }) => !matchedIds.has(id));
    if (!match) return;
    ids.set(issue, match.id);
    matchedIds.add(match.id);
  };
  for (const issue of tasks) matchIssue(issue, false);
  for (const issue of references) matchIssue(issue, true);
  return ids;
}
