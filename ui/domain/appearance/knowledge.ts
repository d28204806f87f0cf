import { Archive, BookCheck, FilePen, Trash2 } from "lucide-preact";
import type { KnowledgeItem } from "../../../src/domain/knowledge/items.ts";
import type { Appearance } from "../../components/appearance.ts";

export const ITEM_STATUSES: Record<KnowledgeItem["status"], Appearance> = {
  draft: { label: "Draft", icon: FilePen, tone: "violet" },
  current: { label: "Current", icon: BookCheck, tone: "good" },
  superseded: { label: "Superseded", icon: Archive, tone: "muted" },
  deleted: { label: "Deleted", icon: Trash2, tone: "muted" },
};
