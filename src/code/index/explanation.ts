import { lstatIfPresent } from "../../system/fs/files.ts";
import { getParentPrefix } from "../../system/scan/rules.ts";
import { pluralize } from "../../text/format.ts";
import type { CheckoutIndex } from "./checkout_index.ts";
import { countSymbols, findDegradation } from "./contents.ts";
import type { IndexedFile } from "./file_list.ts";
import { type Degradation, DEGRADATIONS, SKIP_REASONS, type SkipReason } from "./reasons.ts";

export interface Explanation {
  path: string;
  indexed: boolean;
  /** Null if the path is fully indexed. */
  reason: SkipReason | Degradation | "pending" | "ignored" | "empty" | "not_a_file" | "not_found" | null;
  detail: string;
}

/** Explains whether and why a file or directory is indexed. `path` is relative to the checkout. */
export function explainPath(index: CheckoutIndex, path: string): Explanation {
  const file = index.files.get(path);
  if (file) return explainIndexedFile(index, file);
  const explainExclusion = (reason: Explanation["reason"], detail: string): Explanation => (
    { path, indexed: false, reason, detail: `not indexed: ${detail}` }
  );

  const directory = path && `${path}/`;
  for (let ancestor = directory; ancestor; ancestor = getParentPrefix(ancestor)) {
    const reason = index.skipped.get(ancestor) ?? index.skipped.get(ancestor.slice(0, -1));
    if (reason) {
      return explainExclusion(reason, (ancestor === directory ? "" : `it is in ${ancestor}, `) + SKIP_REASONS[reason]);
    }
  }
  const indexedCount = index.files.keys().filter((filePath) => filePath.startsWith(directory)).toArray().length;
  const skippedCount = index.skipped.keys().filter((filePath) => filePath.startsWith(directory)).toArray().length;
  if (indexedCount + skippedCount > 0) {
    const detail = `a directory with ${pluralize(indexedCount, "file")} indexed and ${skippedCount} skipped`;
    return { path, indexed: indexedCount > 0, reason: null, detail };
  }
  const info = lstatIfPresent(`${index.root}/${path}`);
  if (!info) return explainExclusion("not_found", "there is no such file");
  if (info.isDirectory) {
    return explainExclusion("empty", "a directory that is ignored, empty, or contains only ignored files");
  }
  if (!info.isFile && !info.isSymlink) return explainExclusion("not_a_file", "a pipe, socket or device");
  return explainExclusion(
    "ignored",
    "ignored by git's rules (`git check-ignore -v` names the rule), or Istok's own data",
  );
}

function explainIndexedFile(
  { database, pending }: CheckoutIndex,
  { path, contentId, language, lines }: IndexedFile,
): Explanation {
  if (pending.has(path)) {
    return { path, indexed: true, reason: "pending", detail: "indexed as text, and not parsed yet" };
  }
  const reason = findDegradation(database, contentId) ?? null;
  const kind = language ? `${language}, ${pluralize(countSymbols(database, [contentId]), "symbol")}` : "text";
  const description = reason ? `text only, since ${DEGRADATIONS[reason]}` : `${kind}, ${pluralize(lines, "line")}`;
  return { path, indexed: true, reason, detail: `indexed as ${description}` };
}
