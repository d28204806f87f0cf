import { join } from "node:path";
import { DAY, SECOND, sleep } from "../../../src/base/time.ts";
import { Store } from "../../../src/store/store.ts";
import { removePath } from "../../support/files.ts";
import { GitServer } from "../../support/git_server.ts";
import { runCommand } from "../../support/project.ts";
import { AcknowledgedWrites } from "../acknowledged_writes.ts";
import { CliClient, type ClientEnvironment, killAtRandom, McpClient } from "../clients.ts";
import { StressEnvironment } from "../environment.ts";
import { SeededRandom } from "../random.ts";
import { MachineAgent, type OnlineClaim } from "./agent.ts";
import { findClaimViolations } from "./claim_invariants.ts";
import { readSharedState } from "./shared_state.ts";

export interface MachineStressOptions {
  executable: string;
  seconds: number;
  machines: number;
  seed: number;
}

interface Machine extends ClientEnvironment {
  name: string;
  checkout: string;
  runIstok(...args: string[]): Promise<string>;
}

const MAX_CLOCK_SKEW_MS = 2 * DAY;
const KILLS_PER_SECOND = 0.5;
const INITIAL_TASK_COUNT = 8;
const READER = { id: "stress", name: "stress", kind: "person" } as const;

const TOTALS: Record<string, string> = {
  "tasks": "tasks",
  "runs": "runs",
  "runs taken over": "runs WHERE summary LIKE 'Its lease expired%'",
  "rows with a conflict": "sync_conflicts",
  "changes": "sync_changes",
};

/** Runs one agent on each machine, with skewed clocks, kills and outages of the git server. Then verifies the stores. */
export async function runMachineStress(
  options: MachineStressOptions,
): Promise<Pick<AcknowledgedWrites, "counters" | "errors">> {
  const { executable, seconds, seed } = options;
  const environment = await StressEnvironment.create(executable, seconds);
  await using server = new GitServer(environment.root);
  const remote = await server.createRepository("remote.git");
  await server.start();
  const leaseMs = Math.ceil(seconds / 15 + 1) * SECOND;
  const machines: Machine[] = [];
  for (let index = 0; index < options.machines; index++) {
    // Half of the machines of each front end send only with a claim or `sync`, so that most races are between claims.
    const syncsInBackground = index % 4 < 2;
    const machine = await createMachine(
      environment,
      `machine${index}`,
      new SeededRandom(`${seed} clock ${index}`),
      syncsInBackground,
    );
    if (index === 0) {
      await machine.runIstok("project", "config", "lease", `${leaseMs}ms`);
      for (let number = 1; number <= INITIAL_TASK_COUNT; number++) {
        await machine.runIstok("task", "create", "--title", "Task");
      }
    }
    await machine.runIstok("sync", "enable", remote.url, "--yes");
    machines.push(machine);
  }

  const writeLog = new AcknowledgedWrites();
  const onlineClaims: OnlineClaim[] = [];
  await runAgents(machines, server, writeLog, onlineClaims, options);
  const isContended = (claim: OnlineClaim): boolean =>
    onlineClaims.some((other) =>
      other !== claim && other.requestedAt < claim.acknowledgedAt && claim.requestedAt < other.acknowledgedAt
    );
  writeLog.incrementCounter("online claims that overlapped another", onlineClaims.filter(isContended).length);
  // The first round sends every write. The second sends repairs, and the third delivers those.
  for (const machine of [...machines, ...machines, ...machines]) await machine.runIstok("sync");
  if (!await environment.waitForAllExits()) writeLog.errors.push("a process was left running");

  const errors = [...writeLog.errors, ...await findClaimViolations(remote.path, onlineClaims, leaseMs)];
  const states = new Set<string>();
  for (const machine of machines) {
    const store = await Store.open(machine.env.ISTOK_DATABASE);
    errors.push(...writeLog.findLostWrites(store.database).map((error) => `${machine.name}: ${error}`));
    states.add(JSON.stringify(store.read(READER, (tx) => readSharedState(tx, machine.name))));
    for (const [name, rows] of Object.entries(machine === machines[0] ? TOTALS : {})) {
      writeLog.incrementCounter(name, store.database.value(`SELECT count(*) FROM ${rows}`));
    }
    store.close();
  }
  if (states.size > 1) errors.push(`the stores have ${states.size} different states`);
  await server.stop();
  if (errors.length === 0) removePath(environment.root);
  else errors.push(`the files are kept in ${environment.root}`);
  return { counters: Object.fromEntries(Object.entries(writeLog.counters).sort()), errors };
}

/** Creates a clone with its own store, machine name and clock. */
async function createMachine(
  environment: StressEnvironment,
  name: string,
  random: SeededRandom,
  syncsInBackground: boolean,
): Promise<Machine> {
  const checkout = join(environment.root, name);
  await runCommand("git", ["clone", "--quiet", environment.repository, checkout]);
  Deno.writeTextFileSync(`${checkout}.clock`, String(random.nextInt(2 * MAX_CLOCK_SKEW_MS) - MAX_CLOCK_SKEW_MS));
  const env = {
    ...environment.env,
    ISTOK_DATABASE: `${checkout}.data/istok.db`,
    ISTOK_MACHINE: name,
    ISTOK_CLOCK_OFFSET_FILE: `${checkout}.clock`,
    ISTOK_SYNC_INTERVAL: syncsInBackground ? "10s" : "off",
  };
  const buildCommand = (args: string[]): [string, string[]] => environment.buildCommand(args);
  const runIstok = (...args: string[]): Promise<string> =>
    runCommand(...buildCommand(args), { cwd: checkout, env, clearEnv: true });
  await runIstok("init");
  return { name, checkout, env, buildCommand, runIstok };
}

async function runAgents(
  machines: Machine[],
  server: GitServer,
  writeLog: AcknowledgedWrites,
  onlineClaims: OnlineClaim[],
  { seconds, seed }: MachineStressOptions,
): Promise<void> {
  const end = new AbortController();
  const { signal } = end;
  const clients = machines.map((machine, index) =>
    new (index % 2 ? McpClient : CliClient)(machine, machine.name, machine.checkout)
  );
  const agents = machines.map(({ name }, index) =>
    new MachineAgent({
      name,
      client: clients[index],
      random: new SeededRandom(`${seed} ${name}`),
      writeLog,
      onlineClaims,
      signal,
    })
  );
  const killLoop = killAtRandom(clients, new SeededRandom(`${seed} killer`), seconds, KILLS_PER_SECOND)
    .then((killCount) => writeLog.incrementCounter("processes killed", killCount)).finally(() => end.abort());
  const outageLoop = (async () => {
    const random = new SeededRandom(`${seed} outages`);
    // About ten outages, which take a tenth of the time.
    const sleepAtRandom = (meanFraction: number): Promise<void> =>
      sleep(random.nextInt(Math.ceil(2 * meanFraction * seconds * SECOND)), signal);
    for (await sleepAtRandom(0.09); !signal.aborted; await sleepAtRandom(0.09)) {
      await server.stop();
      writeLog.incrementCounter("outages");
      await sleepAtRandom(0.01);
      await server.start();
    }
  })();
  await Promise.all([killLoop, outageLoop, ...agents.map((agent) => agent.run())]);
}
