import * as v from "valibot";
import type { HintText } from "../../base/hints.ts";
import { LIMITS } from "../../base/limits.ts";
import { DAY, parseDuration } from "../../base/time.ts";
import { getByteLength } from "../../text/format.ts";
import type { FrontEnd } from "./operation_context.ts";

export interface FieldOptions {
  /** The field's name in usage lines, if the CLI accepts it as a positional argument. */
  positional?: string;
  /** The CLI flag, if it differs from the field's name. */
  flag?: string;
  /** Other accepted names, in snake_case. */
  aliases?: string[];
  /** The environment variable that the CLI reads if the flag is absent. */
  env?: string;
  /** The front ends that accept the field. The default is all of them. */
  frontEnds?: FrontEnd[];
  /** Whether secrets in the value are masked before an operation that writes receives it. */
  isMasked?: boolean;
}

/** One argument of an operation. `schema` coerces values: flags are strings, and models often quote numbers. */
export interface Field<Value> extends FieldOptions {
  type: "string" | "integer" | "boolean" | "array";
  description: HintText;
  schema: v.GenericSchema<unknown, Value>;
  required?: boolean;
  choices?: readonly string[];
  /** Whether the CLI also accepts a `--NAME-file` flag that reads the value from a file. */
  long?: boolean;
  /** Whether the CLI takes the value from the arguments after `--`. */
  trailing?: boolean;
}

/** The part of a field that says how it is written. */
export type FieldSyntax = Pick<Field<unknown>, "type" | "flag" | "aliases" | "long" | "trailing">;

export type Optional<Value> = Field<Value | undefined>;

/** The message prefix of validations that enforce a documented limit. */
export const OVER_LIMIT = "is over the limit of";

const MAX_WILDCARDS = 6;

// System calls and SQLite's text functions both truncate a string at a NUL.
const textSchema = v.pipe(
  v.union([v.string(), v.number(), v.boolean()], "must be a string"),
  v.transform((value) => String(value).toWellFormed()),
  v.check(
    (value) => value.length <= LIMITS.textBytes && getByteLength(value) <= LIMITS.textBytes,
    `${OVER_LIMIT} 1 MiB`,
  ),
  v.excludes("\0", "must not contain a NUL character"),
);

const shortTextSchema = v.pipe(
  textSchema,
  v.trim(),
  v.check((value) => [...value].length <= LIMITS.titleCharacters, `${OVER_LIMIT} ${LIMITS.titleCharacters} characters`),
);

export function makeRequired<Value>(field: Optional<Value>): Field<Value> {
  return { ...field as Field<Value>, required: true };
}

/** A field for a title, a name or a reference: up to 1,000 characters, trimmed. */
export function lineField(description: HintText, options: FieldOptions = {}): Optional<string> {
  return { type: "string", description, schema: shortTextSchema, isMasked: true, ...options };
}

/** A field for a path glob. Each additional `*` in one segment multiplies the worst-case time of a failing match. */
export function globField(description: HintText, options: FieldOptions = {}): Optional<string> {
  const isWithinWildcardLimit = (name: string): boolean => name.split(/\*+/).length - 1 <= MAX_WILDCARDS;
  const schema = v.pipe(
    shortTextSchema,
    v.check(
      (value) => value.split(/[/,]/).every(isWithinWildcardLimit),
      `must have at most ${MAX_WILDCARDS} * in one name`,
    ),
  );
  return { type: "string", description, schema, ...options };
}

/** A field for a string that is not trimmed or normalized, such as a path or a query. */
export function textField(description: HintText, options: FieldOptions = {}): Optional<string> {
  return { type: "string", description, schema: textSchema, ...options };
}

/** A field for up to 1 MiB of text. Removes a byte order mark and converts CRLF to LF. */
export function longTextField(description: HintText, options: FieldOptions = {}): Optional<string> {
  const schema = v.pipe(textSchema, v.transform((value) => value.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n")));
  return { type: "string", description, schema, long: true, isMasked: true, ...options };
}

export function integerField(
  description: HintText,
  { min = 0, max = Number.MAX_SAFE_INTEGER, names = {}, ...options }: FieldOptions & IntegerOptions = {},
): Optional<number> {
  const message = `must be an integer ${max < Number.MAX_SAFE_INTEGER ? `from ${min} to ${max}` : `of ${min} or more`}`;
  const parseInteger = (value: unknown): unknown => {
    if (typeof value !== "string") return value;
    return /^\s*[-+]?\d+\s*$/.test(value) ? Number(value) : names[value.trim().toLowerCase()];
  };
  const schema = v.pipe(
    v.unknown(),
    v.transform(parseInteger),
    v.number(message),
    v.check((value) => Number.isInteger(value) && value >= min && value <= max, message),
  );
  return { type: "integer", description, schema, ...options };
}

interface IntegerOptions {
  min?: number;
  max?: number;
  /** Maps lowercase names to the integers that they represent. */
  names?: Record<string, number>;
}

export function booleanField(description: HintText, options: FieldOptions = {}): Optional<boolean> {
  const literals = ["true", "yes", "1", "false", "no", "0"];
  const message = "must be true or false";
  const schema = v.pipe(
    v.union([v.string(), v.number(), v.boolean()], message),
    v.transform((value) => literals.indexOf(String(value).trim().toLowerCase())),
    v.minValue(0, message),
    v.transform((index) => index < literals.length / 2),
  );
  return { type: "boolean", description, schema, ...options };
}

export function enumField<const Choice extends string>(
  description: HintText,
  choices: readonly Choice[],
  { find = findNormalizedChoice, ...options }: FieldOptions & { find?: typeof findNormalizedChoice } = {},
): Optional<Choice> {
  const schema = v.pipe(
    shortTextSchema,
    v.transform((value) => find(choices, value)),
    v.picklist(choices, `must be one of: ${choices.join(", ")}`),
  );
  return { type: "string", description, schema, choices, ...options };
}

/** A field for a duration such as `90s` or `30m`, parsed to milliseconds. */
export function durationField(
  description: HintText,
  // A timer fires immediately if its delay exceeds 24 days.
  { maxDays = 24, ...options }: FieldOptions & { maxDays?: number } = {},
): Optional<number> {
  const schema = v.pipe(
    shortTextSchema,
    v.transform(parseDuration),
    v.check(
      (value) => value > 0 && value <= maxDays * DAY,
      `must be a duration such as 90s or 30m, of at most ${maxDays}d`,
    ),
  );
  return { type: "string", description, schema, ...options };
}

/**
 * A field for a deduplicated list of `item`. The CLI repeats the flag; with `commas`, commas also separate entries.
 * With `ignoreCase`, the first of the entries that differ only in letter case is kept.
 */
export function listField<Value>(
  item: Optional<Value>,
  { commas = !!item.choices, ignoreCase = false } = {},
): Optional<Value[]> {
  const getKey = (entry: Value): unknown => ignoreCase ? String(entry).toLowerCase() : entry;
  const schema = v.pipe(
    v.unknown(),
    v.transform((value) =>
      toArray(value).flatMap((entry) => commas && typeof entry === "string" ? entry.split(",") : [entry])
    ),
    v.maxLength(LIMITS.listItems, `${OVER_LIMIT} ${LIMITS.listItems} items`),
    v.filterItems((entry) => !isBlank(entry)),
    v.array(item.schema as v.GenericSchema<unknown, Value>),
    v.transform((items) =>
      items.length > 0 ? [...Map.groupBy(items, getKey).values()].map(([first]) => first) : undefined
    ),
  );
  return { ...item, type: "array", schema };
}

/** A field for `NAME=VALUE` entries. It also accepts an object that maps names to values. */
export function environmentField(description: HintText): Optional<string[]> {
  const field = listField(textField(description));
  const toEntries = (value: unknown): unknown =>
    typeof value === "object" && !Array.isArray(value) ? Object.entries(value!).map((pair) => pair.join("=")) : value;
  return { ...field, schema: v.pipe(v.unknown(), v.transform(toEntries), field.schema) };
}

/** A field for a program and its arguments, none of which is trimmed or normalized. */
export function argvField(description: HintText): Optional<string[]> {
  const schema = v.pipe(
    v.unknown(),
    v.transform(toArray),
    v.array(textSchema),
    v.check((args) => getByteLength(args.join(" ")) <= LIMITS.textBytes, `${OVER_LIMIT} 1 MiB`),
    v.check((args) => !isBlank(args[0]), "must start with the program to run"),
  );
  return { type: "array", description, schema, trailing: true, positional: "ARGV" };
}

/** Whether `value` counts as absent. Models send `""`, `[]` or `null` for arguments that they do not mean to set. */
export function isBlank(value: unknown): boolean {
  if (typeof value === "string") return value.trim() === "";
  return value === undefined || value === null || (Array.isArray(value) && value.length === 0);
}

function findNormalizedChoice<Choice extends string>(choices: readonly Choice[], rawValue: string): Choice | undefined {
  const normalizeChoice = (word: string): string => word.toLowerCase().replace(/[- ]/g, "_");
  return choices.find((candidate) => normalizeChoice(candidate) === normalizeChoice(rawValue));
}

/** Returns `value` if it is an array, the parsed array if it is a JSON array string, or else `[value]`. */
function toArray(value: unknown): unknown[] {
  const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), v.array(v.unknown())), value);
  return parsed.success ? parsed.output : Array.isArray(value) ? value : [value];
}
