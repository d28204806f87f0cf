import assert from "node:assert/strict";
import { Agent } from "../support/mcp.ts";
import { Sandbox } from "../support/sandbox.ts";
import { assertSizeBelow } from "./support.ts";

const SNAPSHOT = new URL("./tools.snapshot.txt", import.meta.url);
const CORE_TOOLS = `project_init resume task_list task_create task_show task_start task_progress task_block task_handoff
  task_done run_validate run_wait run_log context_add context_search knowledge_add knowledge_search knowledge_read
  search graph_neighbors`.split(/\s+/);

async function listServerTools(sandbox, flags) {
  await using agent = await Agent.connect(sandbox, flags);
  return await agent.listTools();
}

/** Formats a tool as one line: its name, its arguments with their types, and its annotations. */
function formatSignature({ name, annotations, inputSchema: { properties, required = [] } }) {
  const formatType = (schema) =>
    schema.items ? `(${formatType(schema.items)})[]` : schema.enum?.join("|") ?? schema.type;
  const fields = Object.keys(properties).map((key) =>
    `${key}${required.includes(key) ? "" : "?"}: ${formatType(properties[key])}`
  );
  const hints = Object.keys(annotations).filter((key) => annotations[key]).map((key) => key.replace("Hint", ""));
  return [`${name}(${fields.join(", ")})`, ...hints].join(" ");
}

Deno.test("the default tools and the instructions fit their size limits, and the instructions name only those tools", async () => {
  await using sandbox = Sandbox.createRepository();
  await using agent = await Agent.connect(sandbox);
  const tools = await agent.listTools();
  assert.deepEqual(tools.map(({ name }) => name).sort(), CORE_TOOLS.toSorted());
  assertSizeBelow(JSON.stringify({ jsonrpc: "2.0", id: 1, result: { tools } }), 11_000);
  const alwaysLoaded = tools.filter(({ _meta }) => _meta?.["anthropic/alwaysLoad"]).map(({ name }) => name);
  assert.deepEqual(alwaysLoaded.sort(), ["resume", "task_done", "task_start"]);
  const instructions = assertSizeBelow(agent.client.getInstructions(), 2000);
  const [firstLine] = instructions.split("\n");
  assert.ok(firstLine.length <= 250);
  for (const name of ["task_start", "task_done", "task_handoff", "resume"]) assert.ok(firstLine.includes(name), name);

  const knownNames = [...CORE_TOOLS, ...tools.flatMap(({ inputSchema }) => Object.keys(inputSchema.properties))];
  const descriptions = instructions + JSON.stringify(tools).match(/"description":"(\\.|[^"])*"/g).join();
  for (const [word] of descriptions.matchAll(/\b[a-z]+(_[a-z]+)+\b/g)) assert.ok(knownNames.includes(word), word);
});

Deno.test("every schema uses only features that clients accept, and matches the snapshot", async () => {
  await using sandbox = Sandbox.createRepository();
  const [core, all] = await Promise.all([
    listServerTools(sandbox, ""),
    listServerTools(sandbox, "--profile admin --tools full"),
  ]);
  for (const { name, description, inputSchema, annotations } of [...core, ...all]) {
    assert.match(name, /^[a-z_]{1,30}$/);
    assert.ok(description, name);
    assert.deepEqual(Object.values(annotations).map((hint) => typeof hint), Array(4).fill("boolean"));
    assert.equal(inputSchema.type, "object");
    for (const key of inputSchema.required ?? []) assert.ok(key in inputSchema.properties);
    for (const [key, { type, description, items, enum: choices, ...rest }] of Object.entries(inputSchema.properties)) {
      assert.deepEqual(rest, {});
      assert.ok(["string", "integer", "boolean", "array"].includes(type) && description, `${name} ${key}`);
      assert.equal(items?.type, type === "array" ? "string" : undefined);
      assert.ok(!choices || type === "string");
      assert.doesNotMatch(description.replace(/`.*?`/g, ""), /--[a-z]/, `${name} ${key}`);
    }
    if (/^(run_(exec|validate)|task_done)$/.test(name)) assert.equal(annotations.readOnlyHint, false);
  }
  const snapshot = ["# core", ...core.map(formatSignature), "", "# full, as admin", ...all.map(formatSignature), ""]
    .join("\n");
  if (Deno.env.get("UPDATE_SNAPSHOTS")) Deno.writeTextFileSync(SNAPSHOT, snapshot);
  assert.equal(snapshot, Deno.readTextFileSync(SNAPSHOT), "If this change is intended, rerun with UPDATE_SNAPSHOTS=1.");
});

Deno.test("a profile lists its extra tools, and cannot call those of a higher profile", async () => {
  await using sandbox = await Sandbox.createProject();
  await using worker = await Agent.connect(sandbox, "--json --tools full");
  await using supervisor = await Agent.connect(sandbox, "--json --profile supervisor");
  await using admin = await Agent.connect(sandbox, "--json --profile admin");
  const [workerTools, supervisorTools, adminTools] = await Promise.all(
    [worker, supervisor, admin].map(async (agent) => (await agent.listTools()).map(({ name }) => name)),
  );
  for (const name of ["project_current", "task_claim", "run_finish", "knowledge_read"]) {
    assert.ok(workerTools.includes(name), name);
  }
  for (const name of ["run_abandon", "knowledge_review", "knowledge_promote", "check_remove"]) {
    assert.ok(!workerTools.includes(name) && supervisorTools.includes(name) && adminTools.includes(name), name);
  }
  for (const name of ["project_rename", "project_delete", "task_delete"]) {
    assert.ok(!workerTools.includes(name) && !supervisorTools.includes(name) && adminTools.includes(name), name);
  }
  assert.ok(supervisorTools.includes("context_update"));

  const { run } = await worker.callJson("task_start", { title: "Tidy" });
  const abandonArguments = { run_id: run.id, expected_revision: run.revision, reason: "Wrong approach" };
  await worker.expectError("run_abandon", abandonArguments, "forbidden");
  assert.equal((await supervisor.callJson("run_abandon", abandonArguments)).run.status, "abandoned");
  await supervisor.expectError("task_delete", { task_id: 1 }, "forbidden");
  await admin.callJson("task_delete", { task_id: 1 });
  assert.equal((await admin.callJson("task_create", { title: "More", notes: "Unlisted" })).task.notes, "Unlisted");
});
