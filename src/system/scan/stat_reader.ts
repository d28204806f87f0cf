import { joinPath } from "../../base/paths.ts";
import { lstatIfPresent, statIfPresent } from "../fs/files.ts";
import {
  ABSENT,
  computeStatSignature,
  hashStatFields,
  isRacyTime,
  type StatSignature,
  UINT32_RANGE,
} from "./stat_signature.ts";

const AT_FDCWD = -100;
const AT_SYMLINK_NOFOLLOW = 0x100;
const STATX_BASIC_STATS = 0x7ff;
const O_CLOEXEC = 0x80000;
/** The indexes of 32-bit words in `struct statx`, whose layout is the same on every architecture. */
const [MODE, INODE, SIZE, CTIME, CTIME_NANOSECONDS, MTIME, MTIME_NANOSECONDS] = [7, 8, 10, 24, 26, 28, 30];
const STATX_WORD_COUNT = 64;

const LIBC_SYMBOLS = {
  open: { parameters: ["buffer", "i32"], result: "i32" },
  close: { parameters: ["i32"], result: "i32" },
  statx: { parameters: ["i32", "buffer", "i32", "u32", "buffer"], result: "i32", optional: true },
} as const;
type Libc = Deno.DynamicLibrary<typeof LIBC_SYMBOLS>["symbols"];

export interface ExactStat {
  ctime: [seconds: number, nanoseconds: number];
  mtime: [seconds: number, nanoseconds: number];
  /** The low 32 bits, as in git's index. */
  inode: number;
  size: number;
  mode: number;
}

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
const words = new Uint32Array(STATX_WORD_COUNT);
let loadedLibc: Libc | null | undefined;

/** Returns null if the system does not provide or permit statx. */
function loadLibc(): Libc | null {
  if (loadedLibc !== undefined) return loadedLibc;
  const symbols = Deno.build.os === "linux" ? Deno.dlopen("libc.so.6", LIBC_SYMBOLS).symbols : null;
  const hasStatx = symbols?.statx?.(AT_FDCWD, encoder.encode("/\0"), 0, STATX_BASIC_STATS, words) === 0;
  return loadedLibc = hasStatx ? symbols : null;
}

/**
 * Reads stat signatures, with statx where there is one. That takes half the time of `Deno.lstatSync`, and has ctime in
 * nanoseconds, so that a file is racy for milliseconds instead of a second.
 */
export class StatReader {
  /** Whether the last signature that was read is racy. */
  isRacy = false;
  readonly #libc = loadLibc();
  readonly #descriptor: number;
  readonly #startedAt = Date.now();

  /** Paths are absolute, or relative to `root` if it is given. */
  constructor(readonly root?: string) {
    this.#descriptor = this.#libc && root ? this.#libc.open(encoder.encode(`${root}\0`), O_CLOEXEC) : -1;
  }

  /** `path` ends with NUL. */
  readSignature(path: Uint8Array, followsSymlink = false): StatSignature {
    if (!this.#libc) return this.#readWithDeno(decoder.decode(path.slice(0, -1)), followsSymlink);
    const flags = followsSymlink ? 0 : AT_SYMLINK_NOFOLLOW;
    this.isRacy = false;
    if (this.#libc.statx!(this.#descriptor, path as Uint8Array<ArrayBuffer>, flags, STATX_BASIC_STATS, words) !== 0) {
      return ABSENT;
    }
    const ctime = words[CTIME] * 1e3 + words[CTIME_NANOSECONDS] / 1e6;
    const mtime = words[MTIME] * 1e3 + words[MTIME_NANOSECONDS] / 1e6;
    this.isRacy = isRacyTime(ctime, mtime, this.#startedAt);
    return hashStatFields(
      words[SIZE] + words[SIZE + 1] * UINT32_RANGE,
      Math.floor(mtime),
      (words[CTIME] & 0xfffff) * UINT32_RANGE + words[CTIME_NANOSECONDS],
      words[INODE] + words[INODE + 1] * UINT32_RANGE,
      words[MODE] & 0xffff,
    );
  }

  /** Returns the fields of the last file that was found, or undefined without statx. */
  getLastStat(): ExactStat | undefined {
    return this.#libc
      ? {
        ctime: [words[CTIME], words[CTIME_NANOSECONDS]],
        mtime: [words[MTIME], words[MTIME_NANOSECONDS]],
        inode: words[INODE],
        size: words[SIZE] + words[SIZE + 1] * UINT32_RANGE,
        mode: words[MODE] & 0xffff,
      }
      : undefined;
  }

  #readWithDeno(path: string, followsSymlink: boolean): StatSignature {
    const info = (followsSymlink ? statIfPresent : lstatIfPresent)(joinPath(this.root ?? "/", path));
    this.isRacy = !!info && isRacyTime(info.ctime?.getTime() ?? Infinity, Number(info.mtime), this.#startedAt);
    return computeStatSignature(info);
  }

  [Symbol.dispose](): void {
    if (this.#descriptor >= 0) this.#libc!.close(this.#descriptor);
  }
}

export interface FileStat {
  statSignature: StatSignature;
  /** True if an equal statSignature does not imply equal content, so that the file is read again. */
  isRacy: boolean;
}

/** Stats the absolute `path`, following symlinks. */
export function readFileStat(path: string): FileStat {
  using reader = new StatReader();
  return { statSignature: reader.readSignature(encoder.encode(`${path}\0`), true), isRacy: reader.isRacy };
}
