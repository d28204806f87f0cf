import { safeParse } from "valibot";
import { IstokError, UsageError } from "../../base/errors.ts";
import { citeCommand, createHint } from "../../base/hints.ts";
import { truncateToLine } from "../../text/format.ts";
import { formatSuggestion } from "../../text/suggestions.ts";
import { type Field, isBlank, OVER_LIMIT } from "./fields.ts";
import type { Fields, InputOf } from "./operation.ts";
import type { FrontEnd } from "./operation_context.ts";

/** How a front end names arguments in its validation errors. */
export interface InputErrorOptions {
  frontEnd: FrontEnd;
  formatFieldName(key: string, field: Field<unknown>): string;
  /** The hint of an error about invalid input. */
  hint: string;
}

export function getFrontEndFields(fields: Fields, frontEnd: FrontEnd): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([, field]) => field.frontEnds?.includes(frontEnd) ?? true));
}

/** Validates `raw` against the fields in `shape`. Blank values count as absent. */
export function parseInput<Shape extends Fields>(
  shape: Shape,
  raw: Record<string, unknown>,
  errorOptions: InputErrorOptions,
): InputOf<Shape> {
  const fields = getFrontEndFields(shape, errorOptions.frontEnd);
  const input: Record<string, unknown> = {};
  for (const [name, value] of Object.entries(raw)) {
    const key = Object.hasOwn(fields, name)
      ? name
      : Object.keys(fields).find((key) => fields[key].aliases?.includes(name));
    if (!key) {
      const message = `Unknown argument "${truncateToLine(name, 80)}".${formatSuggestion(name, Object.keys(fields))}`;
      throw new UsageError(message, errorOptions.hint, { field: truncateToLine(name, 80) });
    }
    if (!isBlank(value)) input[key] = parseField(key, fields[key], value, errorOptions);
  }
  const missing = Object.keys(fields).filter((key) => fields[key].required && input[key] === undefined);
  if (missing.length === 0) return input as InputOf<Shape>;
  const names = missing.map((key) => errorOptions.formatFieldName(key, fields[key])).join(" and ");
  throw new UsageError(`${names} ${missing.length > 1 ? "are" : "is"} required.`, errorOptions.hint, {
    field: missing[0],
  });
}

function parseField(key: string, field: Field<unknown>, value: unknown, errorOptions: InputErrorOptions): unknown {
  const parsed = safeParse(field.schema, value, { abortEarly: true });
  if (parsed.success) return parsed.output;
  const [{ message }] = parsed.issues;
  const problem = `${errorOptions.formatFieldName(key, field)} ${message}`;
  if (message.startsWith(OVER_LIMIT)) {
    const hint = createHint`Shorten it; a large text can go in a file that ${citeCommand("run artifact add")} keeps.`;
    throw new IstokError("limit_exceeded", `${problem}.`, hint, { field: key });
  }
  const receivedValue = [value].flat().filter((item) => typeof item !== "object").join(", ");
  throw new UsageError(
    `${problem}${receivedValue && `; got "${truncateToLine(receivedValue, 60)}"`}.`,
    errorOptions.hint,
    { field: key },
  );
}
