import { createOffsetClock, SYSTEM_CLOCK } from "./src/base/clock.ts";
import { getSelfCommand, getWorkerUrl, restoreCallerEnvironment } from "./src/system/runtime.ts";

// Other modules are imported dynamically, so that none runs with the launcher's environment.
restoreCallerEnvironment();

const clockOffsetPath = Deno.env.get("ISTOK_CLOCK_OFFSET_FILE");
const clock = clockOffsetPath ? createOffsetClock(clockOffsetPath) : SYSTEM_CLOCK;

const [command, ...args] = Deno.args;
if (command === "hook") {
  const { tryRunPlainHook }: typeof import("./src/cli/commands/plain_hook.ts") = await import(
    getWorkerUrl("hook").href
  );
  if (await tryRunPlainHook(args, clock, getSelfCommand)) Deno.exit(0);
}

const { runCli } = await import("./src/cli/run.ts");

Deno.exit(await runCli(Deno.args, clock));
