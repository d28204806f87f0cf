/**
 * Each file in states/ default-exports one state that documented commands run in. All its fields are optional.
 *
 * - `covers`: its keys. A key is a command name ("task show"), a longer prefix of a command ("task done 13"), a page
 *   ("docs/ci.md") or a section ("docs/ci.md#stores"). The most specific key wins.
 * - `parent`: the name of the state whose template it builds on. The fields below are not inherited.
 * - `setup(sandbox)`: builds it, once. Files under `sandbox.root`, and `sandbox.env`, `.samples` and `.cwd`, are saved.
 * - `start(sandbox)`: starts a process for one scenario, and returns an async disposable that stops it.
 * - `run(sandbox, command)`: replaces `sandbox.runCommand`, for commands that do not exit by themselves.
 * - `expectedOutput`: patterns that each scenario's output must match.
 * - `os`: the only operating system that it runs on.
 */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { basename } from "node:path";
import { listDirectory } from "../../src/system/fs/files.ts";
import { DocsSandbox } from "./docs_sandbox.ts";

export const STATES = {};
export const STATE_NAMES_BY_KEY = new Map();

for (const file of listDirectory(`${import.meta.dirname}/states`)) {
  const name = basename(file, ".ts");
  STATES[name] = (await import(`./states/${file}`)).default;
  for (const key of STATES[name].covers ?? []) {
    assert.ok(!STATE_NAMES_BY_KEY.has(key), `States ${name} and ${STATE_NAMES_BY_KEY.get(key)} both cover "${key}"`);
    STATE_NAMES_BY_KEY.set(key, name);
  }
}

// The database and git worktrees store absolute paths, so every template is built and restored at one root.
const sandbox = new DocsSandbox();
const templateDirectory = Deno.makeTempDirSync({ prefix: "istok-docs-" });
const templates = new Map();

addEventListener("unload", () => {
  for (const directory of [sandbox.root, templateDirectory]) Deno.removeSync(directory, { recursive: true });
});

/** Resets the shared sandbox to state `name`, building its template on first use, and returns the sandbox. */
export async function restoreState(name) {
  assert.ok(STATES[name], `There is no tests/docs/states/${name}.ts`);
  if (!templates.has(name)) templates.set(name, buildTemplate(name));
  const { directory, fields } = await templates.get(name);
  Deno.removeSync(sandbox.root, { recursive: true });
  execFileSync("cp", ["-a", directory, sandbox.root]);
  return Object.assign(sandbox, structuredClone(fields));
}

async function buildTemplate(name) {
  const { parent, setup } = STATES[name];
  if (parent) await restoreState(parent);
  else sandbox.reset();
  await setup?.(sandbox);
  const directory = `${templateDirectory}/${name}`;
  execFileSync("cp", ["-a", sandbox.root, directory]);
  return { directory, fields: structuredClone({ env: sandbox.env, samples: sandbox.samples, cwd: sandbox.cwd }) };
}
