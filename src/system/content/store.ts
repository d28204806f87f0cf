import { MINUTE } from "../../base/time.ts";
import {
  listDirectory,
  PRIVATE_DIRECTORY_OPTIONS,
  PRIVATE_FILE_OPTIONS,
  removeIfPresent,
  statIfPresent,
} from "../fs/files.ts";
import { computeHash } from "../fs/hashing.ts";
import { FileReplacement } from "../fs/write.ts";

export type Content = Uint8Array<ArrayBuffer>;

/** A file as a scan records it. */
export interface FileVersion {
  readonly hash: string;
  readonly mode: number;
}

/** Content is stored before the transaction that refers to it, so a recent entry may be about to be referenced. */
const MIN_GARBAGE_AGE_MS = MINUTE;

/** File contents by their hash in a scan, one file each. */
export class ContentStore {
  constructor(readonly directory: string) {}

  read(hash: string): Content | undefined {
    const path = this.#getPath(hash);
    return statIfPresent(path)?.isFile ? Deno.readFileSync(path) : undefined;
  }

  /** Returns whether `hash` is stored intact, and protects it from a concurrent garbage collection. */
  async retain(hash: string): Promise<boolean> {
    const content = this.read(hash);
    if (!content) return false;
    // Entries are not synced to disk, so a power failure can truncate one.
    if (await computeHash(content) === hash) {
      Deno.utimeSync(this.#getPath(hash), new Date(), new Date());
      return true;
    }
    Deno.removeSync(this.#getPath(hash));
    return false;
  }

  /** `hash` must be `computeHash(content)`. */
  write(hash: string, content: Content): void {
    Deno.mkdirSync(this.directory, PRIVATE_DIRECTORY_OPTIONS);
    using replacement = new FileReplacement(this.#getPath(hash), this.#getTempPath());
    Deno.writeFileSync(replacement.tempPath, content, PRIVATE_FILE_OPTIONS);
    replacement.commit();
  }

  /** Creates a directory that disposal removes, or garbage collection after a crash. */
  createTempDirectory(): { path: string } & Disposable {
    const path = this.#getTempPath();
    Deno.mkdirSync(path, PRIVATE_DIRECTORY_OPTIONS);
    return { path, [Symbol.dispose]: () => removeIfPresent(path) };
  }

  /** Returns the paths of the entries that are not in `referencedHashes`, and of temporary files. */
  listGarbage(referencedHashes: ReadonlySet<string>, now: number): string[] {
    return listDirectory(this.directory).filter((name) => {
      if (referencedHashes.has(name)) return false;
      const ageMs = now - Number(statIfPresent(`${this.directory}/${name}`)?.mtime);
      return ageMs >= MIN_GARBAGE_AGE_MS;
    }).map((name) => `${this.directory}/${name}`);
  }

  #getPath(hash: string): string {
    return `${this.directory}/${hash}`;
  }

  #getTempPath(): string {
    return `${this.directory}/${crypto.randomUUID()}.partial`;
  }
}
