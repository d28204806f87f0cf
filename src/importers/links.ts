import { findCycleClosingLinks } from "../sync/input/cycles.ts";
import { type ImportReport, incrementCount } from "../sync/input/report.ts";
import type { Relation, TaskWriter } from "../sync/rows/task_writer.ts";
import { EVENTS } from "../sync/rows/tasks.ts";
import type { ExternalLink, ExternalTask } from "./tracker.ts";

/** An external task with its ID and number in the project. */
export interface ImportedTask {
  task: ExternalTask;
  id: string;
  number: number;
  isNew: boolean;
  /** Lines for the task's notes that describe the links that could not be imported. */
  unmappedLinks: string[];
  /** The names of the blockers that are known to be open, but are not imported. */
  missingBlockers: string[];
}

interface RequestedLink {
  from: string;
  to: string;
  owner: ImportedTask;
  other: ImportedTask;
  link: ExternalLink;
}

const COUNT_KEYS = { blocks: "dependencies", parent: "parents" };
const RELATION_LABELS = new Map([["blocks", "waits for"], ["parent", "is part of"]]);

/** Returns the links to add. Every other link is counted in `report` as unchanged or as kept in its task's notes. */
export function planLinks(
  writer: TaskWriter,
  importedTasks: ImportedTask[],
  report: ImportReport,
): [Relation, RequestedLink][] {
  const byKey = new Map(importedTasks.toReversed().map((importedTask) => [importedTask.task.key, importedTask]));
  const existingLinks = { blocks: writer.listLinks("blocks"), parent: writer.listLinks("parent") };
  const requestedLinks: Record<Relation, RequestedLink[]> = { blocks: [], parent: [] };
  const existingDependencies = new Set(existingLinks.blocks.map(({ from, to }) => from + to));
  const pastLinksByTask = new Map<ImportedTask, Record<Relation, Set<unknown>>>();
  const parents = new Map(existingLinks.parent.map(({ from, to }) => [from, to]));

  for (const owner of importedTasks) {
    for (const link of new Map(owner.task.links.map((link) => [`${link.type}\n${link.key}`, link])).values()) {
      const other = byKey.get(link.key);
      const relation = link.type === "blocks" || link.type === "parent" ? link.type : undefined;
      if (!relation) recordUnmappedLink(owner, link, link.type);
      else if (!other) {
        const isMissingBlocker = relation === "blocks" && link.targetState === "open";
        if (isMissingBlocker) owner.missingBlockers.push(link.name);
        // An export of the open issues names many closed ones, which hold nothing up.
        if (link.targetState !== "closed") recordUnmappedLink(owner, link, "dangling", "which is not in the source");
        else incrementCount(report.skipped, "links to closed issues that are not in the source");
      } else if (isKnownLink(owner, other, relation)) incrementCount(report.unchanged, COUNT_KEYS[relation]);
      else if (relation === "parent" && parents.has(owner.id)) {
        recordUnmappedLink(owner, link, "second parent", "but has another parent");
      } else {
        requestedLinks[relation].push({ from: owner.id, to: other.id, owner, other, link });
        if (relation === "parent") parents.set(owner.id, other.id);
      }
    }
  }
  return (["blocks", "parent"] as const).flatMap((relation) => {
    const rejectedLinks = findCycleClosingLinks(existingLinks[relation], requestedLinks[relation]);
    for (const { owner, link } of rejectedLinks) recordUnmappedLink(owner, link, "cyclic", "which would close a cycle");
    incrementCount(report.added, COUNT_KEYS[relation], requestedLinks[relation].length - rejectedLinks.size);
    return requestedLinks[relation].filter((link) => !rejectedLinks.has(link)).map((
      link,
    ): [Relation, RequestedLink] => [relation, link]);
  });

  /** Whether the link exists, or was removed locally. */
  function isKnownLink(owner: ImportedTask, other: ImportedTask, relation: Relation): boolean {
    if (owner.isNew || other.isNew) return false;
    if (relation === "parent" && parents.get(owner.id) === other.id) return true;
    if (relation === "blocks" && existingDependencies.has(owner.id + other.id)) return true;
    return pastLinksByTask.getOrInsertComputed(owner, listPastLinks)[relation].has(other.number);
  }

  /** Returns the numbers of the tasks that this task was once linked to, according to its history. */
  function listPastLinks({ id }: ImportedTask): Record<Relation, Set<unknown>> {
    const history = EVENTS.listRows(writer.tx, "task_id", id);
    return {
      blocks: new Set(history.map(({ data }) => data.blocker)),
      parent: new Set(history.map(({ data }) => data.changes?.parent?.from)),
    };
  }

  function recordUnmappedLink(owner: ImportedTask, { type, name }: ExternalLink, kind: string, reason?: string): void {
    const line = reason ? `${RELATION_LABELS.get(type)} ${name}, ${reason}` : `${type}: ${name}`;
    if (reason) report.warnings.push(`${owner.task.name} ${line}.`);
    owner.unmappedLinks.push(line);
    if (owner.isNew) incrementCount(report.kept_in_notes.links, kind);
    else incrementCount(report.skipped, "other links of known tasks");
  }
}
