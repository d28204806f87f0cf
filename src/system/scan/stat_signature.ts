/**
 * A hash of a file's size, mtime, ctime, mode and inode. An unchanged signature implies unchanged content, since no
 * program can reset ctime, unless it was racy when it was read.
 */
export type StatSignature = number;

export const ABSENT: StatSignature = -1;
export const UINT32_RANGE = 2 ** 32;

/** How long after a write another one can get the same ctime. The file system clock lags `Date.now()` by a few ticks. */
const RACY_WINDOWS_MS = { subsecond: 30, second: 1050, fat: 2050 };

/** Deno reports ctime in integer seconds. The result is not comparable with that of `readFileStat`. */
export function computeStatSignature(info: Deno.FileInfo | undefined): StatSignature {
  if (!info) return ABSENT;
  return hashStatFields(info.size, Number(info.mtime), Number(info.ctime), info.ino ?? 0, info.mode ?? 0);
}

/** Each argument is an integer. */
export function hashStatFields(size: number, mtime: number, ctime: number, inode: number, mode: number): StatSignature {
  let high = 0x811c9dc5 | 0;
  let low = 0x27d4eb2f;
  for (let index = 0; index < 5; index++) {
    const value = index === 0 ? size : index === 1 ? mtime : index === 2 ? ctime : index === 3 ? inode : mode;
    high = (mixBits(high ^ value) + value / UINT32_RANGE) | 0;
    low = mixBits((low + high) | 0) ^ value;
  }
  return (mixBits(high) >>> 12) * UINT32_RANGE + (mixBits(low) >>> 0) + 1;
}

function mixBits(word: number): number {
  const mixed = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
  return Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
}

/** Whether a write after `readAt` might leave a signature unchanged. All arguments are epoch milliseconds. */
export function isRacyTime(ctime: number, mtime: number, readAt: number): boolean {
  // FAT rounds timestamps down to an even second.
  const precision = mtime % 2000 === 0 ? "fat" : ctime % 1000 === 0 ? "second" : "subsecond";
  return ctime + RACY_WINDOWS_MS[precision] > readAt;
}
