import { Database } from "../../src/store/database.ts";
import { removePath } from "../support/files.ts";
import { AcknowledgedWrites } from "./acknowledged_writes.ts";
import { Agent } from "./agent.ts";
import { CliClient, type IstokClient, killAtRandom, McpClient } from "./clients.ts";
import { StressEnvironment } from "./environment.ts";
import { findInvariantViolations } from "./invariants.ts";
import { SeededRandom } from "./random.ts";

export interface StressOptions {
  executable: string;
  seconds: number;
  processes: number;
  /** Determines each agent's choices and the kill order. The OS scheduler still determines the interleaving. */
  seed: number;
}

/** 600 kills in the default five minutes. */
const KILLS_PER_SECOND = 2;

const TOTALS: Record<string, string> = {
  "tasks": "tasks",
  "tasks done": "tasks WHERE outcome = 'done'",
  "runs": "runs",
  "runs taken over": "runs WHERE status = 'abandoned'",
  "validations": "validations",
  "commands interrupted by a kill": "executions WHERE status = 'interrupted'",
};

/** Runs the agents, half on the CLI and half over MCP, and then verifies the database. */
export async function runStress(options: StressOptions): Promise<Pick<AcknowledgedWrites, "counters" | "errors">> {
  const environment = await StressEnvironment.create(options.executable, options.seconds);
  const writeLog = new AcknowledgedWrites();
  await runAgents(environment, writeLog, options);
  // The next command records the executions that the last kills interrupted.
  await environment.runIstok("task", "list");
  if (!await environment.waitForAllExits()) writeLog.errors.push("a process was left running");

  const database = new Database(environment.database);
  const errors = [...writeLog.errors, ...writeLog.findLostWrites(database), ...findInvariantViolations(database)];
  for (const [name, rows] of Object.entries(TOTALS)) {
    writeLog.incrementCounter(name, database.value(`SELECT count(*) FROM ${rows}`));
  }
  database.close();
  if (errors.length === 0) removePath(environment.root);
  else errors.push(`the files are kept in ${environment.root}`);
  return { counters: Object.fromEntries(Object.entries(writeLog.counters).sort()), errors };
}

async function runAgents(
  environment: StressEnvironment,
  writeLog: AcknowledgedWrites,
  { seconds, processes, seed }: StressOptions,
): Promise<void> {
  const timeoutController = new AbortController();
  const clients: IstokClient[] = [];
  const agents: Agent[] = [];
  for (let index = 0; index < processes; index++) {
    const name = `agent${index}`;
    const checkout = await environment.addWorktree(name);
    const client = new (index % 2 ? McpClient : CliClient)(environment, name, checkout);
    clients.push(client);
    agents.push(
      new Agent({
        name,
        checkout,
        client,
        writeLog,
        random: new SeededRandom(`${seed} ${name}`),
        signal: timeoutController.signal,
      }),
    );
  }
  const killLoop = killAtRandom(clients, new SeededRandom(`${seed} killer`), seconds, KILLS_PER_SECOND)
    .then((killCount) => writeLog.incrementCounter("processes killed", killCount))
    .finally(() => timeoutController.abort());
  await Promise.all([killLoop, ...agents.map((agent) => agent.run())]);
}
