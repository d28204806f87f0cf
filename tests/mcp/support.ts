import assert from "node:assert/strict";
import { Sandbox } from "../support/sandbox.ts";

/** Creates a project whose `test.sh` passes only if `price.sh` prints 10. `required` adds it as a required check. */
export async function createShopSandbox({ required = true, price = 9 } = {}) {
  const sandbox = await Sandbox.createProject({
    "price.sh": `# The total price of a cart\necho ${price}\n`,
    "test.sh": 'got=$(sh price.sh)\n[ "$got" = 10 ] || { echo "FAIL: expected 10, got $got"; exit 1; }\n',
  });
  if (required) await sandbox.runJson("check add test -- sh test.sh");
  return sandbox;
}

export const PASSING_EDIT = { "price.sh": "echo 10\n" };

/** Returns the tool calls suggested in the response `text`, as `[tool, arguments]`. */
export function parseToolCalls(text) {
  return [...text.matchAll(/\b([a-z]+(?:_[a-z]+)*) (\{".*?[\]"\de]\})/g)].map((
    [, tool, values],
  ) => [tool, JSON.parse(values)]);
}

export function assertSizeBelow(text, limitBytes = 10_000) {
  const size = new TextEncoder().encode(text).length;
  assert.ok(size < limitBytes, `${size} bytes`);
  return text;
}

export function isRunning(pid) {
  const { stdout } = new Deno.Command("ps", { args: ["-o", "stat=", "-p", String(pid)] }).outputSync();
  return /^\s*[^Z\s]/.test(new TextDecoder().decode(stdout));
}

export function readIfPresent(path) {
  try {
    return Deno.readTextFileSync(path).trim();
  } catch {
    return "";
  }
}
