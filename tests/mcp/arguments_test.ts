import assert from "node:assert/strict";
import { Agent } from "../support/mcp.ts";
import { Sandbox } from "../support/sandbox.ts";

Deno.test("arguments are coerced to their types, and the error names an invalid one", async () => {
  await using sandbox = await Sandbox.createProject();
  await using agent = await Agent.connect(sandbox, "--json");
  const { task } = await agent.callJson("task_create", { title: "123", priority: "1", label: '["a", "b"]' });
  assert.deepEqual([task.title, task.priority, task.labels], ["123", 1, ["a", "b"]]);
  assert.equal((await agent.callJson("task_create", { title: 456, blocked_by: 1 })).task.title, "456");
  assert.equal((await agent.callJson("task_list", { limit: "1", state: "blocked" })).tasks[0].number, 2);
  assert.equal((await agent.callJson("project_list", { deleted: "false" })).projects.length, 1);

  assert.match(
    await agent.expectError("task_list", { limit: "12x" }, "invalid_argument"),
    /`limit` must be an integer/,
  );
  assert.match(await agent.expectError("task_create", { titel: "x" }, "invalid_argument"), /titel.*Did you mean title/);
  assert.match(await agent.expectError("task_create", {}, "invalid_argument"), /`title` is required/);
  assert.match(await agent.expectError("task_lst", {}, "invalid_argument"), /Did you mean task_list/);
  await agent.expectError("task_create", { title: "x", description: "x".repeat(2 ** 20 + 1) }, "limit_exceeded");
});

Deno.test("blank arguments leave fields unchanged, and clearing is explicit", async () => {
  await using sandbox = await Sandbox.createProject();
  await using agent = await Agent.connect(sandbox, "--json --tools full");
  await agent.callJson("task_create", { title: "Old", description: "Kept", notes: "Also kept", label: ["a"] });
  const blanks = { description: "", notes: null, label: [], clear: [], dir: "" };
  const { task } = await agent.callJson("task_update", { task_id: 1, expected_revision: "1", title: "New", ...blanks });
  assert.deepEqual([task.title, task.description, task.notes, task.labels], ["New", "Kept", "Also kept", ["a"]]);
  const cleared = await agent.callJson("task_update", {
    task_id: 1,
    expected_revision: task.revision,
    clear: ["notes"],
  });
  assert.ok(!cleared.task.notes);
});
