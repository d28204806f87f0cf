export interface Link {
  from: string;
  to: string;
}

/**
 * Returns the links to omit from `requested` so that adding the rest to the acyclic `existing` creates no cycle.
 * One depth-first search finds them all; a search per link would take quadratic time on a long chain.
 */
export function findCycleClosingLinks<RequestedLink extends Link>(
  existing: Link[],
  requested: RequestedLink[],
): Set<RequestedLink> {
  const removable = new Set<Link>(requested);
  const rejected = new Set<RequestedLink>();
  const pending = Map.groupBy([...existing, ...requested], ({ from }) => from);
  for (const start of pending.keys()) {
    const path: Link[] = [];
    const onPath = new Set([start]);
    for (let node: string | undefined = start; node !== undefined;) {
      const link: Link | undefined = pending.get(node)?.at(-1);
      if (link && !onPath.has(link.to)) {
        path.push(link);
        onPath.add(node = link.to);
        continue;
      }
      // Either all links from `node` are explored, or `link` closes a cycle, whose last removable link is rejected.
      let last: Link | undefined = link ?? path.pop();
      if (!link) onPath.delete(node);
      while (link && last && !removable.has(last)) {
        onPath.delete(last.from);
        last = path.pop();
      }
      if (link && last) rejected.add(last as RequestedLink);
      if (last) pending.get(last.from)!.pop();
      node = last?.from;
    }
  }
  return rejected;
}
