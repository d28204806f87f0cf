/**
 * A log is the masked output, as UTF-8. Above `totalBytes`, it is reduced to its head, a marker line and its tail.
 * Offsets refer to the full output, so that they stay valid when the middle is dropped.
 */
import { KIB, MIB } from "../../base/limits.ts";

export const LOG_LIMITS = { totalBytes: 16 * MIB, headBytes: 2 * MIB, tailBytes: 4 * MIB } as const;

/** The maximum distance that a truncation point moves to align with a line boundary. */
export const MAX_LINE_ALIGNMENT_BYTES = 4 * KIB;
export const NEWLINE = 0x0a;
export const GAP_MARKER = /\n\[istok: (\d+) bytes of output left out\]\n/;

export function formatGapMarker(bytes: number): string {
  return `\n[istok: ${bytes} bytes of output left out]\n`;
}

/** The nearest offset at or before `offset` (`step` -1), or at or after it (1), that is not inside a character. */
export function findCharacterBoundary(bytes: Uint8Array, offset: number, step: 1 | -1): number {
  while ((bytes[offset] & 0xc0) === 0x80 && offset + step >= 0) offset += step;
  return offset;
}

/** Drops the partial line that `bytes` may start with; of a very long one, only a partial character. */
export function dropPartialLine(bytes: Uint8Array): Uint8Array {
  const newline = bytes.subarray(0, Math.min(MAX_LINE_ALIGNMENT_BYTES, bytes.length - 1)).indexOf(NEWLINE);
  return bytes.subarray(newline >= 0 ? newline + 1 : findCharacterBoundary(bytes, 0, 1));
}

export function readRange(file: Deno.FsFile, start: number, end: number): Uint8Array {
  const bytes = new Uint8Array(Math.max(0, end - start));
  file.seekSync(start, Deno.SeekMode.Start);
  let filled = 0;
  for (let count; filled < bytes.length && (count = file.readSync(bytes.subarray(filled)));) filled += count;
  return bytes.subarray(0, filled);
}
