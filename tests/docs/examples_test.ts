/**
 * Runs every documented command and JSON example. To run one page or one command:
 * `deno task test tests/docs "docs/ci.md:"` or `deno task test tests/docs "istok task done"`.
 */
import assert from "node:assert/strict";
import { loadRepositories } from "../../tasks/bench/proof/cases.ts";
import { Agent } from "../support/mcp.ts";
import { listJsonExamples, listScenarios } from "./scenarios.ts";
import { restoreState, STATE_NAMES_BY_KEY, STATES } from "./state_templates.ts";

const scenarios = await listScenarios();

for (const { name, key, commands } of scenarios) {
  const stateName = STATE_NAMES_BY_KEY.get(key);
  const { os = Deno.build.os, start, run, expectedOutput = [] } = STATES[stateName] ?? {};
  Deno.test(name, { ignore: os !== Deno.build.os }, async () => {
    assert.ok(
      stateName,
      `No state covers "${key}". Add it to \`covers\` in a file of tests/docs/states/, or add a file there with:\n` +
        `export default { parent: "project", covers: ["${key}"], async setup(sandbox) { … } };`,
    );
    const sandbox = await restoreState(stateName);
    await using _process = await start?.(sandbox);
    let output = "";
    for (const command of commands.map((command) => sandbox.replaceSamples(command))) {
      output += await (run ? run(sandbox, command) : sandbox.runCommand(command));
    }
    for (const pattern of expectedOutput) assert.match(output, pattern);
  });
}

for (const { name, text } of listJsonExamples()) {
  Deno.test(name, async () => {
    const example = JSON.parse(text);
    const { format, mcpServers } = example;
    const sandbox = await restoreState("project");
    if (Array.isArray(example)) {
      sandbox.write({ "cases.json": text });
      assert.equal(loadRepositories(`${sandbox.repo}/cases.json`).length, example.length);
    } else if (mcpServers) {
      const [subcommand, ...flags] = mcpServers.istok.args;
      assert.equal(subcommand, "mcp");
      await using agent = await Agent.connect(sandbox, flags);
      assert.match(await agent.callText("task_show", { task_id: "12" }), /login redirect/);
    } else {
      assert.ok(format, "Add a check for this kind of JSON example to tests/docs/examples_test.ts");
      await sandbox.runJson("import -", { stdin: text });
    }
  });
}

Deno.test("every key that a state covers matches a documented command", () => {
  const usedKeys = new Set(scenarios.map(({ key }) => key));
  assert.deepEqual(new Set(STATE_NAMES_BY_KEY.keys()).difference(usedKeys), new Set());
});
