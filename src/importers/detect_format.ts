import { IstokError } from "../base/errors.ts";
import { citeCommand, createHint } from "../base/hints.ts";
import { BUNDLE, EVIDENCE_FILE, type Header } from "../sync/input/formats.ts";
import { isObject, parseJson } from "../sync/input/json.ts";
import { readSource, type Source } from "../sync/input/source.ts";
import { statIfPresent } from "../system/fs/files.ts";
import { readBeads } from "./beads.ts";
import { isGitHubIssue, readGitHubIssues } from "./github.ts";
import { iterateLineRecords, type JsonRecord, listArrayRecords, unwrapEnvelope } from "./json_records.ts";
import { isTaskMaster, readTaskMaster } from "./task_master.ts";
import type { Tracker } from "./tracker.ts";

/** The content at an import path. Bundles and evidence files are parsed but not yet validated. */
export type ImportContent =
  | { kind: "tracker"; tracker: Tracker }
  | { kind: "bundle" | "evidence"; source: Source; document: unknown };

const ISTOK_FORMAT_PATTERN = /"format"\s*:\s*"istok-|^\{\s*"schema_version"\s*:\s*"/;

/** Detects the format by content, since an exported file can have any name. */
export async function detectFormat(path: string): Promise<ImportContent> {
  if (!statIfPresent(path)?.isDirectory) return detectFileFormat(readSource(path));
  const { findTracker } = await import("./find.ts");
  const location = findTracker(path);
  if (!statIfPresent(location.path)?.isDirectory) return detectFileFormat(readSource(location.path));
  const { readBacklog } = await import("./backlog.ts");
  return { kind: "tracker", tracker: readBacklog(location.path, location.config) };
}

function detectFileFormat(source: Source): ImportContent {
  if (isJsonLines(source)) return readIssueRecords(iterateLineRecords(source).next().value, iterateLineRecords(source));
  const document = /^\s*[{[]/.test(source.text) || /\.json$/i.test(source.path) ? parseJson(source) : undefined;
  // The output of `export --json` contains the bundle in `result.bundle`.
  const bundle = isObject(document) && isObject(document.result) ? document.result.bundle : document;
  if (hasHeader(source, bundle, BUNDLE)) return { kind: "bundle", source, document: bundle };
  if (hasHeader(source, document, EVIDENCE_FILE)) return { kind: "evidence", source, document };
  if (isTaskMaster(document)) return { kind: "tracker", tracker: readTaskMaster(source, document) };
  const records = listDocumentRecords(source, document);
  if (records) return readIssueRecords(records[0], records);
  throw new IstokError(
    "invalid_argument",
    `Cannot import ${source.path}:1: it is not a bundle, an evidence file, or data of Beads, GitHub or Task Master.`,
    createHint`For Backlog.md, name its directory. ${citeCommand("import", { help: true })} lists the formats.`,
    { file: source.path, line: 1 },
  );
}

/** Returns the issues of an array, of an envelope, or of a document that is one issue. */
function listDocumentRecords(source: Source, document: unknown): JsonRecord[] | undefined {
  if (Array.isArray(document)) return listArrayRecords(source, document, []);
  const wrappedValues = unwrapEnvelope(document);
  if (wrappedValues) return listArrayRecords(source, wrappedValues, ["data"]);
  const isIssue = isObject(document) && ("title" in document || "number" in document);
  return isIssue ? listArrayRecords(source, [document], []) : undefined;
}

function readIssueRecords(firstRecord: JsonRecord | undefined, records: Iterable<JsonRecord>): ImportContent {
  return { kind: "tracker", tracker: (isGitHubIssue(firstRecord?.value) ? readGitHubIssues : readBeads)(records) };
}

/** Whether each line is an issue. An Istok or Task Master file may have the same extension, or be a single line. */
function isJsonLines({ path, text }: Source): boolean {
  const [prefix] = /\S.{0,4096}/s.exec(text) ?? [""];
  if (ISTOK_FORMAT_PATTERN.test(prefix) || /^(?:\[|\{\s*\n)/.test(prefix)) return false;
  if (/\.(jsonl|ndjson)$/i.test(path)) return true;
  if (/^\s*\{.*\}[ \t]*\r?\n\s*\{/.test(text)) return true;
  return /^\{.*"(id|_type|_schema|title|number)"\s*:/i.test(prefix) && !/"tasks"\s*:\s*\[/i.test(prefix);
}

function hasHeader({ path }: Source, document: unknown, { format, version }: Header): boolean {
  if (!isObject(document) || document.format !== format) return false;
  if (!(Number(document.version) > version)) return true;
  throw new IstokError(
    "invalid_argument",
    `Cannot import ${path}: it has format version ${document.version}, and this Istok reads up to ${version}.`,
    "Upgrade Istok, check with `istok version`, and import it again.",
  );
}
