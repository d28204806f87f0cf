/**
 * Has each real agent take a task through a rejection to merged, and runs the hooks that `setup` gives it. The model
 * is scripted; no real one is used.
 */
import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { getErrorMessage } from "../src/base/errors.ts";
import { ADAPTERS } from "../src/services/dispatch/adapters/index.ts";
import type { DispatchResult } from "../src/services/dispatch/result.ts";
import { resolveExecutable } from "./build/executable.ts";
import { selectDispatchStep } from "./dispatch/dispatch_script.ts";
import { DispatchEnvironment } from "./dispatch/environment.ts";
import { HooksScenario } from "./dispatch/hooks_scenario.ts";
import { buildAgentSetups } from "./dispatch/real_agents.ts";
import { startScriptedModel } from "./dispatch/scripted_model.ts";
import { DIST, runCommand } from "./support/project.ts";

const { values, positionals } = parseArgs({
  args: Deno.args,
  options: { "prefix": { type: "string", default: join(DIST, "agents") }, "no-install": { type: "boolean" } },
  allowPositionals: true,
});
const prefix = resolve(values.prefix);
const istok = await resolveExecutable();
let script = selectDispatchStep;
await using model = startScriptedModel((body, resultCount) => script(body, resultCount));
const modelUrl = `http://127.0.0.1:${model.addr.port}`;
const setups = buildAgentSetups(modelUrl);
const names = positionals.length > 0 ? positionals : Object.keys(setups);
for (const name of names) assert.ok(name in setups, `The agents are ${Object.keys(setups).join(", ")}, not ${name}`);

/** Gemini CLI must get Istok's server although the project has its own settings. */
const PROJECT_SETTINGS = { ".gemini/settings.json": '{ "context": { "fileName": "AGENTS.md" } }\n' };

async function installAgents(): Promise<void> {
  Deno.mkdirSync(prefix, { recursive: true });
  // The install scripts of these two put their native executables in place.
  const allowScripts = { [setups.claude.packageName]: true, [setups.opencode.packageName]: true };
  Deno.writeTextFileSync(join(prefix, "package.json"), JSON.stringify({ private: true, allowScripts }));
  const packages = names.map((name) => `${setups[name].packageName}@latest`);
  await runCommand("npm", ["install", "--no-audit", "--no-fund", ...packages], { cwd: prefix, stderr: "inherit" });
}

async function createEnvironment(name: string): Promise<DispatchEnvironment> {
  const environment = await DispatchEnvironment.create(istok, PROJECT_SETTINGS);
  environment.isKept = true;
  const { env, files } = setups[name];
  for (const [path, text] of Object.entries(files)) environment.writeFile(path, text);
  Object.assign(environment.options.env, env, {
    PATH: `${join(prefix, "node_modules/.bin")}:${environment.options.env.PATH}`,
    ...{ HTTP_PROXY: modelUrl, HTTPS_PROXY: modelUrl, NO_PROXY: "127.0.0.1", DO_NOT_TRACK: "1" },
  });
  return environment;
}

async function testHooks(name: string): Promise<string> {
  using environment = await createEnvironment(name);
  const scenario = new HooksScenario(environment);
  script = scenario.script;
  await scenario.run(name, setups[name].hooksCommand!);
  environment.isKept = false;
  return "each hook reached the model, and the checks had the user's environment";
}

async function testDispatch(name: string): Promise<string> {
  using environment = await createEnvironment(name);
  script = selectDispatchStep;
  // Codex and Gemini CLI would not pass it to the server by themselves.
  environment.options.env.DATABASE_URL = "sqlite::memory:";
  await environment.runIstok("check", "add", "environment", "--", "sh", "-c", 'test -n "$DATABASE_URL"');
  await environment.createTask(1, "scripted");
  const { tasks, usage } = await environment.runIstok<DispatchResult>(
    ...["dispatch", "--agent", name, "--merge", "--max-attempts", "2", "--timeout", "3m"],
  );
  assert.deepEqual(tasks.map(({ outcome, attempts }) => [outcome, attempts]), [["merged", 2]]);
  const changedPaths = await environment.runGit("diff", "--name-only", "main~", "main");
  assert.equal(changedPaths, "lib/value_1.sh\ntests/value_1_test.sh");
  // Only the agent's own task_done call gives this note.
  assert.match(await environment.runGit("log", "-1", "--format=%b"), /Added value 1/);
  const transcriptPattern = join(dirname(environment.options.env.ISTOK_DATABASE), "artifacts/*/*.transcript.log");
  const [first, second] = globSync(transcriptPattern).toSorted().map((path) => Deno.readTextFileSync(path));
  assert.match(first, /^> \w*task_done .*\n {2}error/im);
  assert.match(second, /^tests_missing: /m);
  assert.ok(usage.input_tokens! > 0 && usage.output_tokens! > 0, "No tokens were recorded");
  assert.equal(usage.cost_usd! > 0, ADAPTERS[name as keyof typeof ADAPTERS].costReport !== "none");
  environment.isKept = false;
  return `merged after a rejection, ${JSON.stringify(usage)}`;
}

if (!values["no-install"]) await installAgents();
for (const name of names) {
  const { packageName, hooksCommand } = setups[name];
  const { version } = JSON.parse(Deno.readTextFileSync(join(prefix, "node_modules", packageName, "package.json")));
  for (const test of [...name in ADAPTERS ? [testDispatch] : [], ...hooksCommand ? [testHooks] : []]) {
    try {
      console.log(`ok ${name} ${version}: ${await test(name)}`);
    } catch (error) {
      console.log(`FAILED ${name} ${version}: ${getErrorMessage(error)}`);
      Deno.exitCode = 1;
    }
  }
}
