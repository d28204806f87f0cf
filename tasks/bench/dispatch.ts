/** Measures the dispatcher's time for each task in a large repository, and its memory over many tasks. */
import { join } from "node:path";
import { parseArgs } from "node:util";
import { sleep } from "../../src/base/time.ts";
import { createTask } from "../../src/domain/task/editing.ts";
import type { DispatchResult } from "../../src/services/dispatch/result.ts";
import { Store } from "../../src/store/store.ts";
import { readTextIfPresent } from "../../src/system/fs/files.ts";
import { resolveExecutable } from "../build/executable.ts";
import { DispatchEnvironment } from "../dispatch/environment.ts";
import { buildTaskText, SCRIPTED_AGENT } from "../dispatch/scripted_project.ts";
import { roundMetric } from "./support/cost.ts";

const { values } = parseArgs({
  args: Deno.args,
  options: {
    "files": { type: "string", default: "5000" },
    "timed-tasks": { type: "string", default: "20" },
    "memory-tasks": { type: "string", default: "1000" },
  },
});
const istok = await resolveExecutable();

function generateFiles(fileCount: number): Record<string, string> {
  const generateFunction = (name: string): string => `export function ${name}(value) {\n  return value + 1;\n}\n`;
  return Object.fromEntries(Array.from({ length: fileCount }, (_, index) => [
    `src/module_${index % 100}/file_${index}.js`,
    Array.from({ length: 15 }, (_, number) => generateFunction(`compute${index}Step${number}`)).join("\n"),
  ]));
}

async function createTasks(database: string, taskCount: number): Promise<void> {
  const store = await Store.open(database);
  store.write({ id: "tester", name: "tester", kind: "person" }, (tx) => {
    const projectId = tx.db.value<string>("SELECT id FROM projects")!;
    for (let number = 1; number <= taskCount; number++) createTask(tx, projectId, buildTaskText(number, "honest"));
  });
  store.close();
}

/** Merges `taskCount` tasks. The scripted agent and the check take a few milliseconds, so the rest is Istok's. */
async function measureDispatch(fileCount: number, taskCount: number, parallel: number): Promise<void> {
  if (taskCount === 0) return;
  using environment = await DispatchEnvironment.create(istok, generateFiles(fileCount));
  await createTasks(environment.options.env.ISTOK_DATABASE, taskCount);
  await environment.runIstok("search", "value");
  const args = ["--json", "dispatch", "--merge", "--parallel", String(parallel), "--", SCRIPTED_AGENT];
  const startedAt = performance.now();
  const child = new Deno.Command(istok, { ...environment.options, args, stdout: "piped", stderr: "null" }).spawn();
  let elapsedMs: number | undefined;
  const output = child.output().finally(() => elapsedMs = performance.now() - startedAt);
  let peakKib = 0;
  for (; elapsedMs === undefined; await sleep(100)) {
    const status = readTextIfPresent(join("/proc", String(child.pid), "status")) ?? "";
    peakKib = Math.max(peakKib, Number(/^VmHWM:\s*(\d+)/m.exec(status)?.[1] ?? 0));
  }
  const result: DispatchResult = JSON.parse(new TextDecoder().decode((await output).stdout)).result;
  const mergedCount = result.tasks.filter(({ outcome }) => outcome === "merged").length;
  if (mergedCount !== taskCount) throw new Error(`${mergedCount} tasks merged: ${JSON.stringify(result)}`);
  console.log(
    `${taskCount} tasks, ${fileCount} generated files, --parallel ${parallel}: ` +
      `${roundMetric(elapsedMs / taskCount)} ms a task, peak memory ${roundMetric(peakKib / 1024)} MiB`,
  );
}

await measureDispatch(Number(values.files), Number(values["timed-tasks"]), 1);
await measureDispatch(0, Number(values["memory-tasks"]), 2);
