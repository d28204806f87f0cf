import { ISSUES, toJsonLines } from "../../exchange/samples.ts";

export default {
  parent: "project",
  covers: ["import --dry-run"],
  setup: (sandbox) => sandbox.write({ ".beads/issues.jsonl": toJsonLines(ISSUES) }),
};
