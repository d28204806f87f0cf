import { KIB, MIB } from "../../../base/limits.ts";
import type { CheckoutIndex, IndexedFile } from "../../index/location.ts";
import { findLayout } from "../../index/storage/text_storage.ts";
import type { FileEntry } from "../files/file_table.ts";
import { truncateLine } from "./excerpt.ts";
import type { Snippet } from "./results.ts";

const MAX_SCAN_BYTES = 32 * MIB;
/** Opening a file takes as long as reading this many bytes. */
const OPEN_COST_BYTES = 8 * KIB;
const MAX_LINES_PER_FILE = 3;

export interface SubstringMatches {
  snippets: Snippet[];
  /** The number of files not read because `MAX_SCAN_BYTES` was reached. */
  unreadFileCount: number;
}

/** Reads files, source first, for a `fragment` that the index cannot match, such as punctuation or a partial word. */
export function searchSubstring(
  index: CheckoutIndex,
  entries: FileEntry[],
  fragment: string,
  limit: number,
): SubstringMatches {
  const pattern = new RegExp(RegExp.escape(fragment), "i");
  const files = entries.filter(({ kind }) => kind === "source").concat(entries.filter(({ kind }) => kind !== "source"));
  const snippets: Snippet[] = [];
  let remainingBytes = MAX_SCAN_BYTES;
  for (const [position, { file }] of files.entries()) {
    if (snippets.length >= limit) break;
    if (remainingBytes < 0) return { snippets, unreadFileCount: files.length - position };
    remainingBytes -= file.size + OPEN_COST_BYTES;
    if (!index.mayMatch(file.path, pattern)) continue;
    const matching = index.readText(file.path).split("\n").entries().filter(([, line]) => pattern.test(line));
    for (const [lineIndex, line] of matching.take(Math.min(MAX_LINES_PER_FILE, limit - snippets.length))) {
      snippets.push({
        ...{
          path: file.path,
          line_start: lineIndex + 1,
          line_end: lineIndex + 1,
          symbol: findEnclosingSymbol(index, file, lineIndex + 1),
        },
        ...{ snippet: truncateLine(line, [fragment.toLowerCase()]), score: 1, reasons: [`contains ${fragment}`] },
      });
    }
  }
  return { snippets, unreadFileCount: 0 };
}

function findEnclosingSymbol({ database }: CheckoutIndex, { contentId }: IndexedFile, line: number): string | null {
  const layout = findLayout(database, contentId);
  return layout?.chunkSymbols.split("\n")[layout.chunkStarts.findLastIndex((start) => start <= line)] || null;
}
