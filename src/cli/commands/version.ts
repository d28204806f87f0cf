import { defineOperation } from "../../ops/framework/operation.ts";
import { FORMAT_VERSION } from "../../store/format.ts";
import { VERSION } from "../../system/runtime.ts";

export default defineOperation({
  summary: "Print the version",
  examples: ["istok version"],
  effect: "read",
  input: {},
  run: () => ({ version: VERSION, format: FORMAT_VERSION, deno: Deno.version.deno, platform: Deno.build.target }),
  view: ({ version, format, platform }) => `istok ${version} (data format ${format}, ${platform})`,
});
