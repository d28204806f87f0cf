import { SECOND } from "../../base/time.ts";
import type { CheckoutState } from "../../domain/evidence/evidence.ts";
import { type BaseShift, listBlockerEvidence, listTaskChanges } from "../../domain/evidence/task_changes.ts";
import { getRunBaseRow, type Run } from "../../domain/run/runs.ts";
import type { Tx } from "../../store/store.ts";
import { statIfPresent } from "../../system/fs/files.ts";
import { type Commit, readUncommittedPaths, readWorktreeHeads } from "../../system/git/commits.ts";
import {
  type RangeCommit,
  readBranchTips,
  readCommitPaths,
  readCommitRange,
  readCommitsOutside,
  readCreatedCommits,
} from "../../system/git/history.ts";
import { getAncestorDirectories } from "../../system/git/worktrees.ts";
import type { Scan } from "../../system/scan/scan.ts";
import type { ServiceContext } from "../runtime/service_context.ts";

export type OwnWork = Pick<CheckoutState, "changes" | "commits" | "hasShiftedBase">;

/** What the store knows about commits that are not the run's own. */
interface OtherWork {
  /** The heads at the claim, and the last commit of each task that ended elsewhere since. */
  tips: string[];
  /** The other checkouts in which other tasks ran last. */
  checkouts: string[];
  blockerCommits: Commit[];
}

const MAX_OTHER_RUNS = 200;

/**
 * Returns the task's own changed files and the run's own commits. It omits what a merge, pull, rebase or branch switch
 * brought in. `pendingScan` is a scan of run.checkout, during which git can run.
 */
export async function loadOwnWork(
  context: ServiceContext,
  run: Run,
  pendingScan: Scan | Promise<Scan>,
): Promise<OwnWork> {
  const { baseCommit, isMoved } = await context.read((tx) => ({
    baseCommit: getRunBaseRow(tx, run.id).base_commit,
    isMoved: hasLeftClaimedCheckout(tx, run),
  }));
  const range = await readCommitRange(run.checkout, baseCommit);
  const ownCommits = await selectOwnCommits(context, run, range.filter(({ isBehind }) => !isBehind));
  const shift = baseCommit && (isMoved || ownCommits.length < range.length)
    ? { ...await loadShiftedFiles(run.checkout, baseCommit, range, new Set(ownCommits)), isMoved }
    : undefined;
  const scan = await pendingScan;
  return {
    hasShiftedBase: !!shift && (isMoved || shift.files.size > 0),
    changes: await context.read((tx) => listTaskChanges(tx, run, scan, shift)),
    commits: ownCommits.map(({ hash, subject }) => ({ hash, subject })),
  };
}

function hasLeftClaimedCheckout(tx: Tx, run: Run): boolean {
  const checkouts = tx.db.values<string>(
    "SELECT data ->> 'checkout' FROM events WHERE task_id = ? AND run_id = ? AND kind IN ('claimed', 'moved') ORDER BY seq",
    run.task_id,
    run.id,
  );
  return checkouts[0] !== checkouts.at(-1);
}

/** A commit is the run's own unless it is known to predate the claim or to come from another task or a remote. */
async function selectOwnCommits(context: ServiceContext, run: Run, commits: RangeCommit[]): Promise<RangeCommit[]> {
  if (commits.length === 0) return [];
  const [created, heads, { tips, checkouts, blockerCommits }] = await Promise.all([
    readCreatedCommits(run.checkout),
    readWorktreeHeads(run.checkout),
    context.read((tx) => findOtherWork(tx, run)),
  ]);
  const findRoot = (checkout: string): string | undefined =>
    getAncestorDirectories(checkout).find((directory) => Object.hasOwn(heads, directory));
  const otherHeads = checkouts.map(findRoot).flatMap((root) => root !== findRoot(run.checkout) && heads[root!] || []);
  const unattributed = await readCommitsOutside(run.checkout, [...tips, ...otherHeads]);
  const claimTime = Math.floor(Date.parse(run.started_at) / SECOND);
  const earlierHashes = collectAncestors(
    commits,
    await context.read((tx) => listHeadsAtClaim(tx, run)),
  );
  const mergedHashes = new Set(commits.map(({ hash }) => hash));
  // A cherry-pick or a rebase gives a blocker's commit a new hash.
  const copiedSubjects = new Set(blockerCommits.flatMap(({ hash, subject }) => mergedHashes.has(hash) ? [] : subject));
  return commits.filter(({ hash, subject, time }) => {
    if (earlierHashes.has(hash) || copiedSubjects.has(subject)) return false;
    // The committer date can be set to any value, so it does not disown a commit that HEAD's reflog has as new.
    return created.has(hash) || (unattributed.has(hash) && time >= claimTime);
  });
}

function listHeadsAtClaim(tx: Tx, run: Run): string[] {
  return Object.values<string | null>(JSON.parse(getRunBaseRow(tx, run.id).base_heads ?? "{}"))
    .filter((hash) => hash !== null);
}

function findOtherWork(tx: Tx, run: Run): OtherWork {
  const otherRuns = tx.db.all<{ checkout: string; tip: string | null }>(
    `SELECT checkout, evidence ->> '$.commits[0].hash' AS tip FROM runs
     WHERE project_id = ? AND task_id != ? AND checkout != ? ORDER BY started_at DESC LIMIT ?`,
    run.project_id,
    run.task_id,
    run.checkout,
    MAX_OTHER_RUNS,
  );
  const tips = [
    getRunBaseRow(tx, run.id).base_commit,
    ...listHeadsAtClaim(tx, run),
    ...otherRuns.map(({ tip }) => tip),
  ];
  return {
    // Imported evidence can hold any text.
    tips: tips.filter((hash): hash is string => /^[\da-f]{40,64}$/.test(hash ?? "")),
    checkouts: otherRuns.map(({ checkout }) => checkout),
    blockerCommits: listBlockerEvidence(tx, run).flatMap(({ commits }) => commits),
  };
}

/** Returns `tips` and their ancestors among `commits`, which are ordered children first. */
function collectAncestors(commits: RangeCommit[], tips: string[]): Set<string> {
  const hashes = new Set(tips);
  for (const { hash, parents } of commits) if (hashes.has(hash)) parents.forEach((parent) => hashes.add(parent));
  return hashes;
}

async function loadShiftedFiles(
  checkout: string,
  baseCommit: string,
  range: RangeCommit[],
  ownCommits: ReadonlySet<RangeCommit>,
): Promise<Omit<BaseShift, "isMoved">> {
  const worktreeRoot = getAncestorDirectories(checkout).find((directory) => statIfPresent(`${directory}/.git`))!;
  const { behind = [], ahead = [] } = Object.groupBy(range, ({ isBehind }) => isBehind ? "behind" : "ahead");
  const [pathsByCommit, uncommitted, baseBranches] = await Promise.all([
    readCommitPaths(checkout, range.map(({ hash }) => hash)),
    readUncommittedPaths(worktreeRoot, checkout),
    behind.length > 0 ? readBranchTips(checkout, baseCommit) : {},
  ]);
  const files = new Map<string, { commit: string; exists: boolean }>();
  const ownPaths = new Set(uncommitted.map(({ path }) => path.slice(checkout.length + 1)));
  // Commits that no branch has any more were dropped by a reset or an amend, which is a change of the run's own.
  if (Object.keys(baseBranches).length === 0) {
    for (const { hash } of behind) for (const path of pathsByCommit.get(hash)!.keys()) ownPaths.add(path);
  } else {
    // The oldest commit that changed a path comes last, and its parent has the version that HEAD started from.
    for (const { hash, parents: [parent] } of behind) {
      for (const [path, status] of pathsByCommit.get(hash)!) {
        files.set(path, { commit: parent ?? hash, exists: !status.includes("A") });
      }
    }
  }
  const committedPaths = new Set<string>();
  const descendantsOfOwn = new Set<string>();
  for (const commit of ahead.toReversed()) {
    const isOwn = ownCommits.has(commit);
    if (isOwn || commit.parents.some((parent) => descendantsOfOwn.has(parent))) descendantsOfOwn.add(commit.hash);
    for (const [path, status] of pathsByCommit.get(commit.hash)!) {
      if (isOwn) committedPaths.add(path);
      // A version that includes the run's own edit is no base for it.
      else if (!descendantsOfOwn.has(commit.hash) || !committedPaths.has(path)) {
        files.set(path, { commit: commit.hash, exists: !status.includes("D") });
      }
    }
  }
  return { files, ownPaths: ownPaths.union(committedPaths) };
}
