import { KIB } from "../../base/limits.ts";
import { escapeControlCharacters } from "../../text/format.ts";
import { createPainter, writeText } from "./output.ts";

const BAR_WIDTH = 24;
const CLEAR_LINE = "\r\x1b[K";

/** Streams command output and progress messages to stderr, if stderr is a terminal. */
export class LiveOutput {
  readonly #isEnabled = Deno.stderr.isTerminal();
  #isBarVisible = false;
  #isMidLine = false;
  #characterCount = 0;

  /** True if command output was printed and is short enough that an excerpt would only repeat it. */
  get isOutputVisible(): boolean {
    return this.#characterCount > 0 && this.#characterCount <= 4 * KIB;
  }

  readonly writeOutput = (text: string): void => {
    if (!this.#isEnabled || !text) return;
    if (this.#isBarVisible) this.finish();
    writeText(Deno.stderr, text);
    this.#characterCount += text.length;
    this.#isMidLine = !text.endsWith("\n");
  };

  readonly reportProgress = (message: string, done?: number, total?: number): void => {
    if (!this.#isEnabled) return;
    this.finish();
    const paint = createPainter(Deno.stderr);
    if (done === undefined || !total) {
      return writeText(Deno.stderr, `${paint("quiet", escapeControlCharacters(message))}\n`);
    }
    const filled = Math.round(BAR_WIDTH * Math.min(1, done / total));
    const bar = paint("accent", "━".repeat(filled)) + paint("quiet", "─".repeat(BAR_WIDTH - filled));
    writeText(Deno.stderr, `${escapeControlCharacters(message)} ${bar} ${done}/${total}`);
    this.#isBarVisible = true;
  };

  /** Moves the cursor to the start of an empty line. */
  finish(): void {
    if (this.#isBarVisible) writeText(Deno.stderr, CLEAR_LINE);
    else if (this.#isMidLine) writeText(Deno.stderr, "\n");
    this.#isBarVisible = this.#isMidLine = false;
  }
}
