import { queryGraph } from "../../services/code/graph_query.ts";
import { renderPaths } from "../../views/graph.ts";
import { toPage } from "../fields/common.ts";
import { buildTraversalFields, buildTraversalOptions, NAME_SYNTAX_HELP, nameField } from "../fields/graph.ts";
import { defineOperation } from "../framework/operation.ts";

const DEFAULT_DEPTH = 10;
const DEFAULT_PATH_LIMIT = 3;

export default defineOperation({
  summary: "Find the shortest chains that lead from one symbol to another",
  details: NAME_SYNTAX_HELP,
  examples: ["istok graph path handleOrder Pool.close"],
  effect: "read",
  input: {
    from: nameField("The symbol or file to start at", "FROM"),
    to: nameField("The symbol or file to reach", "TO"),
    ...buildTraversalFields("calls, or else any", DEFAULT_DEPTH),
  },
  async run(input, context) {
    const { findPathsBetween } = await import("../../code/graph/queries/paths_between.ts");
    const options = {
      ...buildTraversalOptions(input, context.frontEnd, DEFAULT_DEPTH),
      ...toPage(input, DEFAULT_PATH_LIMIT),
    };
    return queryGraph(
      context,
      await context.resolveQueryScope(),
      (graph, resolveQuery) => findPathsBetween(graph, resolveQuery(input.from), resolveQuery(input.to), options),
    );
  },
  view: renderPaths,
});
