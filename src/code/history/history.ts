import type { Database } from "../../store/database.ts";
import { readHeadCommit } from "../../system/git/commits.ts";
import { loadAncestorHashes, loadCommits } from "./git_log.ts";
import {
  type Change,
  findHeadChanges,
  findMissingKeys,
  listChanges,
  listPaths,
  pruneChanges,
  storeChange,
  type StoredChange,
  storeHeadChanges,
} from "./storage.ts";

/** The changes that led to one state of a checkout. */
export interface History {
  /** Finished tasks, then commits, each newest first. */
  changes: StoredChange[];
  /** By path ID. A path may no longer exist. */
  paths: string[];
}

const MAX_COMMITS = 20_000;
const MAX_STORED_CHANGES = 3 * MAX_COMMITS;
const MAX_STORED_HEADS = 8;
/** Each batch is committed, so that an interrupted first run keeps its progress. */
const COMMITS_PER_BATCH = 1000;
const TIMEOUT_MS = 10_000;

export interface HistoryOptions {
  /** Newest first. */
  finishedTasks?: Change[];
  signal?: AbortSignal;
  /** Called after each batch, if there are several. */
  onHistoryProgress?(indexedCount: number, missingCount: number): void;
  /** No batch of commits but the first is started after this time. The next call continues with the older ones. */
  historyTimeoutMs?: number;
}

/**
 * Returns the history of `checkout`, which has no commits outside a git repository. Only the commits and
 * `finishedTasks` that `database` lacks are read and indexed.
 */
export async function loadHistory(
  database: Database,
  checkout: string,
  options: HistoryOptions = {},
): Promise<History> {
  const { finishedTasks = [] } = options;
  const head = await readHeadCommit(checkout);
  const commits = head ? findHeadChanges(database, head) ?? await indexCommits(database, checkout, head, options) : [];
  const taskKeys = finishedTasks.map(({ key }) => key);
  if (findMissingKeys(database, taskKeys).length > 0) storeChanges(database, finishedTasks);
  return { changes: [...listChanges(database, taskKeys), ...commits], paths: listPaths(database) };
}

async function indexCommits(
  database: Database,
  checkout: string,
  head: string,
  { signal, onHistoryProgress, historyTimeoutMs = TIMEOUT_MS }: HistoryOptions,
): Promise<StoredChange[]> {
  const deadline = performance.now() + historyTimeoutMs;
  const hashes = await loadAncestorHashes(checkout, head, MAX_COMMITS, signal);
  const missingHashes = findMissingKeys(database, hashes);
  const loadBatch = (start: number): Promise<Change[]> => {
    const batch = loadCommits(checkout, missingHashes.slice(start, start + COMMITS_PER_BATCH), signal);
    // It may reject before it is awaited.
    batch.catch(() => {});
    return batch;
  };
  let indexedCount = 0;
  for (let batch = missingHashes.length > 0 ? loadBatch(0) : undefined; batch;) {
    const commits = await batch;
    indexedCount = Math.min(indexedCount + COMMITS_PER_BATCH, missingHashes.length);
    // Git reads the next batch while this one is stored.
    batch = indexedCount < missingHashes.length && performance.now() < deadline ? loadBatch(indexedCount) : undefined;
    storeChanges(database, commits);
    if (missingHashes.length > COMMITS_PER_BATCH) onHistoryProgress?.(indexedCount, missingHashes.length);
  }
  return database.write(() => {
    pruneChanges(database, hashes, MAX_STORED_CHANGES);
    const changes = listChanges(database, hashes);
    if (indexedCount === missingHashes.length) storeHeadChanges(database, head, changes, MAX_STORED_HEADS);
    return changes;
  });
}

function storeChanges(database: Database, changes: Change[]): void {
  database.write(() => changes.forEach((change) => storeChange(database, change)));
}
