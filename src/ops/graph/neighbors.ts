import { queryGraph } from "../../services/code/graph_query.ts";
import { renderNeighbors } from "../../views/graph.ts";
import { buildTraversalFields, buildTraversalOptions, NAME_SYNTAX_HELP, nameField } from "../fields/graph.ts";
import { enumField } from "../framework/fields.ts";
import { defineOperation } from "../framework/operation.ts";

const DIRECTIONS = { in: "in", incoming: "in", out: "out", outgoing: "out", both: undefined } as const;

export default defineOperation({
  summary: "Show a symbol with what uses it and what it uses",
  details: `For a file, shows what it imports and what imports it. ${NAME_SYNTAX_HELP}`,
  examples: ["istok graph neighbors Pool.close", "istok graph neighbors Closer --direction in --kind implements"],
  effect: "read",
  core: {
    description: "A symbol's source, callers, callees, subtypes and tests; or a file's imports and importers.",
    arguments: {
      name: "close, Pool.close or a file",
      direction: "in: what uses it",
      offset: "Rows to skip",
      dir: "Worktree path",
    },
  },
  input: {
    name: nameField("A symbol (close, Pool.close, src/pool.ts:close) or a file", "NAME", ["symbol"]),
    direction: enumField("What uses it (in), what it uses (out), or both", [
      "in",
      "out",
      "both",
      "incoming",
      "outgoing",
    ]),
    ...buildTraversalFields("all", 1),
  },
  async run(input, context) {
    const { findNeighbors } = await import("../../code/graph/queries/neighbors.ts");
    const options = {
      ...buildTraversalOptions(input, context.frontEnd),
      direction: DIRECTIONS[input.direction ?? "both"],
    };
    return queryGraph(
      context,
      await context.resolveQueryScope(),
      (graph, resolveQuery) => findNeighbors(graph, resolveQuery(input.name), options),
    );
  },
  view: renderNeighbors,
});
