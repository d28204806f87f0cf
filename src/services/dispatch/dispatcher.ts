import { getErrorMessage, IstokError } from "../../base/errors.ts";
import { collectHeapGarbage } from "../../base/idle.ts";
import { SECOND } from "../../base/time.ts";
import { listOpenAttempts, markAttemptsUnavailable } from "../../domain/dispatch/attempts.ts";
import { listAllCandidates, listMergeCandidates } from "../../domain/dispatch/candidates.ts";
import { listWithheldEntries } from "../../domain/dispatch/withheld_entries.ts";
import { getTaskById, type Task } from "../../domain/task/tasks.ts";
import { mergeTasks } from "../merge/merge_tasks.ts";
import { deleteTrash } from "../worktree/trash.ts";
import { Governor } from "./governor.ts";
import { recoverAttempts } from "./recovery.ts";
import { type DispatchResult, findDispatchedTask, type SkippedTask } from "./result.ts";
import { type DispatchSession, tryLockTask } from "./session.ts";
import { type Candidate, TaskPicker } from "./task_picker.ts";
import { blockExhaustedTask, releaseTask, runTaskAttempts } from "./task_worker.ts";

/** How often the store is read for tasks that others have made ready or approved. */
const POLL_INTERVAL_MS = SECOND;

/** Schedules attempts and merges from the stored state alone, so that a new dispatcher continues a killed one's work. */
export class Dispatcher {
  readonly #governor: Governor;
  readonly #picker: TaskPicker;
  readonly #runningTasks = new Map<string, Task>();
  #mergingTasks: Task[] = [];
  /** The tasks that count toward `maxTasks`. */
  readonly #startedIds = new Set<string>();
  readonly #mergedIds = new Set<string>();
  /** Why a task that is not at fault could not be merged, by task ID. */
  readonly #mergeFailures = new Map<string, string>();
  /** Deletes what merged tasks left in their worktrees, which can take longer than the next merge. */
  #deletion: Promise<void> = Promise.resolve();
  /** Aborts when a job ends. */
  #wakeController = new AbortController();

  constructor(private readonly session: DispatchSession) {
    this.#governor = new Governor(session);
    this.#picker = new TaskPicker(session);
  }

  /** Returns the tasks that `dispatchTasks` would start with, and changes nothing. */
  async planTasks(): Promise<DispatchResult> {
    const planned = new Map<string, DispatchResult["planned"][number]>();
    for await (const { task: { id, number, title } } of this.#picker.iterateCandidates(() => true)) {
      if (planned.set(id, { number, title }).size === this.session.maxTasks) break;
    }
    return { ...await this.#buildResult(new Set(planned.keys())), dry_run: true, planned: [...planned.values()] };
  }

  /** Resolves when no task can start and every job has ended. */
  async dispatchTasks(): Promise<DispatchResult> {
    const { context } = this.session;
    await this.#recoverTasks();
    for (;;) {
      const { signal } = this.#wakeController = new AbortController();
      const isWaiting = await this.#startJobs().catch((error) => this.#handleError(error));
      if (signal.aborted) continue;
      if (!isWaiting && this.#runningTasks.size === 0 && this.#mergingTasks.length === 0) break;
      await context.clock.sleep(POLL_INTERVAL_MS, signal);
    }
    await this.#deletion;
    return await this.#buildResult();
  }

  /** Closes what a killed dispatcher left open, so that those tasks are ready again. */
  async #recoverTasks(): Promise<void> {
    const { context, selection } = this.session;
    const attempts = await context.read((tx) => listOpenAttempts(tx, selection.projectId));
    await Promise.all(attempts.map(async ({ task_id }) => {
      using lock = tryLockTask(context.paths, task_id);
      if (!lock) return;
      await recoverAttempts(this.session, task_id);
      await releaseTask(this.session, task_id);
    }));
  }

  /** Returns true if a task waits for the end of a pause. */
  async #startJobs(): Promise<boolean> {
    const { session } = this;
    const governor = this.#governor;
    if (session.context.signal?.aborted) return false;
    const unmergedTasks = session.shouldMerge ? await this.#startMerge() : [];
    const lockedIds = new Set<string>();
    const isAllowed = (id: string): boolean =>
      !this.#runningTasks.has(id) && !lockedIds.has(id) && !this.#mergingTasks.some((task) => task.id === id) &&
      (this.#startedIds.has(id) || this.#startedIds.size < (session.maxTasks ?? Infinity));
    while (this.#runningTasks.size < session.parallel && governor.stopReason?.reason !== "interrupted") {
      const activeTasks = [...this.#runningTasks.values(), ...unmergedTasks];
      const candidate = await this.#picker.pickTask(this.#listStartable(isAllowed), activeTasks);
      if (!candidate) break;
      const { task, isExhausted } = candidate;
      if (
        isExhausted ? governor.breaker.isSuspect(task.id) && governor.breaker.hasOnlyFailed : governor.breaker.isOpen
      ) {
        if (this.#runningTasks.size === 0) await this.#stopFailingAgent();
        break;
      }
      if (!isExhausted && governor.budget.isExhausted) {
        governor.stop("cost_limit", `The cost limit of ${session.maxCostUsd} USD was reached.`);
      }
      if (!isExhausted && !governor.canStartAttempt) return governor.isPaused && !governor.stopReason;
      const lock = tryLockTask(session.context.paths, task.id);
      if (lock) this.#startTask(candidate, lock);
      else lockedIds.add(task.id);
    }
    // The tasks that opened the breaker may be the last ones, and have no attempt left.
    if (governor.breaker.isOpen && this.#runningTasks.size === 0) await this.#stopFailingAgent();
    return false;
  }

  /** Omits an exhausted task while a running attempt can still show whether the agent works. */
  async *#listStartable(isAllowed: (taskId: string) => boolean): AsyncGenerator<Candidate> {
    const { breaker, stopReason } = this.#governor;
    for await (const candidate of this.#picker.iterateCandidates(isAllowed)) {
      const isUndecided = breaker.isSuspect(candidate.task.id) && (breaker.isOpen || this.#runningTasks.size > 0);
      if (candidate.isExhausted ? !isUndecided : !stopReason) yield candidate;
    }
  }

  async #stopFailingAgent(): Promise<void> {
    const { breaker } = this.#governor;
    await this.session.context.write((tx) => markAttemptsUnavailable(tx, breaker.attemptIds));
    this.#governor.stop("agent_unavailable", `The agent fails on every task. ${breaker.lastDetail}`);
  }

  #startTask({ task, isExhausted }: Candidate, lock: Disposable): void {
    const { session } = this;
    const wasStarted = this.#startedIds.has(task.id);
    const runJob = async (): Promise<void> => {
      using _lock = lock;
      await recoverAttempts(session, task.id);
      if (isExhausted) await blockExhaustedTask(session, task.id);
      else if (!await runTaskAttempts(session, this.#governor, task)) {
        if (!wasStarted) this.#startedIds.delete(task.id);
        return this.#picker.skipTask(task, "someone else claimed or changed it");
      }
      this.#picker.invalidate([task.id]);
      await this.#reportOutcome(task);
    };
    this.#startedIds.add(task.id);
    this.#runningTasks.set(task.id, task);
    this.#trackJob(runJob(), () => this.#runningTasks.delete(task.id));
  }

  /** Starts a merge of the waiting tasks, unless one is running. Returns the tasks that are about to be merged. */
  async #startMerge(): Promise<Task[]> {
    const { context, selection } = this.session;
    const entries = (await context.read((tx) => listMergeCandidates(tx, selection)))
      .filter(({ task }) => !this.#runningTasks.has(task.id) && !this.#mergeFailures.has(task.id));
    const isMerging = this.#mergingTasks.length > 0;
    const locks = new DisposableStack();
    const tasks = new Map<string, Task>();
    for (const { task, prerequisites } of entries) {
      if (prerequisites.some(({ id }) => !tasks.has(id))) continue;
      if (isMerging || locks.use(tryLockTask(context.paths, task.id))) tasks.set(task.id, task);
    }
    if (!isMerging && tasks.size > 0) {
      this.#mergingTasks = [...tasks.values()];
      this.#trackJob(this.#mergeBatch(this.#mergingTasks), () => {
        locks.dispose();
        this.#mergingTasks = [];
      });
    }
    return [...tasks.values()];
  }

  async #mergeBatch(tasks: Task[]): Promise<void> {
    const { context, scope, presenter } = this.session;
    for (const task of tasks) {
      this.#mergedIds.add(task.id);
      presenter.reportTask({ task, status: "merging", isActive: true });
    }
    const outcomes = await mergeTasks(context, scope, { references: tasks.map(({ id }) => id), keepsSpares: true })
      .then(
        (result) => result.tasks,
        async (error) => {
          // Someone reopened or deleted one of the tasks, so the next batch omits it.
          const isOutdated = await context.read((tx) => tasks.some(({ id }) => getTaskById(tx, id).state !== "done"));
          if (isOutdated && error instanceof IstokError) return [];
          for (const { id } of tasks) this.#mergeFailures.set(id, getErrorMessage(error));
          throw error;
        },
      );
    this.#deletion = this.#deletion.then(() => deleteTrash(context.paths)).catch((error) => this.#handleError(error));
    // The target has moved, which may have removed the cause of an earlier failure.
    if (outcomes.some(({ outcome }) => outcome === "merged")) this.#mergeFailures.clear();
    this.#picker.invalidate(tasks.map(({ id }) => id));
    for (const task of tasks) {
      const { outcome, reopened, detail } = outcomes.find(({ number }) => number === task.number) ?? {};
      if (reopened) presenter.reportTask({ task, status: "merge failed", detail, isActive: false });
      else if (outcome && outcome !== "merged") this.#mergeFailures.set(task.id, `Not merged. ${detail}`);
      await this.#reportOutcome(task);
    }
  }

  async #reportOutcome(task: Task): Promise<void> {
    const { context, presenter } = this.session;
    const result = await context.read((tx) => findDispatchedTask(tx, task.id, this.#mergeFailures.get(task.id)));
    if (!result) return;
    presenter.reportTask({ task, status: result.outcome.replace("_", " "), detail: result.detail, isActive: false });
  }

  #trackJob(job: Promise<void>, onEnd: () => void): void {
    job.catch((error) => this.#handleError(error)).finally(() => {
      onEnd();
      // V8 would let the garbage of several jobs accumulate, and the dispatcher runs for hours beside its agents.
      collectHeapGarbage("regular");
      this.#wakeController.abort();
    });
  }

  /** An error that is not a rejection would recur on the next task, so it stops the dispatcher and blocks no task. */
  #handleError(error: unknown): void {
    if (!(error instanceof IstokError)) this.#governor.stop("error", getErrorMessage(error));
    else if (error.code === "sync_failed") this.#governor.pause("error", error.message);
    else this.#governor.stop("error", `${error.message}\n${error.hint}`);
  }

  #buildResult(omittedIds: ReadonlySet<string> = new Set()): Promise<DispatchResult> {
    const { context, selection } = this.session;
    return context.read((tx) => {
      const handledIds = this.#startedIds.union(this.#mergedIds);
      const result: DispatchResult = {
        ...{
          dry_run: false,
          tasks: [],
          planned: [],
          skipped: [],
          withheld: listWithheldEntries(tx, selection.projectId),
        },
        ...{ stopped: this.#governor.stopReason ?? null, usage: this.#governor.budget.usage },
      };
      const candidates = new Map(listAllCandidates(tx, selection).map((row) => [row.id, row]));
      for (const id of new Set([...handledIds, ...selection.taskIds ?? [], ...candidates.keys()])) {
        const outcome = handledIds.has(id) && findDispatchedTask(tx, id, this.#mergeFailures.get(id));
        if (outcome) result.tasks.push(outcome);
        else if (!omittedIds.has(id)) {
          result.skipped.push(this.#describeSkippedTask(candidates.get(id) ?? getTaskById(tx, id)));
        }
      }
      result.tasks.sort((a, b) => a.number - b.number);
      return result;
    });
  }

  #describeSkippedTask({ id, number, title, state }: Pick<Task, "id" | "number" | "title" | "state">): SkippedTask {
    const defaultReason = this.#governor.stopReason ? "the dispatcher stopped" : "the task limit was reached";
    const reason = state === "ready"
      ? this.#picker.getSkipReason(id) ?? defaultReason
      : `it is ${state.replace("_", " ")}`;
    return { number, title, reason };
  }
}
