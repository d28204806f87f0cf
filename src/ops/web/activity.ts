import { listRecentActivity } from "../../domain/overview/activity.ts";
import { PAGE, toPage } from "../fields/common.ts";
import { defineWebRead } from "../framework/web_read.ts";

export default defineWebRead({
  summary: "List the latest events of every project",
  input: { limit: PAGE.limit },
  run: (input, context) => context.read((tx) => ({ events: listRecentActivity(tx, toPage(input).limit) })),
});
