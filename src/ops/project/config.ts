import {
  formatSetting,
  getProjectConfig,
  requireSettingValue,
  resolveSettingKeys,
  setProjectSetting,
  type Setting,
  SETTINGS,
} from "../../domain/project/config.ts";
import { applyReviewMode } from "../../domain/review/reviews.ts";
import { OTHER_PROJECT } from "../fields/project.ts";
import { lineField } from "../framework/fields.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Show or change the project's settings",
  details: "The key `lease` sets both leases. In JSON, leases are in milliseconds and budgets in bytes.",
  examples: ["istok project config", "istok project config lease_mcp 30m", "istok project config budget_code 16KiB"],
  effect: "write",
  role: "admin",
  input: {
    key: lineField(`One of ${Object.keys(SETTINGS).join(", ")}`, { positional: "KEY" }),
    value: lineField('The new value, or "default"', { positional: "VALUE" }),
    expected_value: lineField("Reject if the setting no longer has this value, as in JSON", {
      frontEnds: ["http"],
      isMasked: false,
    }),
    project: OTHER_PROJECT,
  },
  async run({ key, value, expected_value, project: reference }, context) {
    const keys = key ? resolveSettingKeys(key) : [];
    const { id } = await context.resolveProject(reference);
    if (value) {
      await context.write((tx) => {
        if (expected_value !== undefined) {
          keys.forEach((setting) => requireSettingValue(tx, id, setting, expected_value));
        }
        for (const setting of keys) setProjectSetting(tx, id, setting, value);
        if (keys.includes("review")) applyReviewMode(tx, id);
      });
    }
    return { config: await context.read((tx) => getProjectConfig(tx, id)) };
  },
  view({ config }, style, { key }) {
    const keys = key ? resolveSettingKeys(key) : Object.keys(config) as Setting[];
    const rows = keys.map((name) => [name, formatSetting(config, name), SETTINGS[name].meaning]);
    return style.renderTable(["Key", "Value", "Meaning"], rows);
  },
});
