import assert from "node:assert/strict";
import { join } from "node:path";
import { listDirectory } from "../../src/system/fs/files.ts";
import { ROOT } from "../../tasks/support/project.ts";
import { ISTOK } from "../support/sandbox.ts";
import { createTempDirectory, runWithEnv } from "./support.ts";

Deno.test("the demo shows a fix, the rejection of a useless test, and a verified completion, using temporary data", async () => {
  using tempDirectory = createTempDirectory();
  const HOME = tempDirectory.createSubdirectory("home");
  const env = {
    HOME,
    PATH: Deno.env.get("PATH"),
    TMPDIR: tempDirectory.createSubdirectory("tmp"),
    ISTOK_BIN: ISTOK,
    ISTOK_DATABASE: join(HOME, "istok.db"),
    XDG_CACHE_HOME: Deno.env.get("XDG_CACHE_HOME") ?? tempDirectory.createSubdirectory("cache"),
    DENO_DIR: Deno.env.get("DENO_DIR") ?? tempDirectory.createSubdirectory("deno"),
    DENO_NO_UPDATE_CHECK: "1",
  };
  const { code, stdout, stderr } = await runWithEnv(env, [Deno.execPath(), "run", "-A", "tasks/demo/main.ts"], ROOT);
  assert.equal(code, 0, stdout + stderr);
  assert.match(
    stdout,
    /\+ +return Math.round.*\$ istok task done.*\[exit 1\].*\$ istok task done.*verified by/s,
  );
  assert.match(stderr, /"a discounted total is in whole cents" would not notice/);
  assert.match(stdout, /\$ istok task show 1\n.*\bdone\b.* ui --database /s);
  assert.deepEqual(listDirectory(HOME), []);
});
