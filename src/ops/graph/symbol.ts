import { SYMBOL_KINDS } from "../../code/parse/outline.ts";
import { queryGraph } from "../../services/code/graph_query.ts";
import { renderSymbols } from "../../views/graph.ts";
import { PAGE } from "../fields/common.ts";
import { NAME_SYNTAX_HELP, nameField, toGraphPage } from "../fields/graph.ts";
import { enumField, listField } from "../framework/fields.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Find where a name is defined, or list a file's definitions",
  details: NAME_SYNTAX_HELP,
  examples: ["istok graph symbol Pool.close", "istok graph symbol src/pool.ts --kind function"],
  effect: "read",
  input: {
    name: nameField("A symbol, or a file", "NAME", ["symbol"]),
    kind: listField(enumField("Only definitions of this kind", SYMBOL_KINDS, { aliases: ["kinds"] })),
    ...PAGE,
  },
  async run(input, context) {
    const { querySymbols } = await import("../../code/graph/queries/symbols.ts");
    return queryGraph(
      context,
      await context.resolveQueryScope(),
      (graph, resolveQuery) =>
        querySymbols(graph, resolveQuery(input.name), input.kind, toGraphPage(input, context.frontEnd)),
    );
  },
  view: renderSymbols,
});
