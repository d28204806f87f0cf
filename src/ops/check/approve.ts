import { IstokError } from "../../base/errors.ts";
import { citeCommand, createHint } from "../../base/hints.ts";
import { approveCheck, type Check, findCheck } from "../../domain/evidence/checks.ts";
import { approveSetup, findUnapprovedSetup, SETUP_NAME } from "../../domain/project/approval.ts";
import { truncateToLine } from "../../text/format.ts";
import { lineField, makeRequired, textField } from "../framework/fields.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Allow a command that came from another machine to run on this one",
  details: `NAME is a check, or ${SETUP_NAME}. A command that changes needs approval again.`,
  examples: ["istok check approve test"],
  effect: "write",
  role: "supervisor",
  input: {
    name: makeRequired(lineField(`The check's name, or ${SETUP_NAME}`, { positional: "NAME" })),
    expected_command: textField("Approve it only if its command is still this"),
  },
  async run({ name, expected_command }, context) {
    const { id } = await context.resolveProject();
    return context.write((tx): { check: Pick<Check, "name" | "command" | "approved"> } => {
      const setup = name === SETUP_NAME ? findUnapprovedSetup(tx, id) : undefined;
      const check = setup ?? approveCheck(tx, findCheck(tx, id, name));
      if (setup) approveSetup(tx, id);
      if (expected_command === undefined || expected_command === check.command) {
        return { check: { ...check, approved: true } };
      }
      const message = `The command of ${
        truncateToLine(name, 80)
      } has changed, so it was not approved: ${check.command}`;
      throw new IstokError("revision_conflict", message, createHint`Read it with ${citeCommand("sync status")}.`);
    });
  },
  view: ({ check }) => `${truncateToLine(check.name)} may now run on this machine: ${check.command}`,
});
