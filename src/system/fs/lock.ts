import { sleep } from "../../base/time.ts";
import { ensurePrivateFile, PRIVATE_FILE_OPTIONS } from "./files.ts";

const LOCK_POLL_MS = 50;

/**
 * Locks the file `path` until disposal or until the process exits. Returns undefined if it is locked already. Only the
 * holder may delete the file.
 */
export function tryAcquireFileLock(path: string): Disposable | undefined {
  ensurePrivateFile(path);
  const file = Deno.openSync(path, { write: true, create: true, ...PRIVATE_FILE_OPTIONS });
  const isLocked = file.tryLockSync(true);
  if (isLocked && file.statSync().nlink !== 0) return file;
  file.close();
  // The previous holder deleted the file after it was opened here.
  if (isLocked) return tryAcquireFileLock(path);
}

/** Waits for the lock on `path`, and calls `onWait` once if it has to. Throws the reason of `signal`. */
export async function acquireFileLock(path: string, signal?: AbortSignal, onWait?: () => void): Promise<Disposable> {
  for (let attempt = 0;; attempt++) {
    signal?.throwIfAborted();
    const lock = tryAcquireFileLock(path);
    if (lock) return lock;
    if (attempt === 0) onWait?.();
    await sleep(LOCK_POLL_MS);
  }
}
