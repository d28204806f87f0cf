import { BACKLOG, ISSUES, toJsonLines } from "../../exchange/samples.ts";

export default {
  parent: "project",
  covers: ["import"],
  async setup(sandbox) {
    await sandbox.runJson("export --output shop.json");
    sandbox.write({ ".beads/issues.jsonl": toJsonLines(ISSUES), ...BACKLOG });
  },
};
