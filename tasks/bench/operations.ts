/**
 * deno task bench [REPOSITORY…] [--tasks N]… [--peers DIRECTORY] [--baseline EXECUTABLE] [--rounds N]
 *
 * Compares Istok with the trackers that npm installed in DIRECTORY, then times every operation through the CLI, MCP
 * and HTTP: on a clone of the first repository with each task count, and of the others with the largest.
 * With --baseline, a second Istok executable is timed beside this build in every row.
 */
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { resolveExecutable } from "../build/executable.ts";
import { ROOT } from "../support/project.ts";
import { compareTrackers } from "./operations/peers.ts";
import { timeOperations } from "./operations/time_operations.ts";

const { positionals, values } = parseArgs({
  args: Deno.args,
  allowPositionals: true,
  options: {
    tasks: { type: "string", multiple: true, default: ["100", "10000", "100000"] },
    peers: { type: "string" },
    baseline: { type: "string" },
    rounds: { type: "string", default: "5" },
  },
});
const executable = await resolveExecutable();
const baseline = values.baseline && resolve(values.baseline);
const rounds = Number(values.rounds);
const taskCounts = values.tasks.map(Number).filter((size) => size > 0);

if (values.peers || baseline) {
  console.log(`With 1,000 tasks. Times are medians of ${2 * rounds + 1} rounds, in ms.`);
  const executables = { Istok: executable, ...baseline && { baseline } };
  console.table(await compareTrackers(executables, values.peers && resolve(values.peers), 2 * rounds + 1));
}

for (const [index, repository] of (positionals.length > 0 ? positionals : [ROOT]).entries()) {
  const rows: Record<string, Record<string, number>> = {};
  for (const taskCount of index === 0 ? taskCounts : taskCounts.slice(-1)) {
    const executables = { "": executable, ...baseline && { baseline } };
    const medians = (await timeOperations(executables, resolve(repository), taskCount, rounds)).computeMedians();
    for (const [name, times] of Object.entries(medians)) {
      for (const [column, time] of Object.entries(times)) (rows[name] ??= {})[`${column} ${taskCount}`] = time;
    }
  }
  if (taskCounts.length === 0) break;
  console.log(`Every operation on ${repository}, by front end and number of tasks. Medians of ${rounds}, in ms.`);
  console.table(rows);
}
