import { findPartialSecretStart, findSecrets } from "./masking.ts";
import { MAX_SECRET_LENGTH } from "./secrets/patterns.ts";
import { maskSpans, type Span, type Syntax } from "./secrets/spans.ts";
import { listEncodings } from "./secrets/values.ts";

/** The length of flushed text retained to detect a secret by its preceding context. */
const CONTEXT_LENGTH = 512;

/** Masks text that arrives in chunks. It buffers only a possible prefix of a secret, so output is not delayed. */
export class StreamMasker {
  readonly #secrets: string[];
  #context = "";
  #buffered = "";

  constructor(secrets: readonly string[], private readonly syntax: Syntax = "text") {
    this.#secrets = secrets.flatMap(listEncodings);
  }

  /** Returns the masked text that is safe to show so far. */
  push(chunk: string): string {
    const text = this.#context + this.#buffered + chunk;
    return this.#flush(text, findPartialSecretStart(text, this.#secrets));
  }

  /** Flushes the buffered text and returns it masked. */
  end(): string {
    const text = this.#context + this.#buffered;
    return this.#flush(text, text.length);
  }

  #flush(text: string, safeEnd: number): string {
    const spans = findSecrets(text, this.#secrets, this.syntax);
    const split = spans.find(([start, end]) => start < safeEnd && safeEnd < end);
    if (split) safeEnd = safeEnd - split[0] <= MAX_SECRET_LENGTH ? split[0] : split[1];
    const from = this.#context.length;
    const to = Math.max(from, safeEnd);
    this.#context = text.slice(Math.max(0, to - CONTEXT_LENGTH), to);
    this.#buffered = text.slice(to);
    const flushedSpans = spans.filter(([start, end]) => end > from && start < to)
      .map(([start, end]): Span => [Math.max(0, start - from), end - from]);
    return maskSpans(text.slice(from, to), flushedSpans);
  }
}
