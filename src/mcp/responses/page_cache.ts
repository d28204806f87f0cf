import { IstokError } from "../../base/errors.ts";
import { setLruEntry } from "../../base/lru.ts";
import { truncateToLine } from "../../text/format.ts";
import { PAGING_TOOL } from "../tools/registry.ts";
import { formatToolCall } from "./hints.ts";

const MAX_CACHED_RESPONSES = 8;

/** Caches the most recent truncated responses, so that the remainder can be read without rerunning the operation. */
export class PageCache {
  readonly #texts = new Map<number, string>();
  #lastId = 0;

  /** Caches `text` and returns the tool call that reads it from `offset`. */
  add(text: string, offset: number): string {
    setLruEntry(this.#texts, ++this.#lastId, text, MAX_CACHED_RESPONSES);
    return formatPageCall(this.#lastId, offset);
  }

  /** Reads `page` ("ID@OFFSET"). `truncate` returns the prefix of its argument that fits in a response. */
  read(page: string, truncate: (rest: string) => string): { text: string; next?: string } {
    const [, responseId, start] = (page.match(/^(\d+)@(\d+)$/) ?? []).map(Number);
    const fullText = this.#texts.get(responseId);
    if (fullText === undefined || start >= fullText.length) {
      const message = `There is no page "${
        truncateToLine(page, 40)
      }": only the latest ${MAX_CACHED_RESPONSES} truncated responses are cached.`;
      throw new IstokError("not_found", message, "Omit `page`, or read the task or item again for a new one.");
    }
    const text = truncate(fullText.slice(start));
    const end = start + text.length;
    return end < fullText.length ? { text, next: formatPageCall(responseId, end) } : { text };
  }
}

function formatPageCall(responseId: number, offset: number): string {
  return formatToolCall(PAGING_TOOL, { page: `${responseId}@${offset}` });
}
