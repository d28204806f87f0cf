import type { CallToolResult } from "@modelcontextprotocol/server";
import { type Actor, formatLeaseHolderId } from "../base/actor.ts";
import { requireRole } from "../base/authorization.ts";
import { getDispatchedTask } from "../base/dispatch_actor.ts";
import { IstokError, UsageError } from "../base/errors.ts";
import { formatDuration } from "../base/time.ts";
import { listHeldRuns } from "../domain/run/leases.ts";
import { getRunById } from "../domain/run/runs.ts";
import { requireDispatchedAccess } from "../ops/framework/dispatch_access.ts";
import { parseInput } from "../ops/framework/input.ts";
import {
  createOperationContext,
  type OperationContext,
  type OperationContextOptions,
} from "../ops/framework/operation_context.ts";
import { BatchRegistry } from "../services/runtime/batch_registry.ts";
import { toIstokError } from "../store/errors.ts";
import { getOwnProcessIdentity } from "../system/process/identity.ts";
import { truncateToLine } from "../text/format.ts";
import { formatSuggestion } from "../text/suggestions.ts";
import {
  addRecoveryNotice,
  addTaskHandle,
  type Conversation,
  ConversationCache,
  parseTaskHandle,
} from "./conversations.ts";
import { Job, type PendingRequest } from "./job.ts";
import { createUnknownProjectError, isPlaceholder, ProjectResolver } from "./project_resolver.ts";
import { ResponseFormatter, type UntruncatedResponse } from "./responses/formatter.ts";
import { runWithinSizeLimit } from "./responses/page_size.ts";
import { takeUpdatesForCall } from "./steering.ts";
import { PAGING_TOOL, type Tool, ToolRegistry } from "./tools/registry.ts";
import type { Settings } from "./tools/settings.ts";

type Input = Record<string, unknown>;

/** The cwd of a call if the agent's directory is unknown. Operations reject it as a project root. */
const UNKNOWN_CWD = "/";

export interface Client {
  /** True if the client may send the calls of several conversations on this connection. */
  isShared: boolean;
  /** Returns the client's open workspace directories. */
  loadRoots(): Promise<string[]>;
}

export interface ToolCall {
  name: string;
  input: Input;
  clientName: string | undefined;
}

interface Caller {
  clientName: string | undefined;
  conversation: Conversation;
  pendingRequest: PendingRequest;
}

/** `isPending` is set if the caller must repeat the call to get its result. */
type CallResponse = UntruncatedResponse & { isPending?: boolean };

/** Handles the tool calls of one MCP connection. */
export class Session {
  readonly #formatter: ResponseFormatter;
  /** The only conversation, unless client.isShared. */
  readonly #conversation: Conversation;
  readonly #sharedConversations: ConversationCache;
  readonly #shutdownController = new AbortController();
  readonly #batches = new BatchRegistry();
  /** Jobs that outlived their request, keyed by handle, tool and input so that an identical call resumes them. */
  readonly #backgroundJobs = new Map<string, Job<UntruncatedResponse>>();

  private constructor(
    private readonly settings: Settings,
    private readonly client: Client,
    private readonly registry: ToolRegistry,
  ) {
    this.#formatter = new ResponseFormatter(registry, settings.json, settings.connection.clock);
    const createProjectResolver = (): ProjectResolver => new ProjectResolver(settings.startDirectory, client.loadRoots);
    this.#conversation = { projectResolver: createProjectResolver() };
    this.#sharedConversations = new ConversationCache(createProjectResolver);
  }

  static async create(settings: Settings, client: Client): Promise<Session> {
    return new Session(settings, client, await ToolRegistry.load(settings));
  }

  async callTool({ name, input, clientName }: ToolCall, pendingRequest: PendingRequest): Promise<CallToolResult> {
    const tool = await this.registry.loadTool(name);
    try {
      if (!tool) throw this.#createUnknownToolError(name);
      const caller = { clientName, conversation: this.#conversation, pendingRequest };
      return this.#formatter.toToolResult(
        await (this.client.isShared
          ? this.#handleSharedCall(tool, input, caller)
          : this.#handleCall(tool, input, caller)),
      );
    } catch (thrown) {
      return this.#formatter.toToolResult(this.#formatThrown(thrown, tool));
    }
  }

  /** Terminates all running commands and resolves when their results are recorded. */
  async terminateCommands(): Promise<void> {
    this.#shutdownController.abort();
    await this.#batches.waitForAll();
  }

  /** Runs the call as the conversation that its task handle names, and adds the handle of any run that it then holds. */
  async #handleSharedCall(tool: Tool, rawInput: Input, request: Omit<Caller, "conversation">): Promise<CallResponse> {
    const { input, handle, isRecovery } = parseTaskHandle(rawInput);
    const callKey = buildCallKey(tool, rawInput);
    const conversation = this.#sharedConversations.resolveConversation(handle, callKey);
    const caller = { ...request, conversation };
    const context = createOperationContext(this.#buildBaseOptions(caller));
    let response: CallResponse;
    try {
      if (isRecovery) {
        const recovery = {
          task_id: input.task_id ?? input.task,
          dir: input.dir,
          reason: "Lost the task handle",
          force: true,
        };
        await this.#runCall((await this.registry.loadTool("run recover"))!, recovery, caller);
      }
      response = await this.#handleCall(tool, input, caller);
    } catch (thrown) {
      response = this.#formatThrown(thrown, tool);
      const { run_id, actor_id } = thrown instanceof IstokError && thrown.details || {};
      if (typeof run_id === "string" && actor_id === context.actor.id) {
        return addRecoveryNotice(response, (await context.read((tx) => getRunById(tx, run_id))).task_number);
      }
    }
    const mayHoldRun = handle || isRecovery || (tool.operation.effect !== "read" && "task_id" in tool.fields);
    const [heldRun] = mayHoldRun ? await context.read(listHeldRuns) : [];
    if (heldRun) {
      this.#sharedConversations.saveByHandle(conversation);
      return addTaskHandle(response, heldRun.task_number, conversation.handle!);
    }
    if (response.isPending) this.#sharedConversations.saveByPendingCall(conversation, callKey);
    return response;
  }

  /** Returns the response, which starts with what others changed on the task if the call is about the caller's run. */
  async #handleCall(tool: Tool, input: Input, caller: Caller): Promise<CallResponse> {
    const addUpdates = async (response: CallResponse): Promise<CallResponse> => {
      const context = createOperationContext({
        ...this.#buildBaseOptions(caller),
        signal: caller.pendingRequest.signal,
      });
      // If the store fails, the updates stay undelivered, and the call keeps its own result.
      const pending = await takeUpdatesForCall(context, tool, input).catch(() => undefined);
      return pending ? { ...response, ...this.#formatter.prependUpdates(response, tool, pending) } : response;
    };
    try {
      return await addUpdates(await this.#runCall(tool, input, caller));
    } catch (thrown) {
      const response = this.#formatThrown(thrown, tool);
      const responseWithUpdates = await addUpdates(response);
      if (responseWithUpdates === response) throw thrown;
      return responseWithUpdates;
    }
  }

  async #runCall(tool: Tool, rawInput: Input, caller: Caller): Promise<CallResponse> {
    const { conversation: { handle, projectResolver }, pendingRequest } = caller;
    const baseContext = createOperationContext(this.#buildBaseOptions(caller));
    requireRole(baseContext.role, tool.operation.role ?? "worker", `use ${tool.name}`);
    const hint = `${tool.name} takes: ${(tool.listedArguments ?? Object.keys(tool.fields)).join(", ")}.`;
    const input = parseInput(tool.fields, rawInput, { frontEnd: "mcp", formatFieldName: (key) => `\`${key}\``, hint });
    const dispatchedTask = getDispatchedTask();
    if (dispatchedTask) requireDispatchedAccess(dispatchedTask, tool.command, tool.operation, input, "mcp");
    if (tool.name === PAGING_TOOL && typeof input.page === "string") return this.#formatter.formatPage(input.page);

    const key = `${handle ?? ""}${buildCallKey(tool, input)}`;
    const existingJob = this.#backgroundJobs.get(key);
    const runsCommands = tool.operation.effect === "execute";
    const options = {
      ...await this.#resolveOptions(baseContext, input, projectResolver),
      signal: runsCommands ? this.#shutdownController.signal : undefined,
    };
    const job = existingJob?.isResumable
      ? existingJob
      : new Job(options, runsCommands, (context) => this.#runTool(tool, input, context, projectResolver));
    let response: UntruncatedResponse | undefined;
    try {
      response = await job.waitForResult(pendingRequest, this.settings.responseTimeoutMs);
    } finally {
      this.#backgroundJobs.delete(key);
    }
    if (response) return response;
    this.#backgroundJobs.set(key, job);
    const elapsed = formatDuration(performance.now() - job.startedAt);
    const next = `Call ${tool.name} again with the same arguments: that joins this work and starts no second copy.`;
    const text = `Still working after ${elapsed}${job.progressMessage ? `: ${job.progressMessage}` : ""}.\n${next}`;
    const data = { still_working: true, elapsed, progress: job.progressMessage, next };
    return { ...this.#formatter.formatNotice(text, data), isPending: true };
  }

  async #runTool(
    tool: Tool,
    input: Input,
    context: OperationContext,
    projectResolver: ProjectResolver,
  ): Promise<UntruncatedResponse> {
    const { result, response } = await runWithinSizeLimit(tool, input, context, this.#formatter).catch((error) => {
      const isProjectUnknown = context.options.cwd === UNKNOWN_CWD && !input.dir && !input.project &&
        error instanceof IstokError &&
        (error.code === "project_not_found" || (tool.command === "init" && !input.path));
      throw isProjectUnknown
        ? createUnknownProjectError(`The server was started in ${this.settings.startDirectory}`)
        : error;
    });
    const explicitPath = input.dir ?? (tool.command === "init" ? input.path : undefined);
    const projectCheckout = typeof explicitPath === "string" &&
      await context.findCheckoutAt(context.resolvePath(explicitPath));
    if (projectCheckout) projectResolver.recordProjectUse(projectCheckout, result);
    return response;
  }

  async #resolveOptions(
    baseContext: OperationContext,
    input: Input,
    projectResolver: ProjectResolver,
  ): Promise<OperationContextOptions> {
    const dir = input.dir as string | undefined;
    const unexpanded = [dir, input.path].find((path) => typeof path === "string" && isPlaceholder(path));
    if (unexpanded) {
      throw createUnknownProjectError(`"${truncateToLine(String(unexpanded), 80)}" is an unexpanded variable`);
    }
    const taskOrRunId = dir ? undefined : input.task_id ?? input.run_id;
    return {
      ...baseContext.options,
      ...await projectResolver.resolveProject(taskOrRunId, (directory) => baseContext.findCheckoutAt(directory)),
      dir,
    };
  }

  #buildBaseOptions({ clientName, conversation: { handle } }: Caller): OperationContextOptions {
    const { connection, profile, actorId, actorName } = this.settings;
    const id = actorId ?? actorName ?? (truncateToLine(clientName ?? "", 100) || "agent");
    // A dispatched agent shares the dispatcher's lease, which belongs to the actor and not to a process.
    const process = getDispatchedTask()
      ? undefined
      : formatLeaseHolderId({ processIdentity: getOwnProcessIdentity(), handle });
    const actor: Actor = { id, name: actorName ?? id, kind: "agent", process };
    return { connection, batches: this.#batches, frontEnd: "mcp", actor, role: profile, cwd: UNKNOWN_CWD };
  }

  #formatThrown(thrown: unknown, tool: Tool | undefined): UntruncatedResponse {
    return this.#formatter.formatError(toIstokError(thrown, this.settings.connection.openedPath), tool);
  }

  #createUnknownToolError(name: string): UsageError {
    const names = this.registry.listedTools.map((tool) => tool.name);
    const message = `Unknown tool "${truncateToLine(name, 80)}".${formatSuggestion(name, names)}`;
    return new UsageError(message, `The tools are: ${names.join(", ")}.`);
  }
}

/** Returns a key that is equal for calls of `tool` with the same arguments, in any order. */
function buildCallKey(tool: Tool, input: Input): string {
  return JSON.stringify([tool.name, Object.entries(input).sort(([a], [b]) => a < b ? -1 : 1)]);
}
