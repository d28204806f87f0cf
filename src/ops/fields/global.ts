import { booleanField, lineField, textField } from "../framework/fields.ts";
import type { InputOf } from "../framework/operation.ts";
import { DIR } from "./common.ts";

/** The fields that every command accepts in addition to its own. */
export const GLOBAL_FIELDS = {
  json: booleanField("Print the result as JSON"),
  dir: DIR,
  database: textField("The database file", { env: "ISTOK_DATABASE" }),
  actor_id: lineField("Who acts; the default is the OS user", { env: "ISTOK_AGENT_ID" }),
  actor_name: lineField("The name shown for the actor", { env: "ISTOK_AGENT_NAME" }),
};

export type Globals = InputOf<typeof GLOBAL_FIELDS>;
