import assert from "node:assert/strict";
import { waitUntil } from "../../support/sandbox.ts";

/** A command of task 12's run prints a line, then blocks until the test has seen that line in a terminal. */
export default {
  parent: "open_run",
  covers: ["run wait 3f9c2a1e --follow", "run log --task 12 --follow"],
  os: "linux",
  expectedOutput: [/step 1[^]*step 2/],
  async setup(sandbox) {
    sandbox.linkPrograms("mkfifo", "script");
    await sandbox.runCommand("mkfifo ~/started ~/resume");
    sandbox.stubProgram("migrate", "echo step 1; echo > ~/started; cat ~/resume; echo step 2");
  },
  async run(sandbox, command) {
    const execution = sandbox.runJson("run exec --task 12 --timeout 2m -- migrate");
    await Deno.readFile(`${sandbox.home}/started`);
    sandbox.env.FOLLOW_COMMAND = command;
    const follower = sandbox.spawnShell('script -qec "$FOLLOW_COMMAND" /dev/null', "piped");
    let output = "";
    const reading = follower.stdout.pipeThrough(new TextDecoderStream())
      .pipeTo(new WritableStream({ write: (text) => void (output += text) }));
    try {
      await waitUntil(() => output.includes("step 1"), `live output of ${command}`);
    } finally {
      await Deno.writeTextFile(`${sandbox.home}/resume`, "\n");
      await Promise.all([execution, reading, follower.status]);
      await Promise.all([follower.stdin.close(), follower.stderr.cancel()]);
    }
    assert.equal((await follower.status).code, 0, output);
    return output;
  },
};
