import { computeHash } from "../fs/hashing.ts";

/** A path whose entry (its mode and hash) differs between two manifests. Undefined means that it is absent. */
export interface ManifestDifference {
  path: string;
  before: string | undefined;
  after: string | undefined;
}

interface ManifestRecord {
  path: string;
  entry: string;
  /** The offset of the next record. */
  end: number;
}

const MIN_BLOCK_LENGTH = 256;

export function formatManifestEntry({ mode, hash }: { mode: number; hash: string }): string {
  return `${mode.toString(8)} ${hash}`;
}

/**
 * An immutable map from path to entry. It is one string of "MODE HASH PATH\0" records sorted by path, so that loading,
 * hashing and comparing it cost no allocation for each file.
 */
export class Manifest {
  constructor(readonly text: string = "") {}

  /** `entries` must be sorted by path. */
  static fromEntries(entries: Iterable<readonly [path: string, entry: string]>): Manifest {
    return new Manifest(Array.from(entries, ([path, entry]) => formatRecord(path, entry)).join(""));
  }

  get count(): number {
    let count = 0;
    for (let offset = 0; offset < this.text.length; count++) offset = this.text.indexOf("\0", offset) + 1;
    return count;
  }

  computeFingerprint(): Promise<string> {
    return computeHash(this.text);
  }

  get(path: string): string | undefined {
    const record = this.#readRecord(this.#findOffset(path));
    return record?.path === path ? record.entry : undefined;
  }

  *entries(): Generator<[path: string, entry: string]> {
    for (let record = this.#readRecord(0); record; record = this.#readRecord(record.end)) {
      yield [record.path, record.entry];
    }
  }

  values(): Iterable<string> {
    return this.entries().map(([, entry]) => entry);
  }

  listPathsWithMode(mode: number): string[] {
    // Searching for a string is several times as fast as matching the pattern at each record.
    if (!this.text.includes(`${mode} `)) return [];
    const pattern = new RegExp(`(?:^|\\0)${mode} \\S* ([^\\0]*)`, "g");
    return Array.from(this.text.matchAll(pattern), ([, path]) => path);
  }

  listPathsContaining(fragment: string): string[] {
    const paths: string[] = [];
    for (let offset = 0; (offset = this.text.indexOf(fragment, offset)) >= 0;) {
      const { path, end } = this.#readRecord(this.text.lastIndexOf("\0", offset) + 1)!;
      if (path.includes(fragment)) paths.push(path);
      offset = end;
    }
    return paths;
  }

  /** Returns a manifest with the entries of `delta`, in which null removes a path. */
  apply(delta: ReadonlyMap<string, string | null>): Manifest {
    if (delta.size === 0) return this;
    const parts: string[] = [];
    let copiedLength = 0;
    for (const path of [...delta.keys()].sort()) {
      const offset = this.#findOffset(path);
      const record = this.#readRecord(offset);
      const entry = delta.get(path);
      parts.push(this.text.slice(copiedLength, offset), entry ? formatRecord(path, entry) : "");
      copiedLength = record?.path === path ? record.end : offset;
    }
    return new Manifest([...parts, this.text.slice(copiedLength)].join(""));
  }

  /**
   * Returns the differences from this manifest to `other`, sorted by path, and stops once there are more than `limit`.
   * It skips equal records in growing blocks.
   */
  diff(other: Manifest, limit: number = Infinity): ManifestDifference[] {
    if (other === this) return [];
    const differences: ManifestDifference[] = [];
    let [offset, otherOffset, blockLength] = [0, 0, 0];
    while ((offset < this.text.length || otherOffset < other.text.length) && differences.length <= limit) {
      const length = (this.text.indexOf("\0", offset + blockLength) + 1 || this.text.length) - offset;
      const block = this.text.slice(offset, offset + length);
      if (length > 0 && block === other.text.slice(otherOffset, otherOffset + length)) {
        [offset, otherOffset] = [offset + length, otherOffset + length];
        blockLength = Math.max(MIN_BLOCK_LENGTH, blockLength * 2);
      } else if (blockLength > 0) blockLength = blockLength > MIN_BLOCK_LENGTH ? blockLength >> 2 : 0;
      else {
        const [record, otherRecord] = [this.#readRecord(offset), other.#readRecord(otherOffset)];
        const { path } = !otherRecord || (record && record.path < otherRecord.path) ? record! : otherRecord;
        const [before, after] = [record, otherRecord].map((side) => side?.path === path ? side : undefined);
        differences.push({ path, before: before?.entry, after: after?.entry });
        [offset, otherOffset] = [before?.end ?? offset, after?.end ?? otherOffset];
      }
    }
    return differences;
  }

  /** Returns the offset of the first record whose path is not less than `path`. */
  #findOffset(path: string): number {
    let [low, high] = [0, this.text.length];
    while (low < high) {
      const start = this.text.lastIndexOf("\0", ((low + high) >> 1) - 1) + 1;
      const record = this.#readRecord(start)!;
      if (record.path < path) low = record.end;
      else high = start;
    }
    return low;
  }

  #readRecord(offset: number): ManifestRecord | undefined {
    const { text } = this;
    if (offset >= text.length) return undefined;
    const modeEnd = text.indexOf(" ", offset);
    const hashEnd = text.indexOf(" ", modeEnd + 1);
    const pathEnd = text.indexOf("\0", hashEnd);
    const entry = Number(text.slice(offset, modeEnd)).toString(8) + text.slice(modeEnd, hashEnd);
    return { path: text.slice(hashEnd + 1, pathEnd), entry, end: pathEnd + 1 };
  }
}

/** Released fingerprints hash the mode in decimal, while released manifests store it in octal. */
function formatRecord(path: string, entry: string): string {
  return `${parseInt(entry, 8)}${entry.slice(entry.indexOf(" "))} ${path}\0`;
}
