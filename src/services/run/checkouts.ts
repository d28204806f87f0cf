import { IstokError } from "../../base/errors.ts";
import { citeArgument, createHint } from "../../base/hints.ts";
import { isWithinDirectory } from "../../base/paths.ts";
import { findTaskWorktree } from "../../domain/merge/worktrees.ts";
import { getProjectById } from "../../domain/project/projects.ts";
import type { RunBase } from "../../domain/run/lifecycle.ts";
import { getRunBaseRow, listOpenRuns, type Run } from "../../domain/run/runs.ts";
import type { Tx } from "../../store/store.ts";
import { storeExportedFiles, storeUncommittedFiles } from "../../system/content/sources.ts";
import { ContentStore } from "../../system/content/store.ts";
import { lstatIfPresent, resolveSymlinks, statIfPresent } from "../../system/fs/files.ts";
import { readUncommittedPaths, readWorktreeHeads } from "../../system/git/commits.ts";
import { readBranchTips } from "../../system/git/history.ts";
import { getAncestorDirectories, resolveListedCheckout } from "../../system/git/worktrees.ts";
import { replaceScanFiles, type Scan } from "../../system/scan/scan.ts";
import { formatList } from "../../text/format.ts";
import { scanFiles } from "../runtime/scan_files.ts";
import type { ServiceContext } from "../runtime/service_context.ts";

const CHECKOUT_HINT = createHint`Repeat this with ${citeArgument("dir")} naming the checkout that holds the work.`;

/** Scans `checkout` unless `currentScan` is given, and stores the content that git lacks for later diffs. */
export async function captureRunBase(context: ServiceContext, checkout: string, currentScan?: Scan): Promise<RunBase> {
  const [worktreeHeads, branchTips, scan] = await Promise.all([
    readWorktreeHeads(checkout),
    readBranchTips(checkout),
    currentScan ?? scanFiles(context, checkout),
  ]);
  const heads = { ...worktreeHeads, ...branchTips };
  const commit = heads[findWorktreeRoot(heads, checkout) ?? ""] ?? null;
  await storeUncommittedFiles(new ContentStore(context.paths.content), context.paths.scanCache, scan, commit);
  return { scan, heads, commit };
}

/** Returns runBase as of the last commit, without uncommitted changes. */
export async function loadCommittedRunBase(context: ServiceContext, runBase: RunBase): Promise<RunBase> {
  const { scan } = runBase;
  const worktreeRoot = findWorktreeRoot(runBase.heads, scan.root);
  const files = new Map(scan.files);
  const uncommittedPaths = (worktreeRoot ? await readUncommittedPaths(worktreeRoot, scan.root) : [])
    .map(({ path }) => path.slice(scan.root.length + 1));
  for (const path of uncommittedPaths) files.delete(path);
  if (runBase.commit && uncommittedPaths.length > 0) {
    const store = new ContentStore(context.paths.content);
    for (const [path, version] of await storeExportedFiles(store, scan.root, runBase.commit, uncommittedPaths)) {
      files.set(path, { ...version, size: 0, tracked: true });
    }
  }
  return { ...runBase, scan: await replaceScanFiles(scan, files) };
}

export function requireCheckout(run: Run): void {
  if (statIfPresent(run.checkout)?.isDirectory) return;
  const message = `The checkout of task ${run.task_number}'s run, ${run.checkout}, is gone.`;
  throw new IstokError("checkout_missing", message, CHECKOUT_HINT, { checkout: run.checkout });
}

/** Returns the worktrees that have no open run and have changed since run was claimed. */
export async function findOtherChangedCheckouts(context: ServiceContext, run: Run): Promise<string[]> {
  const heads = await readWorktreeHeads(run.checkout);
  const worktreeRoot = findWorktreeRoot(heads, run.checkout);
  if (!worktreeRoot) return [];
  const relativeSuffix = run.checkout.slice(worktreeRoot.length);
  const { base, held: claimedCheckouts, project, ownWorktree } = await context.read((tx) => ({
    base: getRunBaseRow(tx, run.id),
    project: getProjectById(tx, run.project_id),
    ownWorktree: findTaskWorktree(tx, run.task_id),
    held: listOpenRuns(tx, run.project_id).map(({ checkout }) => checkout),
  }));
  const headsAtClaim: RunBase["heads"] = JSON.parse(base.base_heads ?? "{}");
  const changed: string[] = [];
  for (const [listedRoot, head] of Object.entries(heads)) {
    const root = resolveListedCheckout(listedRoot, project.root ?? run.checkout);
    const checkout = root + relativeSuffix;
    if (claimedCheckouts.includes(checkout) || !statIfPresent(checkout) || !statIfPresent(`${root}/.git`)) continue;
    // Istok's other worktrees belong to other tasks, and the commits of a merge are those of other tasks.
    if (root !== ownWorktree?.root && isWithinDirectory(resolveSymlinks(context.paths.worktrees), root)) continue;
    const hasNewCommits = head !== (headsAtClaim[listedRoot] ?? base.base_commit) &&
      !await context.read((tx) => isMergeCommit(tx, run, head));
    if (hasNewCommits || await hasEditsSince(root, checkout, Object.keys(heads), run.started_at)) {
      changed.push(checkout);
    }
  }
  return changed;
}

/** Throws if another worktree has changed since the claim. Call only if run.checkout is unchanged. */
export async function assertNoOtherChangedCheckouts(context: ServiceContext, run: Run): Promise<void> {
  const changed = await findOtherChangedCheckouts(context, run);
  if (changed.length > 0) throw createAmbiguousCheckoutError(run.task_number, run.checkout, changed);
}

export function createAmbiguousCheckoutError(taskNumber: number, checkout: string, candidates: string[]): IstokError {
  const reason = `${checkout} lacks the changes made in ${formatList(candidates)}`;
  const message = `Cannot tell where task ${taskNumber} was done: ${reason}.`;
  return new IstokError("checkout_missing", message, CHECKOUT_HINT, { checkout, candidates });
}

function isMergeCommit(tx: Tx, run: Run, commit: string | null): boolean {
  const sql = "SELECT 1 FROM submissions WHERE merge_commit = ? AND task_id != ?";
  return !!tx.db.get(sql, commit, run.task_id);
}

/** File timestamps can lag the system clock by one scheduler tick. */
const CLOCK_TOLERANCE_MS = 20;

async function hasEditsSince(root: string, checkout: string, worktrees: string[], time: string): Promise<boolean> {
  return (await readUncommittedPaths(root, checkout)).filter(({ path }) => !worktrees.includes(path)).some(
    ({ path }) => {
      // A deletion updates the parent directory's mtime. A rename preserves the file's mtime but updates its ctime.
      const info = getAncestorDirectories(path).values().map(lstatIfPresent).find(Boolean);
      return Math.max(Number(info?.mtime), Number(info?.ctime)) >= Date.parse(time) - CLOCK_TOLERANCE_MS;
    },
  );
}

/** Returns the root of the worktree that contains checkout; in a monorepo it is an ancestor of checkout. */
export function findWorktreeRoot(heads: RunBase["heads"], checkout: string): string | undefined {
  return getAncestorDirectories(checkout).find((directory) => Object.hasOwn(heads, directory));
}
