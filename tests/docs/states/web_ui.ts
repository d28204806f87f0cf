import assert from "node:assert/strict";
import { Server } from "../../http/support.ts";

/** `istok ui` is started, asked for the projects with the link that it prints, and stopped. */
export default {
  parent: "project",
  covers: ["ui", "docs/web-ui.md"],
  async run(sandbox, command) {
    if (!/^istok ui\b(?! service)/.test(command)) return sandbox.runCommand(command);
    const child = sandbox.spawnShell(`exec ${command}`);
    const { value } = await child.stdout.getReader().read();
    if (!value) assert.fail(`${command}\n${await new Response(child.stderr).text()}`);
    await using server = new Server(child, new TextDecoder().decode(value).trim());
    const { status, text } = await server.send("/api/projects");
    assert.equal(status, 200, text);
    assert.match(text, /"shop"/);
    return text;
  },
};
