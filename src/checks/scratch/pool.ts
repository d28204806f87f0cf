import { sleep } from "../../base/time.ts";
import { listDirectory, lstatIfPresent } from "../../system/fs/files.ts";
import { computeHash } from "../../system/fs/hashing.ts";
import { tryAcquireFileLock } from "../../system/fs/lock.ts";
import { removeTree } from "./removal.ts";

const POOL_SIZE = 3;
const LOCK_POLL_MS = 100;
const LOCK_SUFFIX = ".lock";

/** A directory of the pool, held exclusively until disposal or until the process exits. */
export interface Slot extends Disposable {
  directory: string;
}

/** Locks the first free slot of `repository`, and waits while all are in use. Throws the reason of `signal`. */
export async function acquireSlot(poolDirectory: string, repository: string, signal?: AbortSignal): Promise<Slot> {
  const key = await computeHash(repository);
  while (true) {
    signal?.throwIfAborted();
    for (let index = 0; index < POOL_SIZE; index++) {
      const slot = tryLockSlot(`${poolDirectory}/${key}-${index}`);
      if (slot) return slot;
    }
    await sleep(LOCK_POLL_MS);
  }
}

/** Removes the scratch checkouts that are not in use. `bytes` excludes files that are hard links to dependencies. */
export function removeScratchCheckouts(poolDirectory: string, dryRun: boolean): { count: number; bytes: number } {
  const freed = { count: 0, bytes: 0 };
  const names = listDirectory(poolDirectory);
  // Lock files stay: a process that has opened one could otherwise lock it while another locks its replacement.
  for (const name of names.filter((name) => names.includes(name + LOCK_SUFFIX))) {
    using slot = tryLockSlot(`${poolDirectory}/${name}`);
    if (!slot) continue;
    freed.count++;
    freed.bytes += measureOwnBytes(slot.directory);
    if (!dryRun) removeTree(slot.directory);
  }
  return freed;
}

function tryLockSlot(directory: string): Slot | undefined {
  const lock = tryAcquireFileLock(directory + LOCK_SUFFIX);
  return lock && { directory, [Symbol.dispose]: () => lock[Symbol.dispose]() };
}

function measureOwnBytes(path: string): number {
  const info = lstatIfPresent(path);
  if (!info?.isDirectory) return info?.nlink === 1 ? info.size : 0;
  return listDirectory(path).reduce((sum, name) => sum + measureOwnBytes(`${path}/${name}`), 0);
}
