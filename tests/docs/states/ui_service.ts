import { installFakeSystemctl } from "../../agents/support.ts";

export default {
  parent: "project",
  covers: [
    ...["install", "uninstall", "start", "stop", "restart", "status"].map((verb) => `ui service ${verb}`),
    "docs/web-ui.md#as-a-service",
  ],
  os: "linux",
  async setup(sandbox) {
    installFakeSystemctl(sandbox);
    sandbox.samples["/data/istok.db"] = `${sandbox.root}/data/istok.db`;
    await sandbox.runJson("ui service install");
  },
};
