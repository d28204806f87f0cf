import assert from "node:assert/strict";
import { requireDispatchedAccess } from "./dispatch_access.ts";

function isAllowed(command, effect, input, frontEnd = "cli") {
  try {
    requireDispatchedAccess("12", command, { effect }, input, frontEnd);
    return true;
  } catch (error) {
    assert.equal(error.code, "forbidden");
    return false;
  }
}

Deno.test("a dispatched agent reads anything, and writes only to its own task", () => {
  assert.ok(isAllowed("task show", "read", { task_id: "13" }));
  assert.ok(isAllowed("task done", "execute", { task_id: "#12" }));
  assert.ok(!isAllowed("task done", "execute", { task_id: "13" }));
  assert.ok(!isAllowed("task done", "execute", { task_id: "12", actor_id: "someone" }));
  assert.ok(!isAllowed("task start", "write", { next: true }));
  assert.ok(!isAllowed("ui", "read", {}));
  for (const command of ["task update", "task approve", "check add", "run validation record", "project config"]) {
    assert.ok(!isAllowed(command, "write", { task_id: "12" }), command);
  }
});

Deno.test("over MCP a dispatched agent runs only the required checks", () => {
  assert.ok(isAllowed("run validate", "execute", { task_id: "12" }, "mcp"));
  assert.ok(!isAllowed("run validate", "execute", { task_id: "12", argv: ["ls"] }, "mcp"));
  assert.ok(isAllowed("run validate", "execute", { task_id: "12", argv: ["ls"] }, "cli"));
});
