import { SECOND } from "../../base/time.ts";
import { isCountedAttempt, listCurrentAttempts } from "../../domain/dispatch/attempts.ts";
import { type CandidateCursor, findExclusionReason, listCandidatePage } from "../../domain/dispatch/candidates.ts";
import { listTaskChecks } from "../../domain/evidence/required_checks.ts";
import { listBlockers } from "../../domain/task/relations.ts";
import { getTaskById, type Task } from "../../domain/task/tasks.ts";
import type { Tx } from "../../store/store.ts";
import { formatList } from "../../text/format.ts";
import { listBlockersWithAbsentWork } from "../submission/blocker_work.ts";
import { type LikelyFiles, loadLikelyFiles } from "./likely_files.ts";
import type { DispatchSession } from "./session.ts";

export interface Candidate {
  task: Task;
  /** True if it has used all its attempts. */
  isExhausted: boolean;
}

/** How many tasks are compared with the running ones, each of which can cost a search. */
const MAX_COMPARED_TASKS = 24;
const [MIN_PAGE_SIZE, MAX_PAGE_SIZE] = [8, 1024];
/** How long a task that could not start is not examined again, unless work is merged. */
const SKIP_DURATION_MS = 30 * SECOND;

/** Chooses the next task: by priority, among those that may be dispatched and that overlap no task in progress. */
export class TaskPicker {
  readonly #skipped = new Map<string, { reason: string; until: number }>();
  readonly #likelyFiles = new Map<string, LikelyFiles>();
  readonly #waitingIds = new Set<string>();

  constructor(private readonly session: DispatchSession) {}

  /** Returns why task `taskId` was last skipped. */
  getSkipReason(taskId: string): string | undefined {
    return this.#skipped.get(taskId)?.reason;
  }

  skipTask({ id }: Task, reason: string): void {
    this.#skipped.set(id, { reason, until: this.session.context.clock.now() + SKIP_DURATION_MS });
  }

  /** Makes every skipped task a candidate again, and drops the likely files of `changedTaskIds`. */
  invalidate(changedTaskIds: string[]): void {
    for (const entry of this.#skipped.values()) entry.until = 0;
    for (const id of changedTaskIds) this.#likelyFiles.delete(id);
  }

  /** Yields the tasks that can be dispatched now and for which `isAllowed` holds, in order. */
  async *iterateCandidates(isAllowed: (taskId: string) => boolean): AsyncGenerator<Candidate> {
    const { context, scope, selection } = this.session;
    let cursor: CandidateCursor | undefined;
    // Most calls need only the first task.
    for (let pageSize = MIN_PAGE_SIZE;; pageSize = Math.min(2 * pageSize, MAX_PAGE_SIZE)) {
      const { lastRow, candidates } = await context.read((tx) => {
        const rows = listCandidatePage(tx, selection, pageSize, cursor);
        const dueRows = rows.filter(({ id }) =>
          isAllowed(id) && context.clock.now() >= (this.#skipped.get(id)?.until ?? 0)
        );
        return { lastRow: rows.at(-1), candidates: dueRows.flatMap(({ id }) => this.#examineTask(tx, id) ?? []) };
      });
      if (!lastRow) return;
      cursor = lastRow;
      for (const { hasBlockers, ...candidate } of candidates) {
        const { task } = candidate;
        const blockers = hasBlockers
          ? await listBlockersWithAbsentWork(context, scope.project, task.id, undefined)
          : [];
        if (blockers.length > 0) {
          this.skipTask(
            task,
            `the target branch lacks the work of ${formatList(blockers.map(({ number }) => `task ${number}`))}`,
          );
          continue;
        }
        this.#skipped.delete(task.id);
        yield candidate;
      }
    }
  }

  /** Returns the first candidate that is exhausted, or else the one that best avoids the files of `activeTasks`. */
  async pickTask(candidates: AsyncIterable<Candidate>, activeTasks: Task[]): Promise<Candidate | undefined> {
    let fallback: Candidate | undefined;
    let firstCandidate: Candidate | undefined;
    let comparedCount = 0;
    for await (const candidate of candidates) {
      if (candidate.isExhausted || activeTasks.length === 0) return candidate;
      const files = await this.#loadFiles(candidate.task);
      const activeFiles: LikelyFiles[] = [];
      for (const task of activeTasks) activeFiles.push(await this.#loadFiles(task));
      if (activeFiles.every(({ possible }) => possible.isDisjointFrom(files.possible))) return candidate;
      if (activeFiles.every(({ probable }) => probable.isDisjointFrom(files.probable))) fallback ??= candidate;
      firstCandidate ??= candidate;
      if (++comparedCount >= MAX_COMPARED_TASKS) break;
    }
    if (firstCandidate && !fallback) this.#reportOverlap(firstCandidate.task, activeTasks);
    return fallback;
  }

  /** Says why a free slot stays empty, once for each task. */
  #reportOverlap(task: Task, activeTasks: Task[]): void {
    const getProbablePaths = ({ id }: Task): ReadonlySet<string> => this.#likelyFiles.get(id)?.probable ?? new Set();
    for (const other of this.#waitingIds.has(task.id) ? [] : activeTasks) {
      const [path] = getProbablePaths(task).intersection(getProbablePaths(other));
      if (!path) continue;
      this.#waitingIds.add(task.id);
      const detail = `task ${other.number} is also likely to change ${path}`;
      return this.session.presenter.reportTask({ task, status: "waiting", detail, isActive: false });
    }
  }

  async #loadFiles(task: Task): Promise<LikelyFiles> {
    const files = this.#likelyFiles.get(task.id) ?? await loadLikelyFiles(this.session, task);
    this.#likelyFiles.set(task.id, files);
    return files;
  }

  /** Returns undefined, and skips the task, if it may not be dispatched. */
  #examineTask(tx: Tx, taskId: string): (Candidate & { hasBlockers: boolean }) | undefined {
    const { selection, maxAttempts } = this.session;
    const task = getTaskById(tx, taskId);
    const reason = findExclusionReason(tx, task, selection) ??
      (listTaskChecks(tx, task.project_id, taskId).length === 0 ? "no check applies to it" : undefined);
    if (reason) return void this.skipTask(task, reason);
    const isExhausted = listCurrentAttempts(tx, taskId).filter(isCountedAttempt).length >= maxAttempts;
    return { task, isExhausted, hasBlockers: listBlockers(tx, taskId).length > 0 };
  }
}
