import { getDefaultTraversalBytes } from "../../code/graph/traversal_budget.ts";
import { queryGraph } from "../../services/code/graph_query.ts";
import { renderImpact } from "../../views/graph.ts";
import { buildTraversalFields, buildTraversalOptions, NAME_SYNTAX_HELP, nameField } from "../fields/graph.ts";
import { defineOperation } from "../framework/operation.ts";

const DEFAULT_DEPTH = 6;

export default defineOperation({
  summary: "List the files and tests that a change reaches, nearest first",
  details: NAME_SYNTAX_HELP,
  examples: ["istok graph impact Pool.close", "istok graph impact src/pool.ts --max-depth 2"],
  effect: "read",
  input: {
    name: nameField("A symbol, a file or a directory", "NAME_OR_PATH", ["symbol", "path", "name_or_path"]),
    ...buildTraversalFields("all", DEFAULT_DEPTH),
  },
  async run(input, context) {
    const { findImpact } = await import("../../code/graph/queries/impact.ts");
    const options = buildTraversalOptions(input, context.frontEnd, DEFAULT_DEPTH);
    return queryGraph(
      context,
      await context.resolveQueryScope(),
      (graph, resolveQuery) => {
        const maxBytes = input.max_depth === undefined ? getDefaultTraversalBytes(graph.index) : Infinity;
        return findImpact(graph, resolveQuery(input.name), options, maxBytes);
      },
    );
  },
  view: renderImpact,
});
