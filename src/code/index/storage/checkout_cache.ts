import type { Database } from "../../../store/database.ts";

/** Data derived from a checkout's files, saved so that the next process need not compute it for every file again. */
export const CHECKOUT_CACHE_SCHEMA = `
  CREATE TABLE checkout_caches (
    root TEXT NOT NULL, name TEXT NOT NULL, part TEXT NOT NULL, value BLOB NOT NULL, UNIQUE (name, part, root)
  );
`;

/** A cache is saved again once a process has had to recompute more files than this. */
export const MAX_UNSAVED_FILES = 256;

const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** One named cache of one checkout. Its parts are consistent if they are read in one transaction. */
export class CheckoutCache {
  constructor(readonly database: Database, readonly name: string, readonly root: string) {}

  /** Returns the cache of `root`, or else that of another checkout, which has mostly the same files. */
  static find(database: Database, name: string, root: string): CheckoutCache | undefined {
    const sql = "SELECT root FROM checkout_caches WHERE name = ? ORDER BY root = ? DESC LIMIT 1";
    const cachedRoot = database.value<string>(sql, name, root);
    return cachedRoot === undefined ? undefined : new CheckoutCache(database, name, cachedRoot);
  }

  readBuffer(part: string): ArrayBuffer {
    const sql = "SELECT value FROM checkout_caches WHERE name = ? AND part = ? AND root = ?";
    return this.database.value<Uint8Array<ArrayBuffer>>(sql, this.name, part, this.root)!.buffer;
  }

  readText(part: string): string {
    return decoder.decode(this.readBuffer(part));
  }

  save(parts: Record<string, string | ArrayBufferView>): void {
    this.database.write(() => {
      for (const [part, value] of Object.entries(parts)) {
        const bytes = typeof value === "string" ? new TextEncoder().encode(value) : toBytes(value);
        const sql = "INSERT OR REPLACE INTO checkout_caches VALUES (?, ?, ?, ?)";
        this.database.run(sql, this.root, this.name, part, bytes);
      }
    });
  }
}

export function deleteCheckoutCaches(database: Database, root: string): void {
  database.run("DELETE FROM checkout_caches WHERE root = ?", root);
}

export function toBytes({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array {
  return new Uint8Array(buffer, byteOffset, byteLength);
}

export function joinPaths(paths: readonly string[]): string {
  return paths.join("\0");
}

export function splitPaths(text: string): string[] {
  return text ? text.split("\0") : [];
}
