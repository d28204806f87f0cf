/**
 * Returns the two children of the deepest common directory of `path` and `target` that contain them. The files
 * directly in a directory count as one more child, `DIRECTORY/*`.
 */
function toDirectoryEdge({ path, target }) {
  const [from, to] = [path.split("/"), target.split("/")];
  const depth = from.findIndex((segment, index) => segment !== to[index]);
  return [from, to].map((segments) =>
    [...segments.slice(0, depth), depth === segments.length - 1 ? "*" : segments[depth]].join("/")
  );
}

/** Returns a message for each pair of directories whose `imports` are on a cycle, with one import as an example. */
export function findDirectoryCycles(imports) {
  const edges = new Map();
  for (const imported of imports) {
    const [from, to] = toDirectoryEdge(imported);
    if (from !== to) edges.set(from, (edges.get(from) ?? new Map()).set(to, imported));
  }
  const isReachable = (start, goal) => {
    const visited = new Set([start]);
    for (const directory of visited) edges.get(directory)?.forEach((_, successor) => visited.add(successor));
    return visited.has(goal);
  };
  return [...edges].flatMap(([from, successors]) =>
    [...successors].filter(([to]) => isReachable(to, from))
      .map(([to, { path, target }]) => `${path}: importing ${target} puts ${from} and ${to} on a cycle`)
  );
}
