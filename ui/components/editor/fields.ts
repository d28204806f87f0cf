import type { FormField } from "../../../src/http/forms.ts";
import type { HintText } from "../../../src/base/hints.ts";
import { toSentenceCase } from "../../lib/format.ts";

/** How a form presents one argument of its operation. */
export interface FieldSpec {
  name: string;
  label: string;
  /** `words` is a comma-separated list; `lines` is a newline-separated list. */
  kind: "line" | "text" | "words" | "lines" | "choice" | "boolean";
  /** Value → label. */
  choices?: Record<string, string>;
  placeholder?: string;
  help?: HintText;
  required?: boolean;
  /** If true, the field shares a row with adjacent narrow fields. */
  narrow?: boolean;
  rows?: number;
}

/** What the user typed into a field, and the stored text that it showed before. */
export interface FieldEdit {
  from: string;
  to: string;
}

export type FieldEdits = Record<string, FieldEdit>;

const SEPARATORS: Partial<Record<FieldSpec["kind"], string>> = { words: ",", lines: "\n" };

/** Presents an argument for which a form gives no FieldSpec. */
export function deriveFieldSpec({ name, type, description, required, choices, long }: FormField): FieldSpec {
  const common = { name, label: toSentenceCase(name), help: description, required };
  if (type === "boolean") return { ...common, kind: "boolean" };
  if (type === "array") return { ...common, kind: "lines", rows: 1 };
  if (!choices) return long ? { ...common, kind: "text", rows: 1 } : { ...common, kind: "line" };
  return {
    ...common,
    kind: "choice",
    choices: Object.fromEntries(choices.map((value) => [value, toSentenceCase(value)])),
  };
}

/** Converts a stored value to the text of its field. A checked box is "true". */
export function formatFieldValue({ kind }: FieldSpec, value: unknown): string {
  if (Array.isArray(value)) return value.join(kind === "words" ? ", " : "\n");
  return value === undefined || value === null || value === false ? "" : String(value);
}

/** Builds the arguments that apply edits. Operations ignore blanks, so emptied fields go in `clear`. */
export function buildEditArguments(fields: FieldSpec[], edits: FieldEdits): Record<string, unknown> {
  const input: Record<string, unknown> = {};
  const clear: string[] = [];
  for (const { name, kind } of fields.filter(({ name }) => name in edits)) {
    const { from, to } = edits[name];
    const separator = SEPARATORS[kind];
    if (kind === "boolean") input[name] = !!to;
    else if (to.trim()) input[name] = separator ? to.split(separator) : to;
    else if (from) clear.push(name);
  }
  return clear.length > 0 ? { ...input, clear } : input;
}
