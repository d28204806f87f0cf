import { listUsedLabels } from "../../domain/overview/labels.ts";
import { defineWebRead } from "../framework/web_read.ts";

export default defineWebRead({
  summary: "List the labels that a project's tasks have",
  input: {},
  async run(_input, context) {
    const { id } = await context.resolveProject();
    return context.read((tx) => ({ labels: listUsedLabels(tx, id) }));
  },
});
