import { removeIfPresent } from "../fs/files.ts";
import { tryAcquireFileLock } from "../fs/lock.ts";

/** Locks the new file `path` until disposal removes it. Any PID namespace can see that its holder is running. */
export function acquireLivenessLock(path: string): Disposable {
  const lock = tryAcquireFileLock(path);
  return {
    [Symbol.dispose](): void {
      removeIfPresent(path);
      lock?.[Symbol.dispose]();
    },
  };
}

/** Returns true if the process that locked `path` has exited without removing it. */
export function isLivenessLockAbandoned(path: string): boolean {
  try {
    using file = Deno.openSync(path);
    return file.tryLockSync(false);
  } catch {
    return false;
  }
}
