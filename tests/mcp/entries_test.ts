import assert from "node:assert/strict";
import { Agent } from "../support/mcp.ts";
import { Sandbox } from "../support/sandbox.ts";

Deno.test("a worker sees private entries only by ID, and cannot change what a person wrote or reviewed", async () => {
  await using sandbox = await Sandbox.createProject();
  const { record } = await sandbox.runJson(`context add "Vault path" --private --expires-at 2090-01-01 --path gone`);
  const { item } = await sandbox.runJson(`knowledge add "Vault layout" --private`);
  await using worker = await Agent.connect(sandbox, "--json --tools full");
  for (const noun of ["context", "knowledge"]) {
    assert.equal((await worker.callJson(`${noun}_list`)).total, 0);
    assert.equal((await worker.callJson(`${noun}_search`, { query: "vault" })).total, 0);
  }
  assert.equal((await worker.callJson("context_doctor")).total, 0);
  assert.equal((await worker.callJson("context_search", { query: record.id })).records[0].title, "Vault path");
  assert.equal((await worker.callJson("knowledge_read", { id: item.id })).item.title, "Vault layout");

  for (const verb of ["update", "disable", "delete"]) {
    await worker.expectError(`context_${verb}`, { id: record.id }, "forbidden");
  }
  await worker.expectError("context_add", { title: "Mine", supersedes: record.id }, "forbidden");
  assert.equal((await worker.callJson("context_list")).total, 0);
  const ownRecord = (await worker.callJson("context_add", { title: "Mine" })).record;
  await worker.callJson("context_update", { id: ownRecord.id, priority: 0 });
  await sandbox.runJson(`context update ${ownRecord.id} --priority 1`);
  await worker.expectError("context_update", { id: ownRecord.id, priority: 0 }, "forbidden");

  const { id } = (await worker.callJson("knowledge_add", { title: "Draft" })).item;
  await worker.callJson("knowledge_update", { id, body: "Better", expected_revision: 1 });
  await worker.expectError("knowledge_promote", { id }, "forbidden");
  await using supervisor = await Agent.connect(sandbox, "--json --profile supervisor");
  await supervisor.callJson("knowledge_promote", { id });
  await worker.expectError("knowledge_update", { id, body: "Worse", expected_revision: 3 }, "forbidden");
});

Deno.test("a long record and a long item can be read in full with the core tools", async () => {
  await using sandbox = await Sandbox.createProject();
  await using agent = await Agent.connect(sandbox);
  const rows = Array.from({ length: 1500 }, (_, index) => `строка-${index};`);
  for (const noun of ["context", "knowledge"]) {
    await agent.callText(`${noun}_add`, { title: "Ledger", body: rows.join(" ") });
    let response = await agent.callText(`${noun}_search`, { query: "ledger" });
    let receivedText = "";
    for (;;) {
      assert.ok(new TextEncoder().encode(response).length < 10_000);
      const [next, tool, values] = response.match(/\n.*\b(context_search|knowledge_read) (\{.*\})\.$/) ?? [];
      receivedText += next ? response.slice(0, -next.length).split("\n").at(-1) : response.split("\n").at(-1);
      if (!next) break;
      response = await agent.callText(tool, JSON.parse(values));
    }
    assert.ok(receivedText.endsWith(rows.join(" ")), noun);
  }
});
