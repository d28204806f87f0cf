import { join } from "node:path";
import { type ErrorCode, getErrorMessage } from "../../src/base/errors.ts";
import type { ApiResult as ResultOf } from "../../src/http/operations.ts";
import type { OperationName } from "../../src/ops/catalog.ts";
import { removeIfPresent } from "../../src/system/fs/files.ts";
import type { AcknowledgedWrites } from "./acknowledged_writes.ts";
import { type Arguments, CliClient, type IstokClient } from "./clients.ts";
import { FAILURE_MARKER_FILE } from "./environment.ts";
import type { SeededRandom } from "./random.ts";

/** Error codes that are expected when agents contend for the same tasks. Any other code is a test failure. */
const EXPECTED_ERROR_CODES: ErrorCode[] = [
  "active_run_exists",
  "task_not_ready",
  "invalid_transition",
  "lease_invalid",
  "revision_conflict",
  "execution_running",
  "evidence_required",
  "evidence_failed",
  "evidence_stale",
  "not_found",
];
const LABELS = ["api", "ui", "docs"];

export interface AgentOptions {
  name: string;
  /** The agent's worktree, which no other agent edits. */
  checkout: string;
  client: IstokClient;
  random: SeededRandom;
  writeLog: AcknowledgedWrites;
  /** Aborts when the test duration has elapsed. */
  signal: AbortSignal;
}

/** Creates, claims, edits, searches, validates and completes tasks in a loop, continuing after process kills. */
export class Agent {
  #tokenCount = 0;

  constructor(private readonly options: AgentOptions) {}

  async run(): Promise<void> {
    const { random, signal, client } = this.options;
    while (!signal.aborted) {
      await this.#createTask();
      await this.#runRandomOperation();
      const claim = random.sampleOneIn(3)
        ? await this.#callOperation("task claim", { task_id: this.#pickRecentTask() })
        : await this.#callOperation("task start", { next: !random.sampleOneIn(4) });
      if (claim?.run) await this.#executeRun(claim.run);
    }
    await client.close();
  }

  async #createTask(): Promise<void> {
    const { random, writeLog } = this.options;
    const title = this.#createUniqueToken();
    const blocked_by = random.sampleOneIn(5) ? this.#pickRecentTask() : undefined;
    const created = await this.#callOperation("task create", { title, label: random.pick(LABELS), blocked_by });
    if (!created) return;
    writeLog.expectRow("tasks", { id: created.task.id, number: created.task.number, title });
    writeLog.lastTaskNumber = Math.max(writeLog.lastTaskNumber, created.task.number);
  }

  async #runRandomOperation(): Promise<void> {
    const { random, writeLog, client } = this.options;
    const [task_id, token] = [this.#pickRecentTask(), this.#createUniqueToken()];
    await random.pick([
      async () =>
        await this.#callOperation("task comment", { task_id, body: token }) &&
        writeLog.expectRow("events", { body: token }),
      async () =>
        await this.#callOperation("context add", { title: token }) && writeLog.expectRow("records", { title: token }),
      async () => {
        const { task } = await this.#callOperation("task show", { task_id }) ?? {};
        const change = { label: random.pick(LABELS), priority: random.nextInt(5), expected_revision: task?.revision };
        if (task) await this.#callOperation("task update", { task_id, ...change });
      },
      () => this.#callOperation(random.sampleOneIn(2) ? "task cancel" : "task reopen", { task_id, reason: token }),
      () => this.#callOperation("task search", { query: random.pick(LABELS), limit: 5 }),
      () => this.#callOperation(client instanceof CliClient && random.sampleOneIn(3) ? "gc" : "index rebuild", {}),
    ])();
  }

  async #executeRun(run: { id: string; task_number: number }): Promise<void> {
    const { name, checkout, random, writeLog } = this.options;
    writeLog.expectRow("runs", { id: run.id, actor_id: name });
    const [task_id, note] = [run.task_number, this.#createUniqueToken()];
    const isBroken = random.sampleOneIn(5);
    if (isBroken) Deno.writeTextFileSync(join(checkout, FAILURE_MARKER_FILE), "");
    else removeIfPresent(join(checkout, FAILURE_MARKER_FILE));
    await this.#editAndSearch();
    const body = this.#createUniqueToken();
    if (await this.#callOperation("task progress", { task_id, body })) writeLog.expectRow("events", { body });
    for (
      const { id } of !random.sampleOneIn(3) && (await this.#callOperation("run validate", { task_id }))?.validations ||
        []
    ) {
      writeLog.expectRow("validations", { id, status: isBroken ? "failed" : "passed" });
    }
    if (random.sampleOneIn(8)) {
      const released = await this.#callOperation("task handoff", { task_id, note, release: true });
      return released && writeLog.expectRow("events", { body: note, kind: "handoff" });
    }
    const ended = random.sampleOneIn(4)
      ? await this.#finishRun(run.id, note)
      : await this.#callOperation("task done", { task_id, note });
    if (!ended?.evidence) return;
    writeLog.expectRow("runs", { id: ended.run.id, status: "succeeded", summary: note });
    if (isBroken) writeLog.errors.push(`run ${ended.run.id} succeeded on files that fail the check`);
  }

  async #finishRun(run_id: string, summary: string): Promise<ResultOf<"run finish"> | undefined> {
    const { run } = await this.#callOperation("run show", { run_id }) ?? {};
    if (!run?.lease_id) return undefined;
    const finishInput = { status: "succeeded", summary, expected_revision: run.revision };
    return this.#callOperation("run finish", { run_id, lease_id: run.lease_id, ...finishInput });
  }

  async #editAndSearch(): Promise<void> {
    const { checkout, random, writeLog } = this.options;
    const [symbol, path] = [this.#createUniqueToken(), `work${random.nextInt(3)}.ts`];
    Deno.writeTextFileSync(join(checkout, path), `export function ${symbol}() {}\n`);
    const found = await this.#callOperation("search", { query: symbol, limit: 3 });
    if (!found || found.results.some((result) => result.path === path && result.snippet.includes(symbol))) return;
    writeLog.errors.push(`search missed ${symbol}, which was just written to ${checkout}/${path}`);
  }

  /** Returns undefined if the operation fails, the process is killed or `signal` has aborted. */
  async #callOperation<Name extends OperationName>(name: Name, values: Arguments): Promise<ResultOf<Name> | undefined> {
    const { client, writeLog, signal } = this.options;
    if (signal.aborted) return undefined;
    const recordError = (message: string): undefined =>
      void writeLog.errors.push(`${this.options.name}: ${name} ${JSON.stringify(values)}: ${message}`);
    const response = await client.call(name, values).catch((error) => recordError(getErrorMessage(error)));
    writeLog.incrementCounter("calls");
    if (!response) return void writeLog.incrementCounter("calls interrupted");
    if ("result" in response) return writeLog.incrementCounter(`ok: ${name}`), response.result as ResultOf<Name>;
    writeLog.incrementCounter(`rejected: ${response.error.code}`);
    if (!EXPECTED_ERROR_CODES.includes(response.error.code)) {
      recordError(`${response.error.code}: ${response.error.message}`);
    }
  }

  #pickRecentTask(): number {
    return Math.max(1, this.options.writeLog.lastTaskNumber - this.options.random.nextInt(4));
  }

  /** Returns a token that is unique across all agents. */
  #createUniqueToken(): string {
    return `${this.options.name}w${this.#tokenCount++}x`;
  }
}
