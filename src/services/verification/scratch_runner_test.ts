import assert from "node:assert/strict";
import { Sandbox } from "../../../tests/support/sandbox.ts";
import { DataPaths } from "../../base/data_paths.ts";
import { FILE_MODE, scanCheckout } from "../../system/scan/scan.ts";
import { ScratchRunner } from "./scratch_runner.ts";

/** Runs `script` where state.txt reads "old", as a check that takes no time in the checkout. */
async function runOldCode(script, timeoutMarginMs) {
  await using sandbox = Sandbox.createRepository({ "state.txt": "new\n" });
  const paths = new DataPaths(`${sandbox.root}/data/istok.db`);
  const scan = await scanCheckout(sandbox.repo, paths.scanCache, paths.internalPaths);
  await using runner = new ScratchRunner({ paths }, { scan, sourcePaths: ["state.txt"], timeoutMarginMs });
  const replacements = new Map([["state.txt", { mode: FILE_MODE.plain, content: new TextEncoder().encode("old\n") }]]);
  const argv = [`read state <state.txt; ${script.replaceAll("CACHE", `${sandbox.root}/cache`)}`];
  const spec = { argv, shell: true, cwd: ".", env: {}, timeout_ms: 3_600_000 };
  return await runner.run({ description: "on old code", replacements }, { name: "test", durationMs: 0 }, spec);
}

Deno.test("old code that hangs is stopped long before the check's own timeout", async () => {
  await assert.rejects(runOldCode('[ "$state" = new ] || sleep 3600', 100), /on old code timed out/);
});

Deno.test("old code runs again if its time went to a build that the run with the change also needs", async () => {
  const { exitCode } = await runOldCode('[ -e CACHE ] || { sleep 0.6; touch CACHE; }; [ "$state" = new ]', 100);
  assert.equal(exitCode, 1);
});
