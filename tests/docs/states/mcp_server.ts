import assert from "node:assert/strict";
import { Agent } from "../../support/mcp.ts";

/** `istok mcp` is started, called by a client, and stopped by closing its standard input. */
export default {
  parent: "project",
  covers: ["mcp"],
  expectedOutput: [/Fix the login redirect/],
  async run(sandbox, command) {
    await using agent = await Agent.connect(sandbox, command.replace(/^istok mcp/, ""));
    const text = await agent.callText("task_show", { task_id: "12" });
    await agent.close();
    assert.equal((await agent.child.status).code, 0);
    return text;
  },
};
