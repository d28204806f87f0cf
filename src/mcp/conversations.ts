/**
 * In MCP 2026-07-28 a client may send the calls of several conversations on one connection, and no request names its
 * conversation. So a lease belongs to a handle, which the conversation passes back in `task_id`, as in "12@3f9c2a1e".
 */
import { setLruEntry } from "../base/lru.ts";
import type { ProjectResolver } from "./project_resolver.ts";
import type { UntruncatedResponse } from "./responses/formatter.ts";

type Input = Record<string, unknown>;

const MAX_CACHED_CONVERSATIONS = 300;
const RECOVER_HANDLE = "recover";
const TASK_HANDLE_PATTERN = /^(.+)@([\da-f]{8}|recover)$/;

export interface Conversation {
  /** Undefined if the connection has only one conversation. */
  handle?: string;
  projectResolver: ProjectResolver;
}

/** A call's arguments with the handle removed from `task_id`. */
export interface ParsedCall {
  input: Input;
  handle?: string;
  /** True if the caller has lost its handle, and asks for the task's lease under a new one. */
  isRecovery: boolean;
}

export function parseTaskHandle(input: Input): ParsedCall {
  const key = "task_id" in input ? "task_id" : "task";
  const [, taskId, handle] = TASK_HANDLE_PATTERN.exec(typeof input[key] === "string" ? input[key].trim() : "") ?? [];
  if (!handle) return { input, isRecovery: false };
  const isRecovery = handle === RECOVER_HANDLE;
  return { input: { ...input, [key]: taskId }, handle: isRecovery ? undefined : handle, isRecovery };
}

/** The conversations on a shared connection. A call without a handle starts a new one. */
export class ConversationCache {
  readonly #byHandle = new Map<string, Conversation>();
  /** Conversations that have no handle yet and must repeat a slow call, keyed by that call. */
  readonly #byPendingCall = new Map<string, Conversation>();

  constructor(private readonly createProjectResolver: () => ProjectResolver) {}

  /** Returns the conversation of `handle`, or else the one that must repeat `callKey`, or else a new one. */
  resolveConversation(handle: string | undefined, callKey: string): Conversation {
    const known = handle ? this.#byHandle.get(handle) : this.#byPendingCall.get(callKey);
    this.#byPendingCall.delete(callKey);
    return known ??
      { handle: handle ?? crypto.randomUUID().slice(0, 8), projectResolver: this.createProjectResolver() };
  }

  saveByHandle(conversation: Conversation): void {
    setLruEntry(this.#byHandle, conversation.handle!, conversation, MAX_CACHED_CONVERSATIONS);
  }

  saveByPendingCall(conversation: Conversation, callKey: string): void {
    setLruEntry(this.#byPendingCall, callKey, conversation, MAX_CACHED_CONVERSATIONS);
  }
}

/** Adds the `task_id` to use from now on to `response`, and to the calls in its last line, which is the next step. */
export function addTaskHandle(response: UntruncatedResponse, taskNumber: number, handle: string): UntruncatedResponse {
  const taskId = `${taskNumber}@${handle}`;
  const lastLineStart = response.text.lastIndexOf("\n") + 1;
  const text = response.data ? response.text : response.text.slice(0, lastLineStart) +
    response.text.slice(lastLineStart).replaceAll(`{"task_id":"${taskNumber}"`, `{"task_id":"${taskId}"`);
  const notice = `Pass task_id "${taskId}" in every call about this task: it identifies this conversation.`;
  return insertNotice({ ...response, text }, notice, { task_handle: taskId });
}

/** Explains a lease conflict with a run that has the caller's actor ID. */
export function addRecoveryNotice(response: UntruncatedResponse, taskNumber: number): UntruncatedResponse {
  const notice = `A conversation of this client holds task ${taskNumber}. If it is this one, pass the task_id that ` +
    `task_start returned ("${taskNumber}@…"), or "${taskNumber}@${RECOVER_HANDLE}" if that is lost. ` +
    "Otherwise leave the task to that conversation.";
  return insertNotice(response, notice, { notice });
}

function insertNotice(response: UntruncatedResponse, notice: string, fields: object): UntruncatedResponse {
  if (!response.data) {
    // An error's first line has its code.
    const lines = response.text.split("\n").toSpliced(response.isError ? 1 : 0, 0, notice);
    return { ...response, text: lines.join("\n") };
  }
  const data = { ...fields, ...response.data };
  return { ...response, data, text: JSON.stringify(data) };
}
