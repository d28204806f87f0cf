import assert from "node:assert/strict";
import { Sandbox } from "../support/sandbox.ts";

Deno.test("a command that Istok runs gets the caller's environment and none of the launcher's", async () => {
  await using sandbox = await Sandbox.createProject();
  await sandbox.runJson('task start --title "Look around" --without-retrieval --override-reason none');
  const env = { DENO_DIR: "/caller's deno", NODE_OPTIONS: "--require ./missing.js", DENO_V8_FLAGS: "" };
  const { executions } = await sandbox.runJson("run exec --task 1 -- /usr/bin/env", { env });
  const variables = executions[0].output_tail.split("\n");
  for (const [name, value] of Object.entries({ ...env, HOME: sandbox.home, PATH: sandbox.env.PATH })) {
    assert.ok(variables.includes(`${name}=${value}`), `${name} in ${variables}`);
  }
  assert.deepEqual(
    variables.filter((line) => /^(DENO_|ISTOK_LAUNCHER)/.test(line) && !(line.split("=")[0] in env)),
    [],
  );
});
