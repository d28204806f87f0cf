import assert from "node:assert/strict";
import { toIndexError } from "../../src/code/index/errors.ts";
import { toIstokError } from "../../src/store/errors.ts";

Deno.test("a read-only data directory in a Codex shell names the sandbox and the directory to allow", () => {
  const error = new Error("Read-only file system (os error 30)");
  Deno.env.set("CODEX_SANDBOX", "seatbelt");
  try {
    const reports = [toIstokError(error, "/data/istok.db"), toIndexError(error, "/data/indexes/project")];
    for (const { message, hint } of reports) {
      assert.match(message, /Codex's sandbox/);
      assert.match(hint, /MCP tools.*`--add-dir \/data`/);
    }
    assert.doesNotMatch(toIstokError(new Error("database is locked")).message, /sandbox/);
  } finally {
    Deno.env.delete("CODEX_SANDBOX");
  }
});
