import type { Actor } from "../../base/actor.ts";
import type { Clock } from "../../base/clock.ts";
import type { DataPaths } from "../../base/data_paths.ts";
import { IstokError } from "../../base/errors.ts";
import type { Tx } from "../../store/store.ts";
import { registerEnvironmentSecrets } from "../../system/secrets/sources.ts";
import { BatchRegistry } from "./batch_registry.ts";
import { createLeaseReaper } from "./lease_reaper.ts";
import type { StoreConnection } from "./store_connection.ts";

/** The dependencies of a service: an asynchronous workflow that spans several transactions. */
export interface ServiceContext {
  readonly paths: DataPaths;
  readonly actor: Actor;
  readonly clock: Clock;
  /** Aborts when the caller cancels: running commands are terminated and the service stops. */
  readonly signal: AbortSignal | undefined;
  /** Aborts when the response timeout expires: commands continue, and the response says how to wait for them. */
  readonly timeoutSignal: AbortSignal | undefined;
  /** False after the caller has cancelled, or has been told to repeat the request. */
  readonly hasWaitingRequest: boolean;
  /** Whether a person started this one command in a terminal, so that git may ask for credentials there. */
  readonly canPrompt: boolean;
  /** The open batches of this process. */
  readonly batches: BatchRegistry;
  read<Result>(callback: (tx: Tx) => Result): Promise<Result>;
  /** Runs `callback` in one atomic, durable transaction. `callback` must be synchronous. */
  write<Result>(callback: (tx: Tx) => Result): Promise<Result>;
  /** Receives each chunk of masked command output. */
  output?(text: string): void;
  /** Receives progress messages of slow steps, such as indexing or the start of a check. */
  progress?(message: string, done?: number, total?: number): void;
}

/** Tracks the requests that wait for work which can outlive the request that started it. */
export interface RequestTracker {
  /** Timeout signal of the current request. */
  readonly timeoutSignal: AbortSignal | undefined;
  readonly hasPendingRequest: boolean;
  /** Wraps each write transaction, and may delay or reject it. */
  guardWrite<Result>(write: () => Promise<Result>): Promise<Result>;
}

export interface ServiceContextOptions
  extends Pick<ServiceContext, "actor">, Partial<Pick<ServiceContext, "signal" | "output" | "progress" | "canPrompt">> {
  /** If omitted, the caller waits without a timeout until `signal` aborts. */
  requests?: RequestTracker;
  /** A server passes one registry to all its requests. The default is a new registry. */
  batches?: BatchRegistry;
}

/** Returns a context whose transactions run on `connection`, after expired leases have been recorded. */
export function createServiceContext(connection: StoreConnection, options: ServiceContextOptions): ServiceContext {
  const { actor, signal, output, progress, requests, canPrompt = false, batches = new BatchRegistry() } = options;
  registerEnvironmentSecrets();
  const reapIfDue = createLeaseReaper(connection, actor);
  const runTransaction = async <Result>(kind: "read" | "write", callback: (tx: Tx) => Result): Promise<Result> => {
    await reapIfDue();
    return connection[kind](actor, callback);
  };
  return {
    actor,
    clock: connection.clock,
    signal,
    output,
    progress,
    batches,
    canPrompt,
    get paths(): DataPaths {
      return connection.paths;
    },
    get timeoutSignal(): AbortSignal | undefined {
      return requests?.timeoutSignal;
    },
    get hasWaitingRequest(): boolean {
      return !signal?.aborted && (requests?.hasPendingRequest ?? true);
    },
    read: (callback) => runTransaction("read", callback),
    write: (callback) =>
      requests ? requests.guardWrite(() => runTransaction("write", callback)) : runTransaction("write", callback),
  };
}

/** Throws if no request is waiting for the result. Call it before a state change such as completing a task. */
export function requireWaitingRequest(context: ServiceContext): void {
  if (context.hasWaitingRequest) return;
  throw new IstokError("invalid_transition", "The operation was cancelled before it completed.", "Repeat the request.");
}
