import { Server } from "../../http/support.ts";

/** The UI is running, and curl fails on an error status. The token's path in the docs is that of Linux. */
export default {
  parent: "project",
  covers: ["docs/web-ui.md#http-api"],
  os: "linux",
  setup(sandbox) {
    sandbox.linkPrograms("curl");
    sandbox.write({ ".curlrc": "fail-with-body\nsilent\n" }, sandbox.home);
  },
  async start(sandbox) {
    const server = await Server.start(sandbox);
    sandbox.samples[7700] = server.port;
    return server;
  },
  expectedOutput: [/Fix the login redirect/, /"result":\{"task":/],
};
