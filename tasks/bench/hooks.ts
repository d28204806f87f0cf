/** Compares the latency of each hook with an empty `deno run`, in a clone of CORPUS with an open run. */
import { join, resolve } from "node:path";
import { removePath } from "../support/files.ts";
import { EXECUTABLE, runCommand } from "../support/project.ts";
import { buildEnvironment, computeQuantile, roundMetric } from "./support/cost.ts";

const ROUNDS = 41;

const [corpus] = Deno.args;
if (!corpus) throw new Error("Usage: deno task bench:hooks CORPUS, where CORPUS is a git repository");
const tempDirectory = Deno.makeTempDirSync();
const cwd = join(tempDirectory, "repository");
const options = { cwd, env: buildEnvironment({ istok: EXECUTABLE, tempDirectory }), clearEnv: true };

async function timeCommand([program, ...args]: string[], event: object = {}): Promise<number> {
  const startTime = performance.now();
  const child = new Deno.Command(program, { ...options, args, stdin: "piped", stdout: "null" }).spawn();
  await new Blob([JSON.stringify({ session_id: "own", ...event })]).stream().pipeTo(child.stdin).catch(() => {});
  await child.status;
  return performance.now() - startTime;
}

function timeHook(name: string, event?: object): Promise<number> {
  return timeCommand([EXECUTABLE, "hook", "claude", name], event);
}

const CASES: Record<string, () => Promise<number>> = {
  "PostToolUse": () => timeHook("PostToolUse", { tool_name: "Read" }),
  "SessionStart, no run": () => timeHook("SessionStart", { session_id: "other" }),
  "SessionStart, own run": () => timeHook("SessionStart"),
  "Stop, no run": () => timeHook("Stop", { session_id: "other" }),
  "Stop, unproven changes": () => timeHook("Stop"),
};

try {
  await runCommand("git", ["clone", "--quiet", resolve(corpus), cwd]);
  await runCommand(EXECUTABLE, ["init"], options);
  const claim = await runCommand(EXECUTABLE, ["task", "start", "--title", "Measure"], options);
  await timeHook("PostToolUse", { tool_name: "task_start", tool_response: claim });
  Deno.writeTextFileSync(join(cwd, "unproven.txt"), "");
  Deno.writeTextFileSync(join(tempDirectory, "empty.js"), "");
  const emptyCommand = [Deno.execPath(), "run", "--no-config", join(tempDirectory, "empty.js")];
  for (const [name, measureCase] of Object.entries(CASES)) {
    // Each round times both commands, so that system load affects them equally.
    const rounds: [hook: number, empty: number][] = [];
    while (rounds.length < ROUNDS) rounds.push([await measureCase(), await timeCommand(emptyCommand)]);
    const [hookMs, emptyMs] = [0, 1].map((column) => computeQuantile(rounds.map((round) => round[column]), 0.5));
    console.log(
      `${name}: ${roundMetric(hookMs)} ms, ${(hookMs / emptyMs).toFixed(2)} times ${
        roundMetric(emptyMs)
      } ms (medians of ${ROUNDS})`,
    );
  }
} finally {
  removePath(tempDirectory);
}
