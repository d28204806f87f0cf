import type { GenericSchema } from "valibot";
import { LIMITS } from "../base/limits.ts";
import { PRIORITY_NAMES } from "../domain/task/priority.ts";
import { isObject } from "../sync/input/json.ts";
import { ImportValidationError, type JsonPath } from "../sync/input/source.ts";
import { LINE, NAME, NAMES, TEXT, validateValue } from "../sync/input/values.ts";
import type { ExternalTask } from "./tracker.ts";

const TIME =
  /^(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d? [a-z]{3,9},? \d{4}|[a-z]{3,9} \d\d?,? \d{4})(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?)?$/i;

const DONE_STATUSES = ["done", "closed", "completed", "complete", "resolved"];
const CANCELLED_STATUSES = ["cancelled", "canceled", "wontdo", "wontfix", "rejected", "abandoned", "duplicate"];
const BLOCKED_STATUSES = ["blocked", "deferred", "onhold", "pinned", "draft"];
const OPEN_STATUSES = ["", "open", "pending", "todo"];

/** Lowercases `name` and removes separators and a final period, so that `In Progress` equals `in_progress`. */
export function normalizeName(name: string): string {
  return name.normalize("NFKC").toLowerCase().replace(/[\s_'’-]|\.$/g, "");
}

/** One record of an external tracker. Reading a field consumes it, so that the unread fields can be listed. */
export class TrackerRecord {
  readonly #fields = new Map<string, [name: string, value: unknown]>();
  /** The normalized names of all fields, including the empty ones. */
  readonly fieldNames: string[];
  readonly #extras: [name: string, value: unknown][] = [];

  constructor(record: unknown, readonly jsonPath: JsonPath = []) {
    if (!isObject(record)) throw new ImportValidationError("a record must be an object with named fields", jsonPath);
    this.fieldNames = Object.keys(record).map(normalizeName);
    for (const field of Object.entries(record)) {
      if (isEmpty(field[1])) continue;
      if (this.#fields.has(normalizeName(field[0]))) this.#extras.push(field);
      else this.#fields.set(normalizeName(field[0]), field);
    }
  }

  has(name: string): boolean {
    return this.#fields.has(normalizeName(name));
  }

  /** Discards fields that are redundant with others. */
  ignoreFields(...names: string[]): void {
    for (const name of names) this.#fields.delete(normalizeName(name));
  }

  readRequired(name: string): string {
    return this.#consumeField(name, NAME, (value) => value === undefined ? value : toText(value));
  }

  /** Reads `title`, or else returns `fallback`. An overlong title is truncated, and also becomes an extra field. */
  readTitle(fallback: string): string {
    const title = this.#consumeField("title", TEXT, toText) || fallback;
    if (!title) throw new ImportValidationError("title is missing", this.jsonPath);
    if (title.length <= LIMITS.titleCharacters) return title;
    this.addExtraField("title", title);
    return `${title.slice(0, LIMITS.titleCharacters - 1).toWellFormed()}…`;
  }

  /** Returns a field's unvalidated value without consuming it. */
  peekField(name: string): unknown {
    return this.#fields.get(normalizeName(name))?.[1];
  }

  readRecord(name: string): TrackerRecord | undefined {
    const [originalName, value] = this.#removeField(name);
    return value === undefined ? undefined : new TrackerRecord(value, [...this.jsonPath, originalName]);
  }

  readLine(name: string): string {
    return this.#consumeField(name, LINE, toText);
  }

  readText(name: string): string {
    return this.#consumeField(name, TEXT, (value) => {
      const isList = Array.isArray(value) && value.every((item) => typeof item === "string");
      return toText(isList ? value.map((item) => `- ${item}`).join("\n") : value);
    });
  }

  /** Reads a list of short strings. A single string counts as a one-item list. */
  readNames(name: string): string[] {
    return this.#consumeField(name, NAMES, (value) => [...new Set([value ?? []].flat().map(toText))].filter(Boolean));
  }

  readRecords(name: string): TrackerRecord[] {
    const [originalName, value] = this.#removeField(name, []);
    if (!Array.isArray(value)) {
      throw new ImportValidationError(`${originalName} must be a list`, [...this.jsonPath, originalName]);
    }
    return value.map((item, index) => new TrackerRecord(item, [...this.jsonPath, originalName, index]));
  }

  /** Reads a time, in UTC if it has no zone. An ambiguous date, such as 01/03/2026, becomes an extra field. */
  readTime(name: string): string | undefined {
    return this.#parseField(name, (text) => {
      const [, day, timeOfDay = "00:00", zone = "Z"] = TIME.exec(text) ?? [];
      const time = new Date(`${day?.replace(/[-.]/g, "/")} ${timeOfDay}${zone.toUpperCase()}`);
      return day && time.getTime() > 0 && time.getUTCFullYear() <= 9999 ? time.toISOString() : undefined;
    });
  }

  readPriority(): number | undefined {
    return this.#parseField("priority", (text) => {
      const name = /^\d$/.test(text) ? `p${text}` : /^\d|^-/.test(text) ? text : normalizeName(text);
      return Object.hasOwn(PRIORITY_NAMES, name) ? PRIORITY_NAMES[name] : undefined;
    });
  }

  /** Maps `status` to an outcome or hold. A status with no equivalent, such as `review`, becomes an extra field. */
  mapStatus(status: string): Pick<ExternalTask, "outcome" | "hold"> {
    const name = normalizeName(status);
    if (DONE_STATUSES.includes(name)) return { outcome: "done" };
    if (CANCELLED_STATUSES.includes(name)) return { outcome: "cancelled" };
    if (BLOCKED_STATUSES.includes(name)) return { hold: status.toLowerCase() };
    if (!OPEN_STATUSES.includes(name)) this.addExtraField("status", status.toLowerCase());
    return {};
  }

  addExtraField(name: string, value: unknown): void {
    this.#extras.push([name, value]);
  }

  /** Returns the extra and unread fields, sorted by name. `canonicalNames` gives the spelling of some of them. */
  listExtraFields(canonicalNames: string[] = []): [string, string][] {
    const canonicalFields = canonicalNames.filter((name) => this.has(name)).map((name) =>
      [name, this.#removeField(name)[1]] as const
    );
    return [...this.#extras, ...canonicalFields, ...this.#fields.values()]
      .map(([name, value]): [string, string] => [
        validateValue(LINE, name, this.jsonPath),
        validateValue(TEXT, formatValue(value), [...this.jsonPath, name]),
      ])
      .sort(([a], [b]) => a < b ? -1 : Number(a > b));
  }

  #removeField(name: string, fallback?: unknown): [string, unknown] {
    const field = this.#fields.get(normalizeName(name)) ?? [name, fallback];
    this.ignoreFields(name);
    return field;
  }

  #consumeField<Value>(
    name: string,
    schema: GenericSchema<unknown, Value>,
    convert: (value: unknown) => unknown,
  ): Value {
    const [originalName, value] = this.#removeField(name);
    return validateValue(schema, convert(value), [...this.jsonPath, originalName]);
  }

  #parseField<Value>(name: string, read: (text: string) => Value | undefined): Value | undefined {
    const [, rawValue] = this.#removeField(name);
    if (rawValue === undefined) return undefined;
    const value = read(formatValue(rawValue));
    if (value === undefined) this.addExtraField(name, rawValue);
    return value;
  }
}

function isEmpty(value: unknown): boolean {
  if (typeof value === "string") return value.trim() === "";
  return value === undefined || value === null || (typeof value === "object" && Object.keys(value).length === 0);
}

/** Converts numbers and booleans to strings. Arrays and objects are returned unchanged, and fail validation. */
function toText(value: unknown): unknown {
  if (typeof value === "object" && value !== null) return value;
  return String(value ?? "").toWellFormed().replaceAll("\0", "\uFFFD").replaceAll("\r\n", "\n").trim();
}

function formatValue(value: unknown): string {
  const items = [value].flat().map(toText);
  return items.every((item) => typeof item === "string") ? items.join(", ") : JSON.stringify(value);
}
