import { booleanField } from "../framework/fields.ts";

export const DRY_RUN = booleanField("Report what would happen, and change nothing");
export const FORCE = booleanField("Replace the file if it exists");
