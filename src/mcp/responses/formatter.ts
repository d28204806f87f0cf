import type { CallToolResult } from "@modelcontextprotocol/server";
import { type Clock, SYSTEM_CLOCK } from "../../base/clock.ts";
import type { IstokError } from "../../base/errors.ts";
import type { HintText } from "../../base/hints.ts";
import type { TaskUpdate } from "../../domain/steering/task_updates.ts";
import { toEnvelope } from "../../ops/framework/envelope.ts";
import { escapeControlCharacters, formatBytes, getByteLength } from "../../text/format.ts";
import { renderResult } from "../../views/style.ts";
import type { Tool, ToolRegistry } from "../tools/registry.ts";
import { renderHintForModel } from "./hints.ts";
import { PageCache } from "./page_cache.ts";
import { createModelStyle, truncateAtLineBreak } from "./style.ts";
import { computeJsonBytes, truncateResult } from "./truncate.ts";

const MAX_RESPONSE_BYTES = 10_000;
const MAX_CLAIM_BYTES = 20_000;
const CLAIM_COMMANDS = ["task claim", "task start"];
/** Bytes reserved in a truncated response for the truncation note. */
const TRUNCATION_NOTE_BYTES = 200;

type Input = Record<string, unknown>;

/** A response before truncation to `limit` bytes. In JSON mode, `text` is the serialization of `data`. */
export interface UntruncatedResponse {
  text: string;
  data?: object;
  limit: number;
  isError?: boolean;
}

/** Formats results and errors as text or JSON tool results, small enough that clients do not truncate them. */
export class ResponseFormatter {
  readonly #pageCache = new PageCache();

  constructor(
    private readonly registry: ToolRegistry,
    private readonly json: boolean,
    private readonly clock: Clock = SYSTEM_CLOCK,
  ) {}

  formatResult(tool: Tool, result: unknown, input: Input): UntruncatedResponse {
    const limit = CLAIM_COMMANDS.includes(tool.command) ? MAX_CLAIM_BYTES : MAX_RESPONSE_BYTES;
    if (this.json) return createJsonResponse(result as object, limit);
    const style = createModelStyle(this.clock, (text) => renderHintForModel(text, tool, this.registry));
    return { text: renderResult(tool.operation, result, style, input), limit };
  }

  formatError(error: IstokError, tool: Tool | undefined): UntruncatedResponse {
    const message = renderHintForModel(error.structuredMessage, tool, this.registry);
    const hint = renderHintForModel(error.structuredHint, tool, this.registry);
    const text = escapeControlCharacters(`error (${error.code}): ${message}\nhint: ${hint}`);
    return { ...this.formatNotice(text, toEnvelope({ error: { ...error.toReport(), message, hint } })), isError: true };
  }

  /** Puts the task's updates first. They raise the limit, so that they never displace the response. */
  prependUpdates(
    response: UntruncatedResponse,
    tool: Tool,
    { text, updates }: { text: HintText; updates: TaskUpdate[] },
  ): UntruncatedResponse {
    const prefix = escapeControlCharacters(renderHintForModel(text, tool, this.registry));
    const limit = response.limit + getByteLength(prefix);
    if (!response.data) return { ...response, text: `${prefix}\n\n${response.text}`, limit };
    return { ...response, ...createJsonResponse({ task_updates: updates, ...response.data }, limit) };
  }

  /** Formats a server-generated response: `data` in JSON mode, and `text` otherwise. */
  formatNotice(text: string, data: object): UntruncatedResponse {
    return this.json ? createJsonResponse(data, MAX_RESPONSE_BYTES) : { text, limit: MAX_RESPONSE_BYTES };
  }

  /** Formats the next page of a truncated response. */
  formatPage(page: string): UntruncatedResponse {
    const { text, next } = this.#pageCache.read(page, (rest) => {
      let part = truncateAtLineBreak(rest, MAX_RESPONSE_BYTES - TRUNCATION_NOTE_BYTES);
      while (this.json && computeJsonBytes(part) > MAX_RESPONSE_BYTES - TRUNCATION_NOTE_BYTES) {
        part = truncateAtLineBreak(part, getByteLength(part) * 0.9);
      }
      return part;
    });
    return this.formatNotice(next ? `${text}\n[Cut here. The rest: ${next}]` : text, { text, next });
  }

  toToolResult(response: UntruncatedResponse): CallToolResult {
    const { text, data } = isWithinLimit(response) ? response : this.#truncate(response);
    return {
      content: [{ type: "text", text }],
      ...data && { structuredContent: data as Input },
      ...response.isError && { isError: true },
    };
  }

  #truncate({ text, data, limit }: UntruncatedResponse): UntruncatedResponse {
    if (data) {
      const { value, cut: truncatedPaths } = truncateResult(JSON.parse(text), limit - TRUNCATION_NOTE_BYTES);
      return createJsonResponse({
        ...value,
        truncated: { fields: truncatedPaths, whole_json: this.#pageCache.add(text, 0) },
      }, limit);
    }
    // The last line is the next step, so it is preserved.
    const lastLine = text.slice(text.lastIndexOf("\n") + 1);
    const suffix = getByteLength(lastLine) < limit / 10 ? `\n${lastLine}` : "";
    const prefix = truncateAtLineBreak(text, limit - TRUNCATION_NOTE_BYTES - getByteLength(suffix));
    const rest = `${formatBytes(getByteLength(text) - getByteLength(prefix))} more: ${
      this.#pageCache.add(text, prefix.length)
    }`;
    return { text: `${prefix}\n[Cut here. ${rest}]${suffix}`, limit };
  }
}

export function isWithinLimit({ text, limit }: UntruncatedResponse): boolean {
  return getByteLength(text) < limit;
}

function createJsonResponse(data: object, limit: number): UntruncatedResponse {
  return { text: JSON.stringify(data), data, limit };
}
