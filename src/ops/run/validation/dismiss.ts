import { listTaskChecks } from "../../../domain/evidence/required_checks.ts";
import { dismissValidation, findValidation } from "../../../domain/evidence/validations.ts";
import { getRunById } from "../../../domain/run/runs.ts";
import { truncateToLine } from "../../../text/format.ts";
import { lineField, longTextField, makeRequired } from "../../framework/fields.ts";
import { defineOperation } from "../../framework/operation.ts";

export default defineOperation({
  summary: "Stop a failed validation from blocking its run",
  details: "The failure and the reason stay in the evidence. A required check cannot be dismissed.",
  examples: ['istok run validation dismiss 8d41b7c0 --reason "Mistyped the test path"'],
  effect: "write",
  input: {
    validation_id: makeRequired(lineField("The validation's ID", { positional: "ID", aliases: ["id"] })),
    reason: makeRequired(longTextField("Why its failure does not matter")),
  },
  run: (input, context) =>
    context.write((tx) => {
      const validation = findValidation(tx, input.validation_id);
      const run = getRunById(tx, validation.run_id);
      const requiredCommands = listTaskChecks(tx, run.project_id, run.task_id).map(({ command }) => command);
      return { validation: dismissValidation(tx, run, validation, input.reason, requiredCommands) };
    }),
  view: ({ validation }) =>
    `Dismissed the failure of ${truncateToLine(validation.command || validation.summary, 200)}.`,
});
