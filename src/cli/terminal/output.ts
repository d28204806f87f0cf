import { getErrorMessage, IstokError } from "../../base/errors.ts";
import { toEnvelope } from "../../ops/framework/envelope.ts";
import { writeAllSync } from "../../system/fs/write.ts";
import { escapeControlCharacters } from "../../text/format.ts";
import type { Tone } from "../../views/style.ts";

export type Stream = typeof Deno.stdout | typeof Deno.stderr;

const ANSI_CODES: Record<Tone, number> = { strong: 1, quiet: 2, bad: 31, good: 32, warning: 33, accent: 36 };
const encoder = new TextEncoder();

/** Writes `text` to `stream`. Ignores a broken pipe, which occurs when a reader such as `head` exits. */
export function writeText(stream: Stream, text: string): void {
  try {
    writeAllSync(stream, encoder.encode(text));
  } catch (error) {
    if (error instanceof Deno.errors.BrokenPipe) return;
    const hint = "The command may have taken effect. Check that before you repeat it with its output sent elsewhere.";
    throw new IstokError("storage_failed", `Cannot write the output: ${getErrorMessage(error)}.`, hint);
  }
}

export function writeLine(stream: Stream, text: string): void {
  if (text) writeText(stream, `${text}\n`);
}

function isColorEnabled(stream: Stream): boolean {
  return stream.isTerminal() && !Deno.env.get("NO_COLOR") && Deno.env.get("TERM") !== "dumb";
}

export function createPainter(stream: Stream): (tone: Tone, text: string) => string {
  return isColorEnabled(stream)
    ? (tone, text) => text && `\x1b[${ANSI_CODES[tone]}m${text}\x1b[0m`
    : (_tone, text) => text;
}

/** Prints `error`. If `isOutputVisible`, omits the paragraphs after the first, which quote command output. */
export function printError(error: IstokError, json: boolean, isOutputVisible: boolean): void {
  if (json) return writeLine(Deno.stderr, JSON.stringify(toEnvelope({ error: error.toReport() })));
  const paint = createPainter(Deno.stderr);
  const message = isOutputVisible ? error.message.split("\n\n")[0] : error.message;
  writeLine(Deno.stderr, `${paint("bad", `error (${error.code}):`)} ${escapeControlCharacters(message)}`);
  if (typeof error.details.stack === "string") writeLine(Deno.stderr, error.details.stack);
  writeLine(Deno.stderr, `${paint("accent", "hint:")} ${escapeControlCharacters(error.hint)}`);
}
