import { dirname } from "../../base/paths.ts";
import { removeIfPresent } from "./files.ts";

/**
 * Replaces `path` atomically. Declare it with `using`, write the content to `tempPath`, which must be in the same
 * directory, and call `commit`. Disposal removes an uncommitted temporary file.
 */
export class FileReplacement implements Disposable {
  #isCommitted = false;

  constructor(readonly path: string, readonly tempPath: string = `${dirname(path)}/.${crypto.randomUUID()}.partial`) {}

  commit(): void {
    Deno.renameSync(this.tempPath, this.path);
    this.#isCommitted = true;
  }

  [Symbol.dispose](): void {
    if (!this.#isCommitted) removeIfPresent(this.tempPath);
  }
}

/** Flushes the file or directory at `path` to the disk. */
export function syncPath(path: string): void {
  using file = Deno.openSync(path);
  file.syncSync();
}

/** Writes all of `bytes`; a single `writeSync` may write only a prefix. */
export function writeAllSync(writer: Pick<Deno.FsFile, "writeSync">, bytes: Uint8Array): void {
  for (let offset = 0; offset < bytes.length;) offset += writer.writeSync(bytes.subarray(offset));
}

/** Like `writeAllSync`, but does not block the event loop while a pipe is full. */
export async function writeAll(writer: Pick<Deno.FsFile, "write">, bytes: Uint8Array): Promise<void> {
  for (let offset = 0; offset < bytes.length;) offset += await writer.write(bytes.subarray(offset));
}
