/** `deno task test [FILE | DIRECTORY | part of a test's name]… [flags of deno test]` */
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { statIfPresent } from "../src/system/fs/files.ts";
import { resolveExecutable } from "./build/executable.ts";
import { DIST, ROOT, runCommand, runDeno } from "./support/project.ts";

const env = {
  ISTOK_BIN: await resolveExecutable(),
  // All tests share one unpacked copy, outside the home directory. DENO_DIR is set so that Deno's cache does not move.
  XDG_CACHE_HOME: join(DIST, "test-cache"),
  DENO_DIR: JSON.parse(await runDeno(["info", "--json"])).denoDir,
  // Tests spend part of their time waiting for processes, so one more job than cores keeps every core busy.
  DENO_JOBS: Deno.env.get("DENO_JOBS") ?? String(navigator.hardwareConcurrency + 1),
};
await runCommand(env.ISTOK_BIN, ["version"], { env });

const args = ["test", "--allow-all", "--no-check", "--parallel", ...buildSelectionArgs(Deno.args)];
const testProcess = new Deno.Command(Deno.execPath(), { args, env, cwd: ROOT, stdout: "piped" }).spawn();
const [displayStream, captureStream] = testProcess.stdout.tee();
const [report, { success }] = await Promise.all([
  new Response(captureStream).text(),
  testProcess.status,
  displayStream.pipeTo(Deno.stdout.writable, { preventClose: true }),
]);

const { passed, failed } = parseTestCounts(report);
if (passed + failed === 0) console.error("No test ran.");
console.log(`${passed} passed, ${failed} failed`);
if (!success || passed === 0) Deno.exitCode = 1;

/** Passes paths and flags to `deno test` unchanged; joins other arguments into a test name filter. */
function buildSelectionArgs(cliArgs: string[]): string[] {
  const isPassthrough = (arg: string): boolean => arg.startsWith("-") || statIfPresent(arg) !== undefined;
  const remainingArgs = cliArgs.filter((arg) => arg !== "--filter" && arg !== "--");
  const filter = remainingArgs.filter((arg) => !isPassthrough(arg)).join(" ");
  return [...remainingArgs.filter(isPassthrough), ...(filter ? [`--filter=${filter}`] : [])];
}

function parseTestCounts(report: string): { passed: number; failed: number } {
  const lines = stripVTControlCharacters(report).matchAll(/^(?:ok|FAILED) \| (\d+) passed.*? \| (\d+) failed/gm);
  const [, passed = 0, failed = 0] = [...lines].at(-1) ?? [];
  return { passed: Number(passed), failed: Number(failed) };
}
