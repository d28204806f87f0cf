import { SECOND } from "../../base/time.ts";
import type { Run } from "../../domain/run/runs.ts";
import { ensurePrivateFile, removeIfPresent } from "../../system/fs/files.ts";
import { type Outcome, superviseCommand } from "../../system/process/supervise.ts";
import { watchTaggedProcesses } from "../../system/process/tagged_processes.ts";
import { getSelfCommand } from "../../system/runtime.ts";
import { runLeaseHeartbeat } from "../execution/execute.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import type { DispatchSession } from "./session.ts";
import { Transcript } from "./transcript.ts";

/** Holds the attempt's ID in every process that the agent starts. */
export const ATTEMPT_VARIABLE = "ISTOK_ATTEMPT";

/** How long an agent may continue after its run has ended. It reports its usage last. */
const EXIT_GRACE_MS = 30 * SECOND;

export interface AgentRequest {
  run: Run;
  attemptId: string;
  prompt: string;
  budgetUsd: number | undefined;
}

export interface AgentExit extends Outcome {
  transcript: Transcript;
}

/** Runs the agent in run.checkout and renews the lease meanwhile. No process of the agent outlives the call. */
export async function runAgent(
  session: DispatchSession,
  context: ServiceContext,
  { run, attemptId, prompt, budgetUsd }: AgentRequest,
): Promise<AgentExit> {
  const { adapter } = session;
  const { paths, actor } = context;
  const env = {
    ISTOK_TASK: String(run.task_number),
    ISTOK_DATABASE: paths.database,
    ISTOK_AGENT_ID: actor.id,
    ISTOK_AGENT_NAME: actor.name,
    [ATTEMPT_VARIABLE]: attemptId,
  };
  const [program, ...selfArgs] = getSelfCommand();
  const server = { command: program, args: [...selfArgs, "mcp", "--dir", run.checkout], env };
  const stopController = new AbortController();
  const transcript = new Transcript(adapter, prompt, () => {
    if (adapter.costReport !== "running" || (transcript.usage.cost_usd ?? 0) < (budgetUsd ?? Infinity)) return;
    transcript.isOverBudget = true;
    stopController.abort();
  });
  const inputPath = paths.getPromptPath(run.id, attemptId);
  await using cleanup = new AsyncDisposableStack();
  cleanup.defer(() => removeIfPresent(inputPath));
  ensurePrivateFile(inputPath);
  Deno.writeTextFileSync(inputPath, `${prompt}\n`);
  const tempDirectory = paths.getAgentTempPath(attemptId);
  cleanup.defer(() => removeIfPresent(tempDirectory));
  const command = adapter.buildCommand({
    checkout: run.checkout,
    tempDirectory,
    server,
    extraArgs: session.agentArgs,
    budgetUsd,
  });
  cleanup.use(watchTaggedProcesses(ATTEMPT_VARIABLE, attemptId));
  const heartbeat = runLeaseHeartbeat(context, run, stopController.signal)
    .then(() => context.clock.sleep(EXIT_GRACE_MS, stopController.signal))
    .finally(() => stopController.abort());
  cleanup.defer(() => (stopController.abort(), heartbeat));
  const stopAgent = (): void => stopController.abort();
  if (context.signal?.aborted) stopAgent();
  context.signal?.addEventListener("abort", stopAgent, { signal: stopController.signal });
  const outcome = await superviseCommand({
    argv: command.argv,
    cwd: run.checkout,
    env: { ...command.env, ...env, PWD: run.checkout },
    inputPath,
    timeoutMs: session.timeoutMs,
    logPath: paths.getTranscriptPath(run.id, attemptId),
    signal: stopController.signal,
    createOutputFilter: () => transcript,
  });
  return { ...outcome, transcript };
}
