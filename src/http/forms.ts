import type { Field } from "../ops/framework/fields.ts";
import { getFrontEndFields } from "../ops/framework/input.ts";
import type { Operation } from "../ops/framework/operation.ts";

/** One argument of an operation, as a form needs it. */
export interface FormField extends Pick<Field<unknown>, "type" | "description" | "required" | "choices" | "long"> {
  name: string;
}

export interface FormSchema {
  fields: FormField[];
  /** The values that the operation uses for omitted arguments. */
  defaults: Record<string, string | number>;
}

/** `values` are the choices made so far, on which other fields' defaults can depend. */
export function describeForm(operation: Operation, values: Record<string, unknown>): FormSchema {
  return {
    fields: Object.entries(getFrontEndFields(operation.input, "http")).map((
      [name, { type, description, required, choices, long }],
    ) => ({ name, type, description, required, choices, long })),
    defaults: operation.getDefaults?.(values) ?? {},
  };
}
