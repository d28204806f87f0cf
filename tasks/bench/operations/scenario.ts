import { runDeliverySteps } from "./delivery_steps.ts";
import type { StepName, Values } from "./front_ends.ts";

/** The context that the benchmark runner provides to the steps in this file. */
export interface BenchmarkScenario {
  /** `variant` gives the step a row of its own, after the operation's name. */
  runStep(name: StepName, values?: Values, variant?: string): Promise<void>;
  /** Runs a CLI command on the timed machine or on a second one, and returns its result. */
  runUntimed<Result>(machine: "local" | "teammate", ...args: string[]): Promise<Result>;
  /** Returns column (default `id`) of the most recently inserted row of table. */
  findLatest(table: string, column?: string): string;
  /** Returns a path that does not exist yet. */
  createTempPath(): string;
  project: string;
  /** The path of a bare repository to sync through. */
  remote: string;
  /** A file of the repository, and two symbols defined in it. */
  code: { path: string; symbols: [string, string] };
}

const TASK = {
  title: "Retry a failed request when the connection closes",
  description: "The error is lost when the cache times out.",
};
const PASSING_COMMAND = ["test", "-d", "."];

/** Runs each common operation, in an order that leaves the project ready for another round. */
export async function runCommonOperations(scenario: BenchmarkScenario): Promise<void> {
  for (
    const runSteps of [
      runProjectSteps,
      runTaskSteps,
      runExecutionSteps,
      runDeliverySteps,
      runWebSteps,
      runRecoverySteps,
      runContextSteps,
      runKnowledgeSteps,
      runCodeSteps,
    ]
  ) await runSteps(scenario);
}

/** Runs the operations whose cost grows with the size of the store or repository. */
export async function runFullStoreOperations({ runStep, createTempPath }: BenchmarkScenario): Promise<void> {
  const bundle = createTempPath();
  await runStep("index rebuild");
  await runStep("ci", { argv: PASSING_COMMAND });
  await runStep("export", { output: bundle });
  await runStep("import", { path: bundle });
  await runStep("backup", { file: createTempPath() });
  await runStep("gc");
  const secretFile = createTempPath();
  Deno.writeTextFileSync(secretFile, crypto.randomUUID());
  await runStep("secret erase", { file: secretFile, dry_run: true });
}

export async function enableSync({ runStep, runUntimed, remote }: BenchmarkScenario): Promise<void> {
  await runStep("sync enable", { remote, yes: true });
  await runUntimed("teammate", "init");
  await runUntimed("teammate", "sync", "enable", remote, "--yes");
}

export async function disableSync({ runStep }: BenchmarkScenario): Promise<void> {
  await runStep("sync repair", { yes: true });
  await runStep("sync disable");
}

async function runProjectSteps({ runStep, project }: BenchmarkScenario): Promise<void> {
  await runStep("init");
  await runStep("project show");
  await runStep("project list");
  await runStep("project config");
  await runStep("project rename", { name: project });
  await runStep("project rebind", { project });
  await runStep("project delete", { yes: true });
  await runStep("project restore", { project });
}

async function runTaskSteps({ runStep, findLatest }: BenchmarkScenario): Promise<void> {
  await runStep("task create", TASK);
  const task_id = findLatest("tasks", "number");
  await runStep("task list");
  await runStep("task list", { assignee: "owner" }, "--assignee");
  await runStep("task ready");
  await runStep("task search", { query: "case 42" });
  await runStep("task show", { task_id: 50 });
  await runStep("task update", { task_id, priority: 0 });
  await runStep("task comment", { task_id, body: "Seen only behind the proxy" });
  for (const name of ["task dependency add", "task dependency remove"] as const) {
    await runStep(name, { task_id, blocker: 1 });
  }
  for (const verb of ["block", "unblock", "cancel", "reopen", "delete", "restore"] as const) {
    await runStep(`task ${verb}`, { task_id });
  }
}

async function runExecutionSteps({ runStep, findLatest, code }: BenchmarkScenario): Promise<void> {
  const task_id = findLatest("tasks", "number");
  await runStep("check add", { name: "test", argv: PASSING_COMMAND });
  await runStep("check list");
  await runStep("task start", { task_id });
  await runStep("task progress", { task_id, body: "The retry drops the first error" });
  await runStep("run exec", { task_id, argv: ["ls"] });
  for (const verb of ["validate", "wait", "log", "heartbeat", "show"] as const) {
    await runStep(`run ${verb}`, { task_id });
  }
  for (const name of ["run log file", "checkout version"] as const) await runStep(name, { task_id });
  await runStep("run output", { run_id: findLatest("runs") });
  await runStep("run list");
  await runStep("run validation record", { task_id, status: "failed", summary: "Slow in the browser" });
  await runStep("run validation dismiss", { validation_id: findLatest("validations"), reason: "Slow before too" });
  await runStep("run artifact add", { task_id, path: code.path });
  await runStep("run artifact list", { task_id });
  await runStep("run artifact verify", { artifact_id: findLatest("artifacts") });
  await runStep("task handoff", { task_id, note: "Only the cache is left" });
  await runStep("resume");
  await runStep("task done", { task_id, note: "Kept the first error", justification: "Already fixed" });
  await runStep("task request-changes", { task_id, body: "Keep the cause too" });
  await runStep("check approve", { name: "test" });
  await runStep("check remove", { name: "test" });
}

/** Runs the reads that only the web UI makes. */
async function runWebSteps({ runStep, findLatest, code }: BenchmarkScenario): Promise<void> {
  for (const name of ["home", "activity", "concerns", "context budget", "task board", "task labels"] as const) {
    await runStep(name);
  }
  const task_id = findLatest("tasks", "number");
  for (const name of ["task page", "task attempts", "task graph"] as const) await runStep(name, { task_id });
  await runStep("task suggestions", { query: "retry fail" });
  await runStep("symbol page", { name: code.symbols[0] });
}

async function runRecoverySteps({ runStep, findLatest }: BenchmarkScenario): Promise<void> {
  await runStep("task create", TASK);
  const task_id = findLatest("tasks", "number");
  await runStep("task claim", { task_id });
  await runStep("run recover", { task_id, reason: "Lost the lease", force: true });
  await runStep("run finish", { task_id, expected_revision: 2, status: "failed", summary: "A dead end" });
  await runStep("task claim", { task_id });
  await runStep("run abandon", { task_id, expected_revision: 1, reason: "Starting over" });
}

async function runContextSteps({ runStep, findLatest }: BenchmarkScenario): Promise<void> {
  await runStep("context add", { title: "Retry three times", body: "A request is retried at most three times." });
  const id = findLatest("records");
  await runStep("context update", { id, priority: 1 });
  for (const verb of ["show", "disable", "enable", "delete", "restore"] as const) {
    await runStep(`context ${verb}`, { id });
  }
  await runStep("context list");
  await runStep("context search", { query: "retry" });
  await runStep("context preview", { task_id: findLatest("tasks", "number") });
  await runStep("context doctor");
}

async function runKnowledgeSteps({ runStep, findLatest, code }: BenchmarkScenario): Promise<void> {
  const item = {
    title: "How requests are retried",
    body: "The pool retries before the cache does.",
    source: [code.path],
  };
  await runStep("knowledge add", item);
  const id = findLatest("knowledge");
  await runStep("knowledge update", { id, tag: ["network"] });
  for (const verb of ["show", "review", "promote", "delete", "restore"] as const) {
    await runStep(`knowledge ${verb}`, { id });
  }
  await runStep("knowledge add", item);
  await runStep("knowledge supersede", { old: id, new: findLatest("knowledge") });
  await runStep("knowledge list");
  await runStep("knowledge search", { query: "retried" });
  await runStep("knowledge export");
}

async function runCodeSteps({ runStep, code: { path, symbols: [name, otherName] } }: BenchmarkScenario): Promise<void> {
  await runStep("search", { query: "connection timeout error" });
  await runStep("index status");
  await runStep("index complete");
  for (const verb of ["symbol", "neighbors", "callers"] as const) await runStep(`graph ${verb}`, { name });
  await runStep("graph path", { from: name, to: otherName });
  await runStep("graph impact", { name: path });
}
