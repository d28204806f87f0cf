import assert from "node:assert/strict";
import { createTask } from "../../src/domain/task/editing.ts";
import { recordEvent } from "../../src/domain/task/events.ts";
import { StoreConnection } from "../../src/services/runtime/store_connection.ts";
import { Agent } from "../support/mcp.ts";
import { assertSizeBelow, createShopSandbox, parseToolCalls } from "./support.ts";

/** Creates 5,000 tasks, of which the first has 2,000 comments. */
async function seedTasks(sandbox) {
  const { project } = await sandbox.runJson("project show");
  const connection = new StoreConnection(sandbox.database);
  (await connection.open()).write({ id: "tester", name: "tester", kind: "person" }, (tx) => {
    const createNumberedTask = (_, index) =>
      createTask(tx, project.id, { title: `Chore ${index + 1}: ${"長い題名".repeat(15)}` });
    const [first] = Array.from({ length: 5000 }, createNumberedTask);
    for (let count = 1; count <= 2000; count++) {
      recordEvent(tx, first.id, { kind: "comment", body: `Remark ${count}. ${"More words. ".repeat(60)}` });
    }
  });
  await connection.close();
}

Deno.test("long lists and histories are paginated without gaps, in text and JSON modes", async () => {
  await using sandbox = await createShopSandbox();
  await seedTasks(sandbox);
  await using agent = await Agent.connect(sandbox);
  await using jsonAgent = await Agent.connect(sandbox, "--json");
  const pages = [["task_list", { limit: 5000 }, /Chore (\d+)/g, (n) => n + 1], [
    "task_show",
    { task_id: 1, limit: 500 },
    /Remark (\d+)/g,
    (n) => 2000 - n,
  ]];
  for (const [tool, values, pattern, getExpectedNumber] of pages) {
    for (const client of [agent, jsonAgent]) {
      const numbers = [];
      for (let page = 0, offset = 0; page < 3; page++) {
        const text = assertSizeBelow(await client.callText(tool, { ...values, offset }));
        numbers.push(...[...text.matchAll(pattern)].map(([, number]) => Number(number)));
        offset = Number(text.match(/offset\W+(\d+)/)[1]);
      }
      assert.ok(numbers.length > 10);
      assert.deepEqual(new Set(numbers), new Set(numbers.map((_, index) => getExpectedNumber(index))));
    }
  }
  for (const client of [agent, jsonAgent]) {
    assertSizeBelow(await client.callText("resume"));
    assertSizeBelow(await client.callText("task_show", { task_id: 1 }));
  }
  assertSizeBelow(await agent.callText("task_start", { task_id: 1 }), 20_000);
  assertSizeBelow(await jsonAgent.callText("task_start", { task_id: 2 }), 20_000);
});

Deno.test("a long description and a 50 MB log can be read in full", async () => {
  await using sandbox = await createShopSandbox();
  await using agent = await Agent.connect(sandbox);
  const description = `${"A line of the story.\n".repeat(2000)}The very end.`;
  assertSizeBelow(await agent.callText("task_start", { title: "Long", description }), 20_000);
  let receivedText = "";
  for (let call = ["task_show", { task_id: 1 }]; call;) {
    const text = assertSizeBelow(await agent.callText(...call));
    receivedText += text;
    call = parseToolCalls(text).find(([tool]) => tool === "resume");
  }
  assert.equal(receivedText.match(/A line of the story/g).length, 2000);
  assert.match(receivedText, /The very end/);

  const script =
    "echo the start; head -c 50000000 <(yes 'a line of noise, and more of the same noise'); echo the end; exit 1";
  const failure = assertSizeBelow(await agent.callText("run_validate", { task_id: 1, argv: [script], shell: true }));
  assert.match(failure, /the end\n/);
  const tail = assertSizeBelow(await agent.callText(...parseToolCalls(failure).at(-1)));
  assert.match(assertSizeBelow(await agent.callText(...parseToolCalls(tail).at(-1))), /\nthe start\n/);
});
