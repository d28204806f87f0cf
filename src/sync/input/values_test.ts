import assert from "node:assert/strict";
import * as v from "valibot";
import { jsonSchema, validateValue } from "./values.ts";

const ROW = v.object({ data: jsonSchema(v.object({ files: v.array(v.object({ size: v.number() })) })) });

Deno.test("an invalid JSON column is reported with the JSON path and the expected type", () => {
  for (
    const [data, message] of [
      [{ files: [{ size: 1 }, { size: "2" }] }, "data at $.files[1].size must be number"],
      [{ files: [{}] }, "data at $.files[0].size is missing"],
      [7, "data must be Object"],
      [JSON.parse("[".repeat(13) + "]".repeat(13)), "data must be at most 12 levels deep"],
    ]
  ) assert.throws(() => validateValue(ROW, { data }), { message, code: "invalid_argument" });
});
