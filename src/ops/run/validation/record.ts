import { citeCommand, createHint } from "../../../base/hints.ts";
import { getShortId } from "../../../base/ids.ts";
import { recordValidation } from "../../../domain/evidence/validations.ts";
import { getRunById, requireRunning } from "../../../domain/run/runs.ts";
import { findRunToAnnotate } from "../../../services/run/target.ts";
import { joinLines } from "../../../views/layout.ts";
import { LEASED_RUN_TARGET } from "../../fields/run.ts";
import { enumField, lineField, longTextField, makeRequired } from "../../framework/fields.ts";
import { defineOperation } from "../../framework/operation.ts";
import { resolveRunTarget } from "../../framework/run_resolution.ts";

export default defineOperation({
  summary: "Note the result of a check that Istok did not run",
  details: "It is kept and shown, but never stands in for a check that Istok ran.",
  examples: ['istok run validation record --task 12 --status passed --summary "Tried the login in Safari"'],
  effect: "write",
  frontEnds: ["cli", "mcp"],
  input: {
    ...LEASED_RUN_TARGET,
    status: makeRequired(enumField("How it went", ["passed", "failed"])),
    summary: makeRequired(longTextField("What was checked, and what was seen")),
    command: lineField("The command, if there was one"),
  },
  async run(input, context) {
    const { id } = await findRunToAnnotate(context, await resolveRunTarget(context, input));
    const { command = "", summary } = input;
    return context.write((tx) => {
      const run = getRunById(tx, id);
      requireRunning(run);
      return { validation: recordValidation(tx, run, { source: "reported", status: input.status, command, summary }) };
    });
  },
  view: ({ validation }, style) =>
    joinLines(
      `Noted ${getShortId(validation.id)} as ${validation.status}, reported.`,
      style.hint(createHint`A report is not proof: the run still needs ${citeCommand("run validate")}.`),
    ),
});
