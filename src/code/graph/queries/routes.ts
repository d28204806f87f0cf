import { getOrCompute } from "../model/collections.ts";

/** A node on a route, with the link from the previous node. The first node has no link. */
export type Hop<Node, Link> = [node: Node, link?: Link];

export interface Routes<Node, Link> {
  /** Lazy, since the number of shortest routes can grow exponentially. */
  routes: IteratorObject<Hop<Node, Link>[]>;
  isFound: boolean;
  /** Whether the search stopped at `maxDepth` with a non-empty frontier. */
  isTruncated: boolean;
}

/** Finds the shortest routes from any of `sources` to any of `goals`, by breadth-first search. */
export function findShortestRoutes<Node, Link>(
  sources: Node[],
  goals: Node[],
  maxDepth: number,
  listHops: (node: Node) => Hop<Node, Link>[],
): Routes<Node, Link> {
  /** Maps each visited node to its predecessors in the previous level, with the first link from each. */
  const predecessors = new Map(sources.map((source) => [source, new Map<Node, Link | undefined>()]));
  const hasReachedGoal = (): boolean => goals.some((goal) => predecessors.has(goal));
  let frontier = [...predecessors.keys()];
  for (let depth = 0; depth < maxDepth && frontier.length > 0 && !hasReachedGoal(); depth++) {
    const level: typeof predecessors = new Map();
    for (const node of frontier) {
      for (const [next, link] of listHops(node)) {
        if (!predecessors.has(next)) getOrCompute(getOrCompute(level, next, () => new Map()), node, () => link);
      }
    }
    for (const [node, incomingLinks] of level) predecessors.set(node, incomingLinks);
    frontier = [...level.keys()];
  }

  function* generateRoutes(node: Node): Generator<Hop<Node, Link>[]> {
    const incomingLinks = predecessors.get(node);
    if (incomingLinks?.size === 0) yield [[node]];
    for (const [previous, link] of incomingLinks ?? []) {
      for (const route of generateRoutes(previous)) yield [...route, [node, link]];
    }
  }
  const isFound = hasReachedGoal();
  return { routes: goals.values().flatMap(generateRoutes), isFound, isTruncated: !isFound && frontier.length > 0 };
}
