/** The records of a JSON array or of JSON Lines, each able to locate its own errors. */
import { isObject, withErrorLocation } from "../sync/input/json.ts";
import { computeLineNumber, ImportValidationError, type JsonPath, type Source } from "../sync/input/source.ts";
import { MAX_ERRORS_PER_FILE, readEach } from "./error_collection.ts";
import { TrackerRecord } from "./tracker_record.ts";

export interface JsonRecord {
  /** Undefined for a line that is not valid JSON. */
  value: unknown;
  /** Passes the record to `read`, and adds the file and line to a validation error. */
  read(read: (entry: TrackerRecord) => void): void;
}

export function readJsonRecords(records: Iterable<JsonRecord>, read: (entry: TrackerRecord) => void): void {
  readEach(records, (record) => record.read(read), MAX_ERRORS_PER_FILE);
}

/** Returns the items of the array `values`, which is at `jsonPath` in `source`. */
export function listArrayRecords(source: Source, values: unknown[], jsonPath: JsonPath): JsonRecord[] {
  return values.map((value, index) => ({
    value,
    read: (read) => withErrorLocation(source, () => read(new TrackerRecord(value, [...jsonPath, index]))),
  }));
}

export function* iterateLineRecords({ path, text }: Source): Generator<JsonRecord, undefined> {
  for (const { 0: line, index } of text.matchAll(/\S[^\r\n]*/g)) {
    const document = tryParseJson(line);
    for (const value of unwrapEnvelope(document) ?? [document]) {
      yield {
        value,
        read(read): void {
          try {
            if (value === undefined) throw new ImportValidationError("it is not valid JSON");
            read(new TrackerRecord(value));
          } catch (error) {
            throw error instanceof ImportValidationError
              ? error.toLocatedError(path, computeLineNumber(text, index))
              : error;
          }
        },
      };
    }
  }
}

/** Returns the records in the `{"schema_version": 1, "data": …}` that Beads can wrap its JSON output in. */
export function unwrapEnvelope(document: unknown): unknown[] | undefined {
  const isEnvelope = isObject(document) && "schema_version" in document && "data" in document;
  return isEnvelope ? [document.data ?? []].flat() : undefined;
}

function tryParseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
