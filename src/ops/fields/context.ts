import type { Actor } from "../../base/actor.ts";
import { type ContextRecord, DELIVERY_MODES, RECORD_KINDS, RECORD_STATUSES } from "../../domain/context/records.ts";
import { canListPrivate } from "../../domain/entries/access.ts";
import type { EntryFilter } from "../../domain/entries/search.ts";
import { enumField, globField, lineField, listField, longTextField } from "../framework/fields.ts";
import type { InputOf } from "../framework/operation.ts";
import { PAGE, PRIORITY } from "./common.ts";
import { PRIVATE, TAG_FILTER, TAGS, TITLE } from "./entries.ts";

/** The fields that `context add` and `context update` write. */
export const RECORD_FIELDS = {
  title: TITLE,
  body: longTextField("The rule or fact, and why; keep it short"),
  kind: enumField("The default is note", RECORD_KINDS),
  tag: TAGS,
  delivery: enumField("In every claim (an instruction's default), when relevant, or on request", DELIVERY_MODES),
  priority: PRIORITY,
  path: listField(
    globField("A glob from the project's root; tasks about those files get the record", { aliases: ["paths"] }),
  ),
  private: PRIVATE,
  expires_at: lineField("When delivery stops: a date, a time, or a duration such as 30d"),
  superseded_by: lineField("The record that replaces it"),
};

export const FILTER_FIELDS = {
  kind: listField(enumField("Only records of this kind", RECORD_KINDS)),
  delivery: listField(enumField("Only records with this delivery", DELIVERY_MODES)),
  effective_delivery: listField(
    enumField("Only records that claims treat this way; a private one is manual", DELIVERY_MODES, {
      frontEnds: ["http"],
    }),
  ),
  status: listField(enumField("Only records with this status", RECORD_STATUSES, { aliases: ["state"] })),
  tag: TAG_FILTER,
  ...PAGE,
};

export function buildRecordFilter(
  actor: Actor,
  { kind, delivery, effective_delivery, status, tag }: InputOf<typeof FILTER_FIELDS>,
  defaultStatuses: ContextRecord["status"][],
): EntryFilter {
  return {
    allowedValues: { kind, delivery, effective_delivery, status: status ?? defaultStatuses },
    tags: tag,
    includePrivate: canListPrivate(actor),
  };
}
