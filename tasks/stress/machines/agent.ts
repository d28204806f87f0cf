import { getErrorMessage } from "../../../src/base/errors.ts";
import { sleep } from "../../../src/base/time.ts";
import type { Run } from "../../../src/domain/run/runs.ts";
import type { Task } from "../../../src/domain/task/tasks.ts";
import type { OperationName } from "../../../src/ops/catalog.ts";
import type { AcknowledgedWrites } from "../acknowledged_writes.ts";
import type { Arguments, IstokClient } from "../clients.ts";
import type { SeededRandom } from "../random.ts";

/** A claim that the remote accepted. The times are this process's, so no machine's clock affects them. */
export interface OnlineClaim {
  runId: string;
  taskId: string;
  requestedAt: number;
  acknowledgedAt: number;
}

export interface MachineAgentOptions {
  name: string;
  client: IstokClient;
  random: SeededRandom;
  writeLog: AcknowledgedWrites;
  onlineClaims: OnlineClaim[];
  signal: AbortSignal;
}

/** The errors that races, kills and outages can cause. */
const EXPECTED_ERRORS = [
  ...["active_run_exists", "task_not_ready", "invalid_transition", "lease_invalid", "revision_conflict", "not_found"],
  ...["dependency_cycle", "task_changed"],
];
const EXPECTED_SYNC_FAILURES = ["unreachable", "timeout", "rejected", "contention"];
/** Calls fail quickly during an outage, and would take the CPU from the rest. */
const FAILURE_DELAY_MS = 500;
const WITHOUT_RETRIEVAL = { without_retrieval: true, override_reason: "Stress" };
/** Edits go to the first few tasks, so that they collide. */
const CONTENDED_TASK_COUNT = 6;

/** Creates, edits, claims and finishes tasks on one machine, and records each acknowledged write. */
export class MachineAgent {
  #textCount = 0;

  constructor(private readonly options: MachineAgentOptions) {}

  async run(): Promise<void> {
    const { client, random, signal } = this.options;
    const actions = [this.#create, this.#comment, this.#edit, this.#sync, ...Array(10).fill(this.#work)];
    while (!signal.aborted) await random.pick(actions).call(this);
    await client.close();
  }

  async #create(): Promise<void> {
    const result = await this.#call<{ task: Task }>("task create", { title: this.#generateText() });
    if (result) this.options.writeLog.expectRow("tasks", { id: result.task.id });
  }

  async #comment(): Promise<void> {
    const body = this.#generateText();
    if (await this.#call("task comment", { task_id: this.#pickTask(), body })) {
      this.options.writeLog.expectRow("events", { kind: "comment", body });
    }
  }

  async #edit(): Promise<void> {
    const details = await this.#call<{ task: Task }>("task show", { task_id: this.#pickTask() });
    if (!details) return;
    const { id, revision } = details.task;
    const reason = this.#generateText();
    if (await this.#call("task update", { task_id: id, title: reason, expected_revision: revision, reason })) {
      this.options.writeLog.expectRow("events", { kind: "updated", task_id: id, body: reason });
    }
  }

  async #work(): Promise<void> {
    const { random, writeLog, onlineClaims } = this.options;
    const offline = random.sampleOneIn(8);
    const requestedAt = performance.now();
    const claim = await this.#call<{ run: Run }>("task start", { next: true, offline, ...WITHOUT_RETRIEVAL });
    if (!claim) return;
    const { id: runId, task_id } = claim.run;
    writeLog.expectRow("runs", { id: runId });
    writeLog.incrementCounter(offline ? "offline claims" : "online claims");
    if (!offline) onlineClaims.push({ runId, taskId: task_id, requestedAt, acknowledgedAt: performance.now() });
    // The run is left for another machine to take over.
    if (random.sampleOneIn(4)) return;
    const note = this.#generateText();
    const overrides = { allow_unvalidated: true, override_reason: "Stress", justification: "Stress" };
    if (!await this.#call("task done", { task_id, note, ...overrides })) return;
    writeLog.expectRow("events", { kind: "completed", task_id, body: note });
    if (random.sampleOneIn(2)) await this.#call("task reopen", { task_id });
  }

  async #sync(): Promise<void> {
    await this.#call("sync", {});
  }

  /** Returns the result, or undefined if the call was rejected or killed. */
  async #call<Result>(name: OperationName, values: Arguments): Promise<Result | undefined> {
    const { client, writeLog, name: machineName } = this.options;
    try {
      const response = await client.call(name, values);
      if (!response || "result" in response) return response?.result as Result | undefined;
      const { code, message, details } = response.error;
      const isSyncFailure = code === "sync_failed" && EXPECTED_SYNC_FAILURES.includes(String(details.cause));
      if (isSyncFailure) {
        writeLog.incrementCounter(`calls failed by the remote (${details.cause})`);
        await sleep(FAILURE_DELAY_MS, this.options.signal);
      } else if (!EXPECTED_ERRORS.includes(code)) writeLog.errors.push(`${machineName}, ${name}: ${code}: ${message}`);
    } catch (error) {
      writeLog.errors.push(`${machineName}, ${name}: ${getErrorMessage(error)}`);
    }
  }

  #pickTask(): string {
    return String(1 + this.options.random.nextInt(CONTENDED_TASK_COUNT));
  }

  #generateText(): string {
    return `Text ${++this.#textCount} of ${this.options.name}`;
  }
}
