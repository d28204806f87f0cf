import assert from "node:assert/strict";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { removePath } from "../../support/files.ts";
import {
  type BenchmarkConfig,
  buildEnvironment,
  computeQuantile,
  measureInitCost,
  roundMetric,
} from "../support/cost.ts";
import { createRepository, formatComment, type Source } from "./repositories.ts";

const WARM_UP_CALLS = 5;
const CALLS = 40;

type TimedCall = () => Promise<unknown>;

/** Returns count words from the middle of a source file chosen by iteration, so that each query differs. */
function sampleWords(sources: Source[], iteration: number, count: number): string {
  const candidates = sources.filter(({ text }) => text.length > 4000);
  const { text } = candidates[iteration * 7919 % candidates.length];
  return [...new Set(text.slice(text.length / 2).match(/[A-Za-z_]{4,}/g))].slice(1, count + 1).join(" ");
}

/** Returns "median / p95" in ms for the calls that `prepare` returns. `prepare` itself is not timed. */
async function measureCallLatency(prepare: (iteration: number) => TimedCall | Promise<TimedCall>): Promise<string> {
  const times: number[] = [];
  for (let iteration = 0; iteration < WARM_UP_CALLS + CALLS; iteration++) {
    const timedCall = await prepare(iteration);
    const startTime = performance.now();
    await timedCall();
    if (iteration >= WARM_UP_CALLS) times.push(performance.now() - startTime);
  }
  return [0.5, 0.95].map((fraction) => roundMetric(computeQuantile(times, fraction))).join(" / ");
}

export async function measureLatency(
  bench: BenchmarkConfig,
  allSources: Source[],
  fileCount: number,
): Promise<Record<string, unknown>> {
  const repository = join(bench.tempDirectory, "repository");
  const dataDirectory = join(bench.tempDirectory, "data");
  const sources = allSources.slice(0, fileCount);
  const paths = await createRepository(repository, sources, fileCount);
  const cold = await measureInitCost(bench, repository, dataDirectory);

  const client = new Client({ name: "benchmark", version: "1" });
  const args = ["mcp", "--database", join(dataDirectory, "istok.db")];
  await client.connect(
    new StdioClientTransport({ command: bench.istok, args, cwd: repository, env: buildEnvironment(bench) }),
  );
  const callTool = async (name: string, input: Record<string, unknown>): Promise<string> => {
    const response = await client.callTool({ name, arguments: input });
    assert.ok(!response.isError, JSON.stringify(response.content));
    return JSON.stringify(response.content);
  };
  try {
    const search = await measureCallLatency((iteration) => {
      const query = sampleWords(sources, iteration, 3);
      return () => callTool("search", { query });
    });
    const claim = await measureCallLatency(async (iteration) => {
      await callTool("task_create", {
        title: sampleWords(sources, iteration, 8),
        description: sampleWords(sources, iteration, 60),
      });
      return () => callTool("task_start", { task_id: iteration + 1 });
    });
    const afterEdit = await measureCallLatency(async (iteration) => {
      const path = paths[iteration * 7919 % paths.length];
      const query = `zebracorn${iteration}`;
      await Deno.writeTextFile(join(repository, path), formatComment(path, query), { append: true });
      return async () =>
        assert.ok((await callTool("search", { query })).includes(path), `the edit of ${path} was missed`);
    });
    const afterAdding = await measureCallLatency(async (iteration) => {
      const path = `${paths[iteration * 7919 % paths.length]}.${iteration}.txt`;
      const query = `narwhalope${iteration}`;
      await Deno.writeTextFile(join(repository, path), query);
      return async () => assert.ok((await callTool("search", { query })).includes(path), `the new ${path} was missed`);
    });
    const index = {
      "index s": cold.seconds,
      "CPU s": cold.cpuSeconds,
      "peak MiB": cold.memoryMib,
      "disk MiB": cold.diskMib,
    };
    const metrics = Object.fromEntries(Object.entries(index).map(([heading, value]) => [heading, roundMetric(value)]));
    return { ...metrics, search, "search after an edit": afterEdit, "after a new file": afterAdding, claim };
  } finally {
    await client.close();
    removePath(repository);
    removePath(dataDirectory);
  }
}
