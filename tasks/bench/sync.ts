// Times sync against a git daemon on loopback, or simulates contended claims:
// deno task bench:sync [--tasks N]… [--runs-per-task N] [--samples N] [--simulation]
import { join } from "node:path";
import { parseArgs } from "node:util";
import { SECOND } from "../../src/base/time.ts";
import { resolveExecutable } from "../build/executable.ts";
import { McpClient } from "../stress/clients.ts";
import { listFiles, removePath } from "../support/files.ts";
import { GitServer } from "../support/git_server.ts";
import { runCommand } from "../support/project.ts";
import { type BenchmarkConfig, buildEnvironment, computeQuantile, measureCost, roundMetric } from "./support/cost.ts";
import { seedHistory } from "./support/seed.ts";
import { simulateClaims } from "./sync/simulation.ts";

const { values: options } = parseArgs({
  options: {
    "tasks": { type: "string", multiple: true, default: ["10000", "100000"] },
    "runs-per-task": { type: "string", default: "0" },
    "samples": { type: "string", default: "21" },
    "simulation": { type: "boolean" },
  },
});

async function measureMilliseconds(action: () => Promise<unknown>): Promise<number> {
  const startedAt = performance.now();
  await action();
  return performance.now() - startedAt;
}

async function measureSync(bench: BenchmarkConfig, server: GitServer, taskCount: number): Promise<object> {
  const [first, second, plain] = ["first", "second", "plain"].map((name) =>
    join(bench.tempDirectory, `${name}-${taskCount}`)
  );
  const env = { ...buildEnvironment(bench), ISTOK_SYNC_INTERVAL: "off", ISTOK_DATABASE: `${first}.data/istok.db` };
  const runIstok = (...args: string[]): Promise<string> =>
    runCommand(bench.istok, args, { cwd: first, env, clearEnv: true });
  const runGit = (...args: string[]): Promise<string> =>
    runCommand("git", ["-c", "user.name=Bench", "-c", "user.email=bench@example.com", ...args], {
      cwd: plain,
      env,
      clearEnv: true,
    });
  const [remote, plainRemote] = await Promise.all(
    ["sync", "plain"].map((name) => server.createRepository(`${name}-${taskCount}.git`)),
  );
  for (const path of [first, second, plain]) await runCommand("git", ["init", "--quiet", path]);

  await runIstok("init", "--name", "bench");
  await seedHistory(env.ISTOK_DATABASE, "bench", { tasks: taskCount, runsPerTask: Number(options["runs-per-task"]) });
  const publishMs = await measureMilliseconds(() => runIstok("sync", "enable", remote.url, "--yes"));
  const secondStore = ["--dir", second, "--database", `${second}.data/istok.db`];
  await runIstok("init", ...secondStore);
  const joinCost = await measureCost(
    bench,
    [bench.istok, "sync", "enable", remote.url, "--yes", ...secondStore],
    second,
  );

  const commitChange = async (index: number): Promise<void> => {
    Deno.writeTextFileSync(join(plain, "notes.txt"), `Comment ${index}\n`);
    await runGit("add", "notes.txt");
    await runGit("commit", "--quiet", "-m", "Comment");
  };
  await commitChange(-1);
  await runGit("push", "--quiet", plainRemote.url, "HEAD:refs/heads/main");
  const getRemoteBytes = (): number =>
    listFiles(remote.path).reduce((sum, file) => sum + Deno.statSync(join(remote.path, file)).size, 0);
  const initialBytes = getRemoteBytes();
  const mcpClient = new McpClient({ env, buildCommand: (args) => [bench.istok, args] }, "bench", first);
  const samples = { git: [] as number[], cli: [] as number[], mcp: [] as number[] };
  const sampleCount = Number(options.samples);
  // The three are interleaved, so that the machine's load affects them alike.
  for (let index = 0; index < sampleCount; index++) {
    await commitChange(index);
    samples.git.push(
      await measureMilliseconds(async () => {
        await runGit("fetch", "--quiet", plainRemote.url, "main");
        await runGit("push", "--quiet", plainRemote.url, "HEAD:refs/heads/main");
      }),
    );
    const addComment = (): Promise<unknown> =>
      mcpClient.call("task comment", { task_id: String(index + 1), body: `Comment ${index}` });
    await addComment();
    samples.cli.push(await measureMilliseconds(() => runIstok("sync")));
    await addComment();
    samples.mcp.push(
      await measureMilliseconds(async () => {
        const response = await mcpClient.call("sync", {});
        if (!response || !("result" in response)) throw new Error(`sync failed: ${JSON.stringify(response)}`);
      }),
    );
  }
  await mcpClient.close();
  const [gitMs, cliMs, mcpMs] = Object.values(samples).map((times) => computeQuantile(times, 0.5));
  const metrics = {
    ...{ gitMs, cliMs, cliRatio: cliMs / gitMs, mcpMs, mcpRatio: mcpMs / gitMs },
    bytesPerChange: (getRemoteBytes() - initialBytes) / (2 * sampleCount),
    ...{
      publishSeconds: publishMs / SECOND,
      joinSeconds: joinCost.seconds,
      joinCpuSeconds: joinCost.cpuSeconds,
      joinMib: joinCost.memoryMib,
    },
  };
  return {
    tasks: taskCount,
    ...Object.fromEntries(Object.entries(metrics).map(([name, value]) => [name, roundMetric(value)])),
  };
}

/** Returns the highest rate of claims, among a range of working times, at which at most 1% of them fail. */
function findClaimCapacity(machines: number, latencyMs: number): object {
  const results = [2000, 1000, 500, 350, 250, 175, 125, 80, 50, 25, 10, 0]
    .map((factor) => simulateClaims(machines, latencyMs, factor * latencyMs * machines / 32));
  const { claimsPerMinute, failureRate, medianWaitMs } = results.filter(({ failureRate }) => failureRate <= 0.01)
    .reduce((best, result) => result.claimsPerMinute > best.claimsPerMinute ? result : best);
  const [rate, failurePercent, waitMs] = [claimsPerMinute, 100 * failureRate, medianWaitMs].map(roundMetric);
  return { latencyMs, machines, claimsPerMinute: rate, failurePercent, medianWaitMs: waitMs };
}

if (options["simulation"]) {
  console.table([100, 1000].flatMap((latencyMs) => [8, 32].map((machines) => findClaimCapacity(machines, latencyMs))));
} else {
  const tempDirectory = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "istok-bench-" }));
  const bench = { istok: await resolveExecutable(), tempDirectory };
  try {
    await using server = new GitServer(tempDirectory);
    await server.start();
    const rows = [];
    for (const taskCount of options.tasks) rows.push(await measureSync(bench, server, Number(taskCount)));
    console.table(rows);
  } finally {
    removePath(tempDirectory);
  }
}
