import { queryGraph } from "../../services/code/graph_query.ts";
import { renderCallers } from "../../views/graph.ts";
import { buildTraversalFields, buildTraversalOptions, NAME_SYNTAX_HELP, nameField } from "../fields/graph.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "List the call sites of a symbol, nearest first",
  details: NAME_SYNTAX_HELP,
  examples: ["istok graph callers connect", "istok graph callers src/pool.ts:Pool.close --max-depth 2"],
  effect: "read",
  input: { name: nameField("A function, method or class", "NAME", ["symbol"]), ...buildTraversalFields("calls", 1) },
  async run(input, context) {
    const { findCallers } = await import("../../code/graph/queries/callers.ts");
    return queryGraph(
      context,
      await context.resolveQueryScope(),
      (graph, resolveQuery) =>
        findCallers(graph, resolveQuery(input.name), buildTraversalOptions(input, context.frontEnd)),
    );
  },
  view: renderCallers,
});
