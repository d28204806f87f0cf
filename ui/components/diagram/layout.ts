import { Graph, layout } from "@dagrejs/dagre";

export const NODE_SIZE = { width: 232, height: 56 };

export interface Edge {
  from: string;
  to: string;
  isDashed?: boolean;
}

interface Point {
  x: number;
  y: number;
}

export interface GraphLayout {
  width: number;
  height: number;
  /** The top left corner of each node, by ID. */
  positions: Map<string, Point>;
  /** The SVG path of each edge, in the order of the edges. */
  edgePaths: string[];
}

/** Computes node positions so that edges run from left to right. */
export function computeLayout(ids: string[], edges: Edge[]): GraphLayout {
  const graph = new Graph().setGraph({ rankdir: "LR", nodesep: 16, edgesep: 8, ranksep: 64, marginx: 24, marginy: 24 });
  // dagre stores nodes in a plain object, so they are keyed by index instead of by user-controlled ID.
  const keys = new Map(ids.map((id, index) => [id, String(index)]));
  for (const key of keys.values()) graph.setNode(key, { ...NODE_SIZE });
  for (const { from, to } of edges) graph.setEdge(keys.get(from)!, keys.get(to)!, {});
  layout(graph);
  const getPosition = (key: string): Point => ({
    x: graph.node(key).x - NODE_SIZE.width / 2,
    y: graph.node(key).y - NODE_SIZE.height / 2,
  });
  const columnCenters = new Set([...keys.values()].map((key) => Math.round(graph.node(key).x)));
  const edgePaths = edges.map(({ from, to }) => {
    const [fromKey, toKey] = [keys.get(from)!, keys.get(to)!];
    // dagre reserves a lane between the nodes of each column that an edge crosses.
    const lanes = graph.edge(fromKey, toKey).points.filter(({ x }: Point) =>
      columnCenters.has(Math.round(x)) && x > graph.node(fromKey).x && x < graph.node(toKey).x
    );
    return buildEdgePath(graph.node(fromKey), lanes, graph.node(toKey));
  });
  const { width, height } = graph.graph();
  return { width, height, edgePaths, positions: new Map([...keys].map(([id, key]) => [id, getPosition(key)])) };
}

/** Returns an SVG path that is horizontal through each of lanes and curves only between columns. All are centers. */
function buildEdgePath(from: Point, lanes: Point[], to: Point): string {
  const halfWidth = NODE_SIZE.width / 2;
  const stops = [from, ...lanes, to];
  const segments = stops.slice(1).map((stop, index) => {
    const previous = stops[index];
    const middleX = (previous.x + stop.x) / 2;
    const curve = `C${middleX} ${previous.y} ${middleX} ${stop.y} ${stop.x - halfWidth - 2} ${stop.y}`;
    return stop === to ? curve : `${curve}H${stop.x + halfWidth}`;
  });
  return `M${from.x + halfWidth} ${from.y}${segments.join("")}`;
}
