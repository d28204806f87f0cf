import { YAMLException } from "js-yaml";
import { isObject } from "../sync/input/json.ts";
import { computeLineNumber, ImportValidationError, type Source } from "../sync/input/source.ts";
import { TEXT, validateValue } from "../sync/input/values.ts";
import { parseLooseYaml } from "./loose_yaml.ts";
import { normalizeName, TrackerRecord } from "./tracker_record.ts";

const OPENING_DELIMITER = /^\s*---[ \t]*(?:ya?ml[ \t]*)?\n/i;
const CLOSING_DELIMITER = /^(?:-{3,}|\.{3})[ \t]*$/m;

// Backlog.md converts any value of these fields to text. An unquoted `bug: ui` in a list is a mapping in YAML.
const TEXT_FIELDS = ["id", "title", "status", "parenttaskid"];
const TEXT_LIST_FIELDS = ["labels", "tags", "reporter", "assignee", "statuses"];

/** Passes a Markdown file's front matter and body to `read`. Returns undefined if the file has no front matter. */
export function readFrontMatter<Result>(
  source: Source,
  read: (entry: TrackerRecord, body: string) => Result,
): Result | undefined {
  const text = source.text.replace(/\r\n?/g, "\n");
  const start = OPENING_DELIMITER.exec(text)?.[0].length;
  if (start === undefined) return undefined;
  const firstLine = computeLineNumber(text, start);
  const closing = CLOSING_DELIMITER.exec(text.slice(start));
  // Without a closing delimiter, the front matter ends at the first section heading or with the file.
  const end = start + (closing?.index ?? /^## |$(?![^])/m.exec(text.slice(start))!.index);
  const body = text.slice(end + (closing?.[0].length ?? 0)).trim();
  return readYaml(
    { path: source.path, text: text.slice(start, end) },
    firstLine,
    (entry) => read(entry, validateValue(TEXT, body, ["body"])),
  );
}

export function readYaml<Result>(
  { path, text }: Source,
  firstLine: number,
  read: (entry: TrackerRecord) => Result,
): Result {
  try {
    return read(new TrackerRecord(convertTextFields(parseLooseYaml(text))));
  } catch (error) {
    if (error instanceof YAMLException) {
      throw new ImportValidationError(`it is not valid YAML (${error.reason})`).toLocatedError(
        path,
        firstLine + (error.mark?.line ?? 0),
      );
    }
    if (!(error instanceof ImportValidationError)) throw error;
    const line = text.split("\n").findIndex((line) => line.startsWith(`${error.jsonPath[0]}:`));
    throw error.toLocatedError(path, firstLine + Math.max(0, line));
  }
}

function convertTextFields(document: unknown): unknown {
  if (!isObject(document)) return document;
  return Object.fromEntries(
    Object.entries(document).map(([name, value]) => {
      if (TEXT_FIELDS.includes(normalizeName(name))) return [name, formatAsText(value)];
      const isTextList = TEXT_LIST_FIELDS.includes(normalizeName(name));
      return [name, isTextList ? [value].flat().map(formatAsText).filter(Boolean) : value];
    }),
  );
}

function formatAsText(value: unknown): string {
  if (Array.isArray(value)) return value.map(formatAsText).join(", ");
  if (!isObject(value)) return String(value ?? "");
  return Object.entries(value).map(([key, inner]) => `${key}: ${formatAsText(inner)}`.trim()).join(", ");
}
