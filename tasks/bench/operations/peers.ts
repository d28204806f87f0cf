import { join } from "node:path";
import { sleep } from "../../../src/base/time.ts";
import { DemoEnvironment } from "../../showcase/demo_environment.ts";
import { runCommand } from "../../support/project.ts";
import { roundMetric } from "../support/cost.ts";
import { McpServer } from "./server.ts";
import { Stopwatch } from "./stopwatch.ts";
import { timeEmptyRun } from "./time_operations.ts";
import { createIstokTracker, createPeerTrackers, type SampleTask, type Tracker } from "./trackers.ts";

const TASKS: SampleTask[] = Array.from({ length: 1000 }, (_, index) => ({
  number: index + 1,
  title: `Round the discount in case ${index + 1}.`,
  description: "The total is a cent too low when two discounts apply. ".repeat(6).trim(),
}));
const CALLS_PER_START = 3;
const IDLE_MS = 3000;

/**
 * Times `executables`, keyed by column, and the trackers in `peerDirectory` with 1,000 tasks each, interleaved so that
 * system load affects all equally. Ratios are to the column `Istok`.
 */
export async function compareTrackers(
  executables: Record<string, string>,
  peerDirectory: string | undefined,
  rounds: number,
): Promise<object> {
  using environment = new DemoEnvironment(executables.Istok);
  const peers = peerDirectory ? createPeerTrackers(peerDirectory) : {};
  const trackers = [
    ...Object.entries(executables).map(([name, program]) => [name, createIstokTracker(program)] as const),
    ...Object.entries(peers),
  ];
  // Each executable has its own database, since a newer one may migrate it.
  const buildEnv = (name: string): Record<string, string> => ({
    ...environment.env,
    DO_NOT_TRACK: "1",
    ISTOK_DATABASE: join(environment.home, `${name}-data`, "istok.db"),
  });
  const runTracker = (name: string, { program }: Tracker, args: string[]): Promise<string> =>
    runCommand(program, args, { cwd: join(environment.home, name), env: buildEnv(name), clearEnv: true });
  const startServer = (name: string, { program, mcp }: Tracker): Promise<McpServer> =>
    McpServer.start([program, ...mcp!.start], join(environment.home, name), buildEnv(name));

  for (const [name, tracker] of trackers) {
    await environment.commitFiles(name, { "README.md": "# Shop\n" }, "Start");
    if (tracker.init) await runTracker(name, tracker, tracker.init);
    if (tracker.buildFiles) environment.writeFiles(name, tracker.buildFiles(TASKS));
    else await createTasks(await startServer(name, tracker));
  }
  const stopwatch = new Stopwatch();
  const sizes: Record<string, Record<string, number>> = { "MCP idle memory, MiB": {}, "MCP tool list, bytes": {} };
  for (let round = 1; round <= rounds; round++) {
    await timeEmptyRun(stopwatch, "Istok", environment.home);
    for (const [name, tracker] of trackers) {
      for (const [row, args] of Object.entries(tracker.cli)) {
        await stopwatch.measureDuration(`CLI ${row}`, name, () => runTracker(name, tracker, args));
      }
      if (!tracker.mcp) continue;
      const server = await stopwatch.measureDuration("MCP start-up", name, () => startServer(name, tracker));
      if (round === rounds) {
        sizes["MCP tool list, bytes"][name] = new Blob([JSON.stringify(server.toolList)]).size;
        sizes["MCP idle memory, MiB"][name] = await sleep(IDLE_MS).then(() => server.measureResidentMib());
      }
      for (const [row, [tool, values]] of Object.entries(tracker.mcp.calls)) {
        for (let call = 0; call < CALLS_PER_START; call++) {
          await stopwatch.measureDuration(`MCP ${row}`, name, () => server.callTool(tool, values));
        }
      }
      await server.close();
    }
  }
  return Object.fromEntries(
    Object.entries({ ...stopwatch.computeMedians(), ...sizes }).map((
      [row, metrics],
    ) => [row, addPeerRatio(metrics, Object.keys(peers))]),
  );
}

async function createTasks(server: McpServer): Promise<void> {
  for (const { title, description } of TASKS) await server.callTool("task_create", { title, description });
  await server.close();
}

function addPeerRatio(metrics: Record<string, number>, peerNames: string[]): Record<string, number> {
  const best = Math.min(...peerNames.map((name) => metrics[name] ?? Infinity));
  return { ...metrics, ...Number.isFinite(best) && { "best peer / Istok": roundMetric(best / metrics.Istok) } };
}
