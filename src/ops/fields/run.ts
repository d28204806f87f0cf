import { citeArgument, createHint } from "../../base/hints.ts";
import { KIB, MIB } from "../../base/limits.ts";
import { booleanField, globField, integerField, lineField, listField } from "../framework/fields.ts";
import type { FrontEnd } from "../framework/operation_context.ts";

/** The fields that identify a run, by its ID or by its task. */
export const RUN_TARGET = {
  run_id: lineField("The run's ID", { positional: "RUN", aliases: ["run"] }),
  task_id: lineField("The task's number, standing for its current run", { flag: "task", aliases: ["task"] }),
};

export const LEASE = lineField(
  createHint`The run's lease; not needed with ${citeArgument("task_id")} for your own run`,
  {
    flag: "lease",
    aliases: ["lease"],
    env: "ISTOK_LEASE",
  },
);

export const LEASED_RUN_TARGET = { ...RUN_TARGET, lease_id: LEASE };

export const LOG_FIELDS = {
  execution: lineField("The command's ID; the default is the latest", { aliases: ["execution_id"] }),
  tail: integerField("Only this many last lines", { min: 1 }),
  grep: lineField("Only the lines that match this regular expression"),
  follow: booleanField("Wait until the command ends; a terminal shows new output meanwhile", {
    frontEnds: ["cli", "mcp"],
  }),
};

export const DIFF_FIELDS = {
  stat: booleanField("List the files and their line counts, without the patch"),
  path: listField(globField("Only this file, directory or glob", { aliases: ["paths"] })),
};

const MODEL_LOG_BYTES = 8 * KIB;
/** Exceeds the maximum size of a log. */
const FULL_LOG_BYTES = 32 * MIB;

export function getMaxLogBytes(frontEnd: FrontEnd): number {
  return frontEnd === "mcp" ? MODEL_LOG_BYTES : FULL_LOG_BYTES;
}
