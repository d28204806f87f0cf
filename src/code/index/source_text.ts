import { LIMITS } from "../../base/limits.ts";
import { lstatIfPresent } from "../../system/fs/files.ts";

const decoder = new TextDecoder();

/** Returns undefined if `path` is no longer a readable regular file within `maxBytes`. */
export function readSource(
  path: string,
  maxBytes: number = LIMITS.indexedFileBytes,
): Uint8Array<ArrayBuffer> | undefined {
  const info = lstatIfPresent(path);
  if (!info?.isFile || info.size > maxBytes) return undefined;
  try {
    return Deno.readFileSync(path);
  } catch {
    return undefined;
  }
}

export function decodeSource(bytes: Uint8Array | undefined): string {
  return decoder.decode(bytes).replaceAll("\r\n", "\n");
}

export function countLines(text: string): number {
  let lineCount = text === "" || text.endsWith("\n") ? 0 : 1;
  for (let offset = text.indexOf("\n"); offset >= 0; offset = text.indexOf("\n", offset + 1)) lineCount++;
  return lineCount;
}
