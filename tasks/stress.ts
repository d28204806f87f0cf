/** `deno task stress [--seconds N] [--processes N | --machines N] [--seed N]`: many agents at once, killed at random. */
import { parseArgs } from "node:util";
import { resolveExecutable } from "./build/executable.ts";
import { runMachineStress } from "./stress/machines/run.ts";
import { runStress } from "./stress/run.ts";

const { values } = parseArgs({
  options: {
    seconds: { type: "string", default: "300" },
    processes: { type: "string", default: "32" },
    machines: { type: "string" },
    seed: { type: "string", default: String(Date.now() % 1e6) },
  },
});
const [seconds, processes, seed] = [values.seconds, values.machines ?? values.processes, values.seed].map(Number);
if (![seconds, processes, seed].every(Number.isInteger) || seconds < 1 || processes < 1) {
  console.error("--seconds, --processes, --machines and --seed must be integers, and all but --seed at least 1.");
  Deno.exit(2);
}

const executable = await resolveExecutable();
console.log(`${processes} ${values.machines ? "machines" : "processes"} for ${seconds} s, seed ${seed}`);
const { counters, errors } = values.machines
  ? await runMachineStress({ executable, seconds, machines: processes, seed })
  : await runStress({ executable, seconds, processes, seed });
for (const [name, count] of Object.entries(counters)) console.log(`${String(count).padStart(8)}  ${name}`);
for (const error of errors) console.error(`ERROR: ${error}`);
console.log(errors.length === 0 ? "Every invariant held." : `${errors.length} errors.`);
if (errors.length > 0) Deno.exitCode = 1;
