import { findCheck, removeCheck } from "../../domain/evidence/checks.ts";
import { truncateToLine } from "../../text/format.ts";
import { lineField, makeRequired } from "../framework/fields.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Stop requiring a check",
  examples: ["istok check remove lint"],
  effect: "destroy",
  role: "supervisor",
  frontEnds: ["cli", "mcp"],
  input: { name: makeRequired(lineField("The check's name", { positional: "NAME" })) },
  async run(input, context) {
    const { id } = await context.resolveProject();
    return context.write((tx) => {
      const check = findCheck(tx, id, input.name);
      removeCheck(tx, context.paths, check);
      return { check };
    });
  },
  view: ({ check }) => `Removed check ${truncateToLine(check.name)}: ${truncateToLine(check.command, 500)}`,
});
