import { textField } from "../framework/fields.ts";

export const EXPLAIN = textField("A file or directory: say whether it is indexed, and if not, why");
