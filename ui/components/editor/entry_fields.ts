import type { FieldSpec } from "./fields.ts";

export const PRIVATE_FIELD: FieldSpec = {
  name: "private",
  label: "Private",
  kind: "boolean",
  help: "An agent gets it only by its ID. It is never exported or synced.",
};
