import type { Actor } from "../../base/actor.ts";
import type { DataPaths } from "../../base/data_paths.ts";
import { formatDispatchActorId } from "../../base/dispatch_actor.ts";
import type { IstokError } from "../../base/errors.ts";
import type { Usage } from "../../domain/dispatch/attempts.ts";
import type { TaskSelection } from "../../domain/dispatch/candidates.ts";
import type { ProjectCheckout } from "../../domain/project/resolve_checkout.ts";
import type { TaskSummary } from "../../domain/task/tasks.ts";
import { tryAcquireFileLock } from "../../system/fs/lock.ts";
import { createServiceContext, type ServiceContext } from "../runtime/service_context.ts";
import type { StoreConnection } from "../runtime/store_connection.ts";
import type { Claim } from "../task/claim_task.ts";
import type { AgentAdapter } from "./adapters/adapter.ts";

export interface DispatchOptions {
  adapter: AgentAdapter;
  agentArgs: string[];
  parallel: number;
  maxTasks: number | undefined;
  maxAttempts: number;
  timeoutMs: number;
  maxCostUsd: number | undefined;
  shouldMerge: boolean;
  /** The IDs of the withheld entries that the user accepts, or `all`. */
  acceptedReferences: string[];
}

/** A step of one task. `isActive` is false if nothing more is under way for it. */
export interface TaskProgress {
  task: Pick<TaskSummary, "number" | "title">;
  status: string;
  detail?: string | null;
  isActive: boolean;
}

/** The text that the front end renders for the user and for the agent. */
export interface DispatchPresenter {
  reportTask(progress: TaskProgress): void;
  reportNotice(message: string): void;
  /** Receives the total of all attempts so far. */
  reportUsage(usage: Usage): void;
  /** `feedback` describes how the previous attempt ended. */
  renderPrompt(claim: Claim, feedback: string[]): string;
  /** `checkout` is where the agent works, which the message need not spell out. */
  renderRejection(error: IstokError, checkout: string): string;
}

/** The values that stay the same during one `istok dispatch`. */
export interface DispatchSession extends DispatchOptions {
  /** Acts as the user. Its signal aborts when the user interrupts. */
  context: ServiceContext;
  connection: StoreConnection;
  scope: ProjectCheckout;
  selection: TaskSelection;
  presenter: DispatchPresenter;
}

/** Returns a context that acts as the agent of task `taskId`. Without `signal`, it still works after an interrupt. */
export function createTaskContext(session: DispatchSession, taskId: string, signal?: AbortSignal): ServiceContext {
  const actor: Actor = { id: formatDispatchActorId(taskId), name: `${session.adapter.name} (dispatch)`, kind: "agent" };
  return createServiceContext(session.connection, { actor, signal });
}

/**
 * The dispatchers of a machine share a task's lease, so this lock decides which one works on the task or merges it.
 * The kernel releases it when a dispatcher is killed. Returns undefined if it is held.
 */
export function tryLockTask(paths: DataPaths, taskId: string): Disposable | undefined {
  return tryAcquireFileLock(paths.getDispatchLockPath(taskId));
}
