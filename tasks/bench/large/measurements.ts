import assert from "node:assert/strict";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { runCommand } from "../../support/project.ts";
import {
  type BenchmarkConfig,
  buildEnvironment,
  computeQuantile,
  type Cost,
  measureCost,
  measureInitCost,
  roundMetric,
} from "../support/cost.ts";
import type { Queries } from "./queries.ts";

export interface LargeBenchmark extends BenchmarkConfig {
  repository: string;
  dataDirectory: string;
}

type Row = Record<string, number | string>;

function buildArgs({ repository, dataDirectory }: LargeBenchmark, args: string[]): string[] {
  return [...args, "--dir", repository, "--database", join(dataDirectory, "istok.db")];
}

function runIstok(bench: LargeBenchmark, ...args: string[]): Promise<string> {
  return runCommand(bench.istok, buildArgs(bench, args), { env: buildEnvironment(bench), clearEnv: true });
}

function measureIstok(bench: LargeBenchmark, ...args: string[]): Promise<Cost> {
  return measureCost(bench, [bench.istok, ...buildArgs(bench, args)], bench.dataDirectory);
}

/** Exit code 1 means that no file matches. */
async function runRipgrep({ repository }: LargeBenchmark, query: string): Promise<void> {
  const { code } = await new Deno.Command("rg", { args: ["-l", "-F", "--", query, "."], cwd: repository }).output();
  assert.ok(code <= 1, `rg exited with ${code}`);
}

async function measureMs(run: () => Promise<unknown>): Promise<number> {
  const startTime = performance.now();
  await run();
  return performance.now() - startTime;
}

/** Times `init` and the first claim with an empty data directory and the files in the page cache. */
export async function measureFirstClaim(bench: LargeBenchmark, title: string): Promise<Row> {
  await runRipgrep(bench, crypto.randomUUID());
  const init = await measureInitCost(bench, bench.repository, bench.dataDirectory);
  const claim = await measureIstok(bench, "task", "start", "--title", title);
  return {
    "init s": roundMetric(init.seconds),
    "claim s": roundMetric(claim.seconds),
    "total s": roundMetric(init.seconds + claim.seconds),
    "peak MiB": roundMetric(Math.max(init.memoryMib, claim.memoryMib)),
    "disk MiB": roundMetric(claim.diskMib),
  };
}

export async function measureCompletion(bench: LargeBenchmark): Promise<Row> {
  const { seconds, memoryMib, diskMib } = await measureIstok(bench, "index", "complete");
  return { s: roundMetric(seconds), "peak MiB": roundMetric(memoryMib), "disk MiB": roundMetric(diskMib) };
}

/** Prints the times of searches and of `graph impact`. Each front end gets each query once. */
export async function measureQueries(bench: LargeBenchmark, { searches, calledNames }: Queries): Promise<void> {
  const { status } = JSON.parse(await runIstok(bench, "index", "status", "--json")).result;
  console.log(`${status.files} files, of which ${status.pending_files} are not parsed yet.`);
  console.log("Searches in ms: median / slowest. Ratios are ripgrep's median over Istok's.");
  console.table(await measureSearches(bench, searches));
  const rows: Record<string, Row> = {};
  for (const name of calledNames) {
    if (Object.keys(rows).length === searches.sentences.length) break;
    // A keyword or a library's function has no definition.
    const cost = await measureIstok(bench, "graph", "impact", name).catch(() => undefined);
    if (!cost) continue;
    const { total, unresolved, depth } = JSON.parse(await runIstok(bench, "graph", "impact", name, "--json")).result;
    const [s, memoryMib] = [cost.seconds, cost.memoryMib].map(roundMetric);
    rows[`graph impact ${name}`] = { s, "peak MiB": memoryMib, files: total, unresolved, depth };
  }
  console.table(rows);
}

async function measureSearches(bench: LargeBenchmark, searches: Queries["searches"]): Promise<Record<string, Row>> {
  const client = new Client({ name: "benchmark", version: "1" });
  const transport = new StdioClientTransport({
    command: bench.istok,
    args: buildArgs(bench, ["mcp"]),
    env: buildEnvironment(bench),
  });
  await client.connect(transport);
  const runners: Record<string, (query: string) => Promise<unknown>> = {
    "rg -l": (query) => runRipgrep(bench, query),
    MCP: async (query) => assert.ok(!(await client.callTool({ name: "search", arguments: { query } })).isError),
    CLI: (query) => runIstok(bench, "search", query),
  };
  try {
    for (const run of Object.values(runners)) await run(`warm up ${crypto.randomUUID()}`);
    const rows: Record<string, Row> = {};
    for (const [kind, queries] of Object.entries(searches)) {
      const times = Object.fromEntries(Object.keys(runners).map((name): [string, number[]] => [name, []]));
      for (const query of queries) {
        for (const [name, run] of Object.entries(runners)) times[name].push(await measureMs(() => run(query)));
      }
      const row: Row = rows[kind] = {};
      for (const [name, samples] of Object.entries(times)) {
        row[name] = [0.5, 1].map((fraction) => roundMetric(computeQuantile(samples, fraction))).join(" / ");
        const ratio = computeQuantile(times["rg -l"], 0.5) / computeQuantile(samples, 0.5);
        if (name !== "rg -l") row[`${name} ratio`] = roundMetric(ratio);
      }
    }
    if (Deno.build.os === "linux") {
      const [, peakKib] = /VmHWM:\s+(\d+)/.exec(Deno.readTextFileSync(`/proc/${transport.pid}/status`))!;
      console.log(`The MCP server's peak was ${Math.round(Number(peakKib) / 1024)} MiB.`);
    }
    return rows;
  } finally {
    await client.close();
  }
}
