import { deduplicateBy, EntryBuilder } from "../../code/graph/queries/entries.ts";
import { type Direction, findNeighbors, type NeighborEntry } from "../../code/graph/queries/neighbors.ts";
import { queryGraph } from "../../services/code/graph_query.ts";
import { PAGE, toPage } from "../fields/common.ts";
import { nameField } from "../fields/graph.ts";
import { defineWebRead } from "../framework/web_read.ts";

interface NeighborList {
  entries: NeighborEntry[];
  total: number;
}

export default defineWebRead({
  summary: "Show a symbol's full source, and the distinct symbols that use it and that it uses",
  input: { name: nameField("A symbol or a file", "NAME"), limit: PAGE.limit },
  run: async (input, context) =>
    queryGraph(context, await context.resolveQueryScope(), (graph, resolveQuery) => {
      const options = { maxDepth: 1, offset: 0, limit: Infinity };
      const { ambiguous, candidates, candidate_count, neighbors, unresolved, occurrences } = findNeighbors(
        graph,
        resolveQuery(input.name),
        options,
      );
      const listNeighbors = (side: Direction): NeighborList => {
        const sites = neighbors.filter(({ direction }) => direction === side);
        const entries = deduplicateBy(sites, ({ path, qualified_name }) => `${path}:${qualified_name}`);
        return { entries: entries.slice(0, toPage(input).limit), total: entries.length };
      };
      const subject = candidate_count === 1 ? candidates[0] : undefined;
      const source = subject &&
        new EntryBuilder(graph).readLines(subject.path).slice(subject.line_start - 1, subject.line_end).join("\n");
      const sides = { incoming: listNeighbors("in"), outgoing: listNeighbors("out") };
      return { ambiguous, candidates, candidate_count, unresolved, occurrences, source, ...sides };
    }),
});
