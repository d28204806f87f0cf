import { IstokError } from "../../base/errors.ts";
import { citeCommand, createHint } from "../../base/hints.ts";
import { getShortId } from "../../base/ids.ts";
import type { Tx } from "../../store/store.ts";
import { checkSuccessor, reviseEntry } from "../entries/editing.ts";
import { formatEntryName } from "../entries/entry_table.ts";
import { KNOWLEDGE_TABLE, type KnowledgeItem, type Source } from "./items.ts";

/** Records a review of item. `sources` must contain the current file hashes. */
export function reviewItem(tx: Tx, item: KnowledgeItem, sources: Source[], note?: string): KnowledgeItem {
  assertNotSuperseded(item, "reviewed");
  return reviseEntry(tx, KNOWLEDGE_TABLE, item, { ...buildReviewFields(tx), sources }, "reviewed", note);
}

/** Sets a draft's status to `current`. If it has no review, records tx.actor as the reviewer. */
export function promoteItem(tx: Tx, item: KnowledgeItem, note?: string): KnowledgeItem {
  assertNotSuperseded(item, "promoted");
  if (item.status === "current") return item;
  return reviseEntry(
    tx,
    KNOWLEDGE_TABLE,
    item,
    { ...item.reviewed_at ? {} : buildReviewFields(tx), status: "current" },
    "promoted",
    note,
  );
}

/** Marks item as superseded and promotes successor, so that the topic always has a current item. */
export function supersedeItem(
  tx: Tx,
  item: KnowledgeItem,
  successor: KnowledgeItem,
  note?: string,
): [item: KnowledgeItem, successor: KnowledgeItem] {
  checkSuccessor(KNOWLEDGE_TABLE, successor, item);
  assertNotSuperseded(item, "superseded again");
  return [
    reviseEntry(tx, KNOWLEDGE_TABLE, item, { status: "superseded", superseded_by: successor.id }, "superseded", note),
    promoteItem(tx, successor, note),
  ];
}

function buildReviewFields({ actor, now }: Tx): Partial<KnowledgeItem> {
  return { reviewed_by: actor.name, reviewed_at: now };
}

function assertNotSuperseded(item: KnowledgeItem, action: string): void {
  if (!item.superseded_by) return;
  const message = `${formatEntryName(KNOWLEDGE_TABLE, item)} is superseded, so it cannot be ${action}.`;
  const hint = createHint`See its successor with ${
    citeCommand("knowledge show", { id: getShortId(item.superseded_by) })
  }.`;
  throw new IstokError("invalid_transition", message, hint);
}
