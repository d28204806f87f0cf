import { citeArgument, createHint } from "../../base/hints.ts";
import { booleanField, integerField, lineField, listField, longTextField } from "../framework/fields.ts";

export const OFFLINE = booleanField("In a synced project, claim without asking the remote");

/** The fields of `task claim`, `task start` and `context preview` that control a snapshot's contents. */
export const CLAIM_FIELDS = {
  context_id: listField(lineField("A record to deliver whatever its rank", { aliases: ["context_ids"] })),
  context_limit: integerField("Add no ranked record beyond this many records in all"),
  without_retrieval: booleanField(createHint`Deliver no code; needs ${citeArgument("override_reason")}`),
  override_reason: longTextField("Why the claim needs no code"),
};
