import { sumBytes } from "../../domain/context/budget.ts";
import { listAlwaysRecords } from "../../domain/context/records.ts";
import { getProjectConfig, SETTINGS } from "../../domain/project/config.ts";
import { defineWebRead } from "../framework/web_read.ts";

const BUDGET_KEYS = ["budget_records", "budget_code", "budget_knowledge"] as const;

export default defineWebRead({
  summary: "Show the budgets of a claim, and how much of the one for records every claim uses",
  input: {},
  async run(_input, context) {
    const { id } = await context.resolveProject();
    return context.read((tx) => {
      const config = getProjectConfig(tx, id);
      return {
        used: sumBytes(listAlwaysRecords(tx, id)),
        limit: config.budget_records,
        settings: BUDGET_KEYS.map((key) => ({ key, meaning: SETTINGS[key].meaning, bytes: config[key] })),
      };
    });
  },
});
