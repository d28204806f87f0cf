import type { Tx } from "../../store/store.ts";

/** The fields of a stored snapshot that contain records and knowledge items. */
interface SnapshotEntries {
  records?: { id: string; private?: boolean }[];
  knowledge?: { id: string }[];
  left_out?: { id: string }[];
}

/** Removes entries that are private now or were private at delivery. Apply to any snapshot that leaves the store. */
export function excludePrivateEntries<Snapshot extends SnapshotEntries>(tx: Tx, snapshot: Snapshot): Snapshot {
  const sql = "SELECT private FROM records WHERE id = :id UNION ALL SELECT private FROM knowledge WHERE id = :id";
  const isPublic = (entry: { id: string; private?: boolean }): boolean =>
    !entry.private && !tx.db.value(sql, { id: entry.id });
  const { records, knowledge, left_out } = snapshot;
  return {
    ...snapshot,
    records: records?.filter(isPublic),
    knowledge: knowledge?.filter(isPublic),
    left_out: left_out?.filter(isPublic),
  };
}
