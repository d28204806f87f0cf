// Times export and import of tasks with their history, at two sizes: deno task bench:exchange [TASKS]
import { join } from "node:path";
import { MIB } from "../../src/base/limits.ts";
import { sleep } from "../../src/base/time.ts";
import { registerProject } from "../../src/domain/project/registry.ts";
import { createTask, editTask } from "../../src/domain/task/editing.ts";
import { recordEvent } from "../../src/domain/task/events.ts";
import type { Task } from "../../src/domain/task/tasks.ts";
import { cancelTask } from "../../src/domain/task/transitions.ts";
import { Store } from "../../src/store/store.ts";
import { resolveExecutable } from "../build/executable.ts";
import { type BenchmarkConfig, measureCost, roundMetric } from "./support/cost.ts";

const ACTOR = { id: "bench", name: "bench", kind: "person" } as const;
const WRITE_INTERVAL_MS = 20;
const WORDS = "cart price refund login redirect cache index worker retry timeout invoice export locale token".split(
  " ",
);

function generateSentence(seed: number, length: number): string {
  return Array.from({ length }, (_, index) => WORDS[(seed * 7 + index * index) % WORDS.length]).join(" ") +
    ` item${seed}`;
}

/** Creates count tasks with one edit and two notes each. Every second has a blocker; every third is cancelled. */
async function seedDatabase(database: string, count: number): Promise<void> {
  const store = await Store.open(database);
  store.write(ACTOR, (tx) => {
    const { id } = registerProject(tx, { root: "/bench", known_commit: null }, "bench");
    let previousTask: Task | undefined;
    for (let seed = 0; seed < count; seed++) {
      const text = {
        title: generateSentence(seed, 6),
        description: generateSentence(seed, 40),
        labels: [WORDS[seed % WORDS.length]],
      };
      previousTask = editTask(
        tx,
        createTask(tx, id, { ...text, blockers: previousTask && seed % 2 ? [previousTask] : [] }),
        { priority: 1 },
      );
      for (const kind of ["comment", "progress"] as const) {
        recordEvent(tx, previousTask.id, { kind, body: generateSentence(seed, 15) });
      }
      if (seed % 3 === 0) cancelTask(tx, previousTask, "Not needed");
    }
  });
  store.close();
}

/** Returns the longest that a write takes while the first export of a copy of `database` runs. */
async function measureWriteDuringExport(bench: BenchmarkConfig, database: string): Promise<number> {
  const copy = `${database}.copy`;
  Deno.copyFileSync(database, copy);
  const store = await Store.open(copy);
  const end = new AbortController();
  const command = [bench.istok, "export", "--all", "--output", `${copy}.json`, "--database", copy];
  const exported = measureCost(bench, command, bench.tempDirectory).finally(() => end.abort());
  let maxMs = 0;
  for (let index = 0; !end.signal.aborted; await sleep(WRITE_INTERVAL_MS, end.signal)) {
    const startedAt = performance.now();
    store.write(ACTOR, (tx) => tx.db.run("UPDATE tasks SET notes = ? WHERE seq = 1", `Note ${index++}`));
    maxMs = Math.max(maxMs, performance.now() - startedAt);
  }
  await exported;
  store.close();
  return maxMs;
}

async function measureExchange(bench: BenchmarkConfig, taskCount: number): Promise<object[]> {
  const [source, target, bundle] = ["source.db", "target.db", "bundle.json"]
    .map((name) => join(bench.tempDirectory, `${taskCount}-${name}`));
  await seedDatabase(source, taskCount);
  const maxWriteMs = roundMetric(await measureWriteDuringExport(bench, source));
  const steps = {
    "export": ["export", "--all", "--output", bundle, "--database", source],
    "export again": ["export", "--all", "--output", bundle, "--database", source],
    "import": ["import", bundle, "--database", target],
    "import again": ["import", bundle, "--database", target],
  };
  const rows = [];
  for (const [step, args] of Object.entries(steps)) {
    const { seconds, cpuSeconds, memoryMib } = await measureCost(bench, [bench.istok, ...args], bench.tempDirectory);
    const metrics = { seconds, cpuSeconds, memoryMib, bundleMib: Deno.statSync(bundle).size / MIB };
    rows.push({
      tasks: taskCount,
      step,
      ...Object.fromEntries(Object.entries(metrics).map(([name, value]) => [name, roundMetric(value)])),
      ...step === "export" && { maxWriteMs },
    });
  }
  return rows;
}

const bench = { istok: await resolveExecutable(), tempDirectory: Deno.makeTempDirSync({ prefix: "istok-bench-" }) };
try {
  const taskCount = Number(Deno.args[0] ?? 10_000);
  // The first run of a build extracts its files, so it is excluded from the results.
  await measureCost(bench, [bench.istok, "version"], bench.tempDirectory);
  console.table([...await measureExchange(bench, taskCount), ...await measureExchange(bench, 10 * taskCount)]);
} finally {
  Deno.removeSync(bench.tempDirectory, { recursive: true });
}
