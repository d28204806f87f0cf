import { isUtf8 } from "node:buffer";
import { getErrorMessage, IstokError } from "../../base/errors.ts";
import { citeCommand, createHint } from "../../base/hints.ts";
import { LIMITS, MIB } from "../../base/limits.ts";
import { formatBytes } from "../../text/format.ts";

/** A file to import, with any byte order mark removed. */
export interface Source {
  path: string;
  text: string;
}

/** The object keys and array indexes that lead to a value in a file. */
export type JsonPath = (string | number)[];

/** An invalid value in imported data. A caller that knows the file and line converts it with `toLocatedError`. */
export class ImportValidationError extends Error {
  constructor(
    message: string,
    readonly jsonPath: JsonPath = [],
    readonly code: "invalid_argument" | "limit_exceeded" = "invalid_argument",
  ) {
    super(message);
  }

  toLocatedError(path: string, line: number): IstokError {
    const message = `Cannot import ${path}:${line}: ${this.message}. Nothing was changed.`;
    const hint = createHint`Correct line ${line}, then run ${citeCommand("import")} again.`;
    return new IstokError(this.code, message, hint, { file: path, line });
  }
}

export function computeLineNumber(text: string, offset: number): number {
  let line = 1;
  for (let end = text.indexOf("\n"); end >= 0 && end < offset; end = text.indexOf("\n", end + 1)) line++;
  return line;
}

export function assertWithinImportLimit(path: string, bytes: number): void {
  if (bytes <= LIMITS.importBytes) return;
  const message = `Cannot import ${path}: it is over the limit of ${formatBytes(LIMITS.importBytes)}.`;
  throw new IstokError(
    "limit_exceeded",
    message,
    createHint`Split it; ${citeCommand("export")} can write one project at a time.`,
  );
}

/** Reads a file, or standard input for `-`. */
export function readSource(path: string): Source {
  const bytes = readBytes(path);
  const text = new TextDecoder().decode(bytes);
  if (isUtf8(bytes)) return { path, text };
  if (text.startsWith("SQLite format")) {
    const hint = createHint`For a backup of Istok's, write a bundle first: ${
      citeCommand("export", { all: true, database: "FILE", output: "BUNDLE" })
    }.`;
    throw new IstokError("invalid_argument", `Cannot import ${path}: it is a database.`, hint);
  }
  const line = computeLineNumber(text, text.indexOf("\uFFFD"));
  throw new ImportValidationError("it is not UTF-8 text").toLocatedError(path, line);
}

export function readBytes(path: string): Uint8Array {
  try {
    if (path === "-") return readUpToLimit(path, Deno.stdin, 0);
    using file = Deno.openSync(path);
    return readUpToLimit(path, file, file.statSync().size);
  } catch (error) {
    if (error instanceof IstokError) throw error;
    const code = error instanceof Deno.errors.NotFound ? "not_found" : "invalid_argument";
    throw new IstokError(
      code,
      `Cannot read ${path}: ${getErrorMessage(error)}`,
      createHint`See ${citeCommand("import", { help: true })}.`,
    );
  }
}

/** A pipe's size is unknown in advance, so the limit is also checked after each read. */
function readUpToLimit(path: string, file: Pick<Deno.FsFile, "readSync">, knownSize: number): Uint8Array {
  assertWithinImportLimit(path, knownSize);
  let buffer = new Uint8Array((knownSize || MIB) + 1);
  let size = 0;
  for (let bytesRead; (bytesRead = file.readSync(buffer.subarray(size)));) {
    assertWithinImportLimit(path, size += bytesRead);
    if (size === buffer.length) buffer = new Uint8Array(buffer.buffer.transfer(2 * size));
  }
  return buffer.subarray(0, size);
}
