import { type Delivery, MAX_LISTED_OMISSIONS, type OmittedEntry } from "../../domain/entries/delivery.ts";
import { formatStaleness } from "../../domain/knowledge/freshness.ts";
import { formatItemSummary } from "../../domain/knowledge/items.ts";
import type { DeliveredKnowledgeItem, KnowledgeCandidates } from "../../domain/knowledge/selection.ts";
import { getByteLength } from "../../text/format.ts";
import { createFreshnessChecker } from "./source_hashes.ts";

const MAX_SUMMARY_BYTES = 300;
/** Size of the ID and punctuation on an item's line. */
const LINE_OVERHEAD_BYTES = 20;

/** Returns the titles and summaries that fit in limit, each with the freshness of its source files. */
export async function loadKnowledgeSummaries(
  { candidates, total, limit }: KnowledgeCandidates,
  checkout: string,
): Promise<Delivery<DeliveredKnowledgeItem>> {
  const checkFreshness = createFreshnessChecker(checkout);
  const delivered: DeliveredKnowledgeItem[] = [];
  const omitted: OmittedEntry[] = [];
  let usedBytes = 0;
  for (const { item, why } of candidates) {
    const { id, revision, kind, title } = item;
    const summary = formatItemSummary(item, MAX_SUMMARY_BYTES);
    let bytes = LINE_OVERHEAD_BYTES + getByteLength(title + summary);
    const freshness = await checkFreshness(usedBytes + bytes <= limit ? item.sources : []);
    bytes += getByteLength(formatStaleness(freshness));
    if (usedBytes + bytes > limit) omitted.push({ type: "knowledge", id, title, bytes, why: "over the budget" });
    else {
      delivered.push({ id, revision, kind, title, summary, ...freshness, bytes, why });
      usedBytes += bytes;
    }
  }
  return {
    delivered,
    usage: { used: usedBytes, limit },
    omitted: omitted.slice(0, MAX_LISTED_OMISSIONS),
    omittedCount: total - delivered.length,
  };
}
