/** Beads also withholds issues for reasons that are no direct link. They become direct blockers or holds here. */
import type { ExternalLink, ExternalTask } from "./tracker.ts";

/** A `waits-for` link: its owner waits for the children of `spawner`. */
export interface Gate {
  spawner: ExternalLink;
  needsOneChild: boolean;
  needsSpawner: boolean;
}

export interface BeadsIssue extends ExternalTask {
  gates?: Gate[];
}

/** Also ends the walk through a cycle of parents. */
const MAX_ANCESTOR_COUNT = 50;

export function addImpliedBlockers(issues: BeadsIssue[]): void {
  const byKey = new Map(issues.toReversed().map((issue) => [issue.key, issue]));
  const childrenByKey = Map.groupBy(issues, getParentKey);
  const openIssues = issues.filter(({ outcome }) => !outcome);
  for (const issue of openIssues) {
    for (const { spawner, needsOneChild, needsSpawner } of issue.gates ?? []) {
      const children = (childrenByKey.get(spawner.key) ?? []).filter((child) => child !== issue);
      const isPassed = needsOneChild && children.some(({ outcome }) => outcome);
      for (const blocker of [...isPassed ? [] : children, ...needsSpawner ? [spawner] : []]) {
        issue.links.push({ type: "blocks", key: blocker.key, name: blocker.name });
      }
    }
  }
  const openBlockers = new Map(openIssues.map((issue) => [
    issue,
    issue.links.filter(({ type, key }) => type === "blocks" && byKey.has(key) && !byKey.get(key)!.outcome),
  ]));
  for (const issue of openIssues) {
    let ancestor: BeadsIssue | undefined = issue;
    for (let depth = 0; depth < MAX_ANCESTOR_COUNT; depth++) {
      ancestor = byKey.get(getParentKey(ancestor));
      if (!ancestor || ancestor.outcome || ancestor === issue) break;
      issue.deferredUntil ??= ancestor.deferredUntil;
      for (const link of openBlockers.get(ancestor)!) {
        // An epic is often blocked by its own children, which must not then wait for each other.
        if (link.key !== issue.key && getParentKey(byKey.get(link.key)!) !== ancestor.key) issue.links.push(link);
      }
    }
  }
}

function getParentKey({ links }: ExternalTask): string {
  return links.find(({ type }) => type === "parent")?.key ?? "";
}
