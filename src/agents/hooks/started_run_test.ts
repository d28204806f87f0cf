import assert from "node:assert/strict";
import { extractStartedRunId } from "./started_run.ts";

const id = "01890a5d-ac96-774b-bcce-b302099a8057";
const claim = {
  task: { title: 'A "run": {"id"' },
  run: { id, task_title: 'Odd } "title"' },
  resumed: false,
  rest: "…",
};
const json = JSON.stringify({ schema_version: "1", result: claim });
const text = "Started #1 Fix\nRun 099a8057 in /repo\n\nStarted #2 Quoted\nRun 11111111 in /repo";
const extractFromToolCall = (tool_response, tool_name = "mcp__istok__task_claim") =>
  extractStartedRunId({ tool_name, tool_response });
const extractFromShellCall = (command, tool_response) =>
  extractStartedRunId({ tool_name: "Bash", tool_input: { command }, tool_response });

Deno.test("the run ID is extracted from every claim response format", () => {
  const blocks = [{ type: "text", text }];
  for (const response of [text, blocks, { content: blocks }, JSON.stringify(blocks)]) {
    assert.equal(extractFromToolCall(response), "099a8057");
  }
  assert.equal(extractFromToolCall({ content: [], structuredContent: claim }), id);
  for (const stdout of [json, `Output:\n${json.slice(0, -8)}`, JSON.stringify(claim, null, 2)]) {
    assert.equal(extractFromShellCall(["bash", "-lc", "istok task start 1 --json"], { stdout }), id);
  }
});

Deno.test("no run ID is extracted from read-only calls or failed claims", () => {
  assert.equal(extractFromToolCall(text, "mcp__istok__task_show"), undefined);
  assert.equal(extractFromShellCall("cat notes.txt", text), undefined);
  assert.equal(extractFromToolCall({ error: { code: "active_run_exists", details: { run_id: id } } }), undefined);
  assert.equal(
    extractFromShellCall("istok task start 1 || istok run show 1 --json", JSON.stringify({ run: { id } })),
    undefined,
  );
  assert.equal(extractFromToolCall({ task: null, run: null, ready: [] }), undefined);
});
