import * as v from "valibot";
import { LIMITS } from "../../base/limits.ts";
import { getByteLength, truncateToLine } from "../../text/format.ts";
import { ImportValidationError, type JsonPath } from "./source.ts";

// Imported values have the same limits as command arguments.

const LIMIT_MESSAGE_PREFIX = "is over the limit of";
const MAX_JSON_DEPTH = 12;

/** A string of any length that SQLite can store. */
export const ANY_TEXT = v.pipe(
  v.string("must be a string"),
  v.check((text) => !text.includes("\0") && text.isWellFormed(), "must be Unicode text without a NUL character"),
);

export const TEXT = v.pipe(
  ANY_TEXT,
  v.check(
    (text) => text.length * 3 <= LIMITS.textBytes || getByteLength(text) <= LIMITS.textBytes,
    `${LIMIT_MESSAGE_PREFIX} 1 MiB`,
  ),
);

export const LINE = v.pipe(
  ANY_TEXT,
  v.check(
    (text) => text.length <= LIMITS.titleCharacters || [...text.slice(0, 4000)].length <= LIMITS.titleCharacters,
    `${LIMIT_MESSAGE_PREFIX} ${LIMITS.titleCharacters} characters`,
  ),
);

export const NAME = v.pipe(LINE, v.regex(/\S/, "must not be empty"));

export const NAMES = v.pipe(
  v.array(NAME, "must be a list"),
  v.maxLength(LIMITS.listItems, `${LIMIT_MESSAGE_PREFIX} ${LIMITS.listItems} items`),
);

/** Strictly validated, since IDs are used as file and directory names. */
export const ID = patternSchema(/^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/, "must be a UUID in lower case");

export const HASH = patternSchema(/^[0-9a-f]{32,64}$/, "must be a hash in hexadecimal");

export const TIME = patternSchema(
  /^\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d\.\d{3}Z$/,
  "must be a time such as 2027-01-31T09:30:00.000Z",
);

export function integerSchema(min: number = 0, max: number = Number.MAX_SAFE_INTEGER): v.GenericSchema<number> {
  const isInRange = (value: unknown): boolean =>
    Number.isInteger(value) && Number(value) >= min && Number(value) <= max;
  return v.custom(isInRange, `must be an integer from ${min} to ${max}`);
}

/** Makes `schema` optional, with null as its default. */
export function nullableSchema<Schema extends v.GenericSchema>(schema: Schema): v.NullishSchema<Schema, null> {
  return v.nullish(schema, null);
}

export function listSchema<Schema extends v.GenericSchema>(
  schema: Schema,
): v.OptionalSchema<v.ArraySchema<Schema, string>, () => never[]> {
  return v.optional(v.array(schema, "must be a list"), () => []);
}

/** Parses `value` with `schema`, or throws ImportValidationError. `jsonPath` locates `value` in its file. */
export function validateValue<Value>(
  schema: v.GenericSchema<unknown, Value>,
  value: unknown,
  jsonPath: JsonPath = [],
): Value {
  const parsed = v.safeParse(schema, value, { abortEarly: true });
  if (parsed.success) return parsed.output;
  const [issue] = parsed.issues;
  const fullPath = [...jsonPath, ...getIssuePath(issue)];
  const name = truncateToLine(fullPath.findLast((segment) => typeof segment === "string") ?? "the file", 80);
  throw new ImportValidationError(
    `${name} ${describeIssue(issue)}`,
    fullPath,
    issue.type !== "raw_check" && issue.message.startsWith(LIMIT_MESSAGE_PREFIX)
      ? "limit_exceeded"
      : "invalid_argument",
  );
}

function getIssuePath({ path }: v.BaseIssue<unknown>): JsonPath {
  return path?.map(({ key }) => key as string | number) ?? [];
}

/** Formats `jsonPath` in JSONPath syntax, such as `$.files[0].path`. */
function formatJsonPath(jsonPath: JsonPath): string {
  return `$${jsonPath.map((key) => typeof key === "number" ? `[${key}]` : `.${key}`).join("")}`;
}

/** Returns the predicate of an error message, such as "must be string". */
function describeIssue({ message, input, expected, type }: v.BaseIssue<unknown>): string {
  if (input === undefined) return "is missing";
  if (type === "strict_object" && expected === "never") return "is not a field of this format";
  return message.startsWith("Invalid") ? `must be ${expected ?? "valid"}` : message;
}

function patternSchema(pattern: RegExp, message: string): v.GenericSchema<string> {
  return v.custom((value) => typeof value === "string" && pattern.test(value), message);
}

/** For a JSON column. The value is validated but not rebuilt, so that its key order is preserved. */
export function jsonSchema<Value>(schema: v.GenericSchema): v.GenericSchema<Value> {
  return v.pipe(
    v.custom<Value>((value) => isWithinDepth(value, MAX_JSON_DEPTH), `must be at most ${MAX_JSON_DEPTH} levels deep`),
    v.rawCheck(({ dataset, addIssue }) => {
      if (!dataset.typed) return;
      const [issue] = v.safeParse(schema, dataset.value, { abortEarly: true }).issues ?? [];
      if (!issue) return;
      const innerPath = getIssuePath(issue);
      const location = innerPath.length > 0 ? `at ${truncateToLine(formatJsonPath(innerPath), 80)} ` : "";
      addIssue({ message: location + describeIssue(issue) });
    }),
  );
}

function isWithinDepth(value: unknown, maxDepth: number): boolean {
  if (typeof value !== "object" || value === null) return true;
  return maxDepth > 0 && Object.values(value).every((child) => isWithinDepth(child, maxDepth - 1));
}
