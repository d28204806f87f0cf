import {
  booleanField,
  enumField,
  integerField,
  lineField,
  listField,
  longTextField,
  makeRequired,
  type Optional,
} from "../framework/fields.ts";
import { EXPECTED_REVISION, PAGE } from "./common.ts";

export const TITLE = lineField("One line that says what it is about");
export const NEW_TITLE = makeRequired({ ...TITLE, positional: "TITLE" });
export const TAGS = listField(lineField("A tag", { aliases: ["tags"] }), { ignoreCase: true });
export const PRIVATE = booleanField("Give it to agents only by ID, and never export it");
const NOTE = longTextField("Why, for the history", { aliases: ["reason"] });

const ENTRY_ID = makeRequired(
  lineField("Its ID, or the short form that lists show", {
    positional: "ID",
    aliases: ["record_id", "context_id", "item_id", "knowledge_id"],
  }),
);

/** The fields that identify the record or knowledge item to change. */
export const ENTRY_TARGET = { id: ENTRY_ID, expected_revision: EXPECTED_REVISION, note: NOTE };

export const START = integerField("Character offset at which to start a long text");

/** The fields of `show`. `limit` and `offset` page through the history, from the latest revision backward. */
export const SHOW_FIELDS = {
  id: ENTRY_ID,
  start: START,
  deleted: booleanField("Show it even if it was deleted", { frontEnds: ["cli", "http"] }),
  ...PAGE,
};

export const TAG_FILTER = { ...TAGS, description: "Only those with this tag" };

/** The values that `--clear` sets for the fields that records and knowledge items share. */
export const COMMON_CLEARED_VALUES = {
  body: { body: "" },
  tag: { tags: [] },
  tags: { tags: [] },
  private: { private: false },
};

export function clearField(cleared: Record<string, object>): Optional<string[]> {
  return listField(enumField("A field to empty", Object.keys(cleared)));
}
