import { incrementCount } from "../sync/input/report.ts";
import { addImpliedBlockers, type BeadsIssue, type Gate } from "./beads_blockers.ts";
import { type JsonRecord, readJsonRecords } from "./json_records.ts";
import { truncateToLine } from "../text/format.ts";
import { createEmptyTracker, type ExternalLink, formatSection, joinParagraphs, type Tracker } from "./tracker.ts";
import { normalizeName, type TrackerRecord } from "./tracker_record.ts";

const COMPUTED_FIELDS = ["content_hash", "dependency_count", "dependent_count", "comment_count", "schema_version"];

/** Reads `.beads/issues.jsonl`, or the output of `bd export`, `bd list --json` or `bd show --json`. */
export function readBeads(records: Iterable<JsonRecord>): Tracker {
  const tracker = createEmptyTracker("beads");
  readJsonRecords(records, (entry) => readRecord(entry, tracker));
  const latestVersions = keepLatestVersions(tracker);
  addImpliedBlockers(latestVersions.tasks);
  return latestVersions;
}

function readRecord(entry: TrackerRecord, tracker: Tracker): void {
  const isHeader = (entry.has("_schema") || entry.has("schema_version")) && !entry.has("id") && !entry.has("_type");
  if (isHeader) return;
  const type = entry.readLine("_type").toLowerCase() || "issue";
  const status = entry.readLine("status");
  if (type === "memory") {
    const key = entry.readRequired("key");
    tracker.pages.push({ kind: "memory", key, title: key, body: entry.readText("value"), tags: [] });
  } else if (type !== "issue") incrementCount(tracker.skipped, `lines of type ${truncateToLine(type, 40)}`);
  else if (normalizeName(status) === "tombstone") incrementCount(tracker.skipped, "tombstones");
  else tracker.tasks.push(readIssue(entry, status));
}

function readIssue(entry: TrackerRecord, status: string): BeadsIssue {
  const name = entry.readRequired("id");
  const mappedStatus = entry.mapStatus(status);
  entry.ignoreFields(...COMPUTED_FIELDS);
  const gates: Gate[] = [];
  const links = entry.readRecords("dependencies").flatMap((record) => {
    const link = toExternalLink(
      record.readLine("depends_on_id") || record.readRequired("id"),
      record.readLine("type") || record.readLine("dependency_type") || "blocks",
    );
    if (normalizeName(link.type) === "waitsfor") gates.push(readGate(record, link));
    // Beads treats a conditional blocker as any other. The original link keeps the condition in the notes.
    return normalizeName(link.type) === "conditionalblocks" ? [link, { ...link, type: "blocks" }] : [link];
  });
  const parent = entry.readLine("parent");
  if (parent) links.unshift(toExternalLink(parent, "parent-child"));
  return {
    name,
    key: name.toLowerCase(),
    title: entry.readRequired("title"),
    description: entry.readText("description"),
    acceptance_criteria: entry.readText("acceptance_criteria"),
    notes: joinParagraphs(entry.readText("notes"), formatSection("Design", entry.readText("design"))),
    priority: entry.readPriority(),
    labels: entry.readNames("labels"),
    ...mappedStatus,
    deferredUntil: entry.readTime("defer_until"),
    gates,
    ...mappedStatus.outcome && { closingNote: entry.readText("close_reason"), closed_at: entry.readTime("closed_at") },
    author: entry.readLine("created_by"),
    created_at: entry.readTime("created_at"),
    updated_at: entry.readTime("updated_at"),
    comments: entry.readRecords("comments").map((comment) => ({
      author: comment.readLine("author"),
      text: comment.readText("text"),
      created_at: comment.readTime("created_at"),
    })),
    links,
    extras: entry.listExtraFields(["assignee", "issue_type", "owner"]),
  };
}

/** `metadata` is an object, or that object's JSON text. */
function readGate(record: TrackerRecord, spawner: ExternalLink): Gate {
  const metadata = Object.fromEntries(record.listExtraFields(["metadata"])).metadata ?? "";
  return {
    spawner,
    needsOneChild: /"gate"\s*:\s*"any-children"/.test(metadata),
    needsSpawner: /"also_blocks"\s*:\s*"?true/.test(metadata),
  };
}

function toExternalLink(name: string, type: string): ExternalLink {
  return { name, key: name.toLowerCase(), type: normalizeName(type) === "parentchild" ? "parent" : type.toLowerCase() };
}

/** A merge in git can leave several versions of one issue in the file. */
function keepLatestVersions(tracker: Tracker): Tracker {
  const issues = Map.groupBy(tracker.tasks, ({ key, created_at, title }) => `${key}\n${created_at}\n${title}`);
  const tasks = [...issues.values()].map((versions) => {
    const latest = versions.reduce((a, b) => (b.updated_at ?? "") >= (a.updated_at ?? "") ? b : a);
    if (versions.length === 1) return latest;
    incrementCount(tracker.skipped, "older versions", versions.length - 1);
    tracker.warnings.push(`${latest.name} is repeated in the file; its latest version was taken.`);
    return latest;
  });
  return { ...tracker, tasks };
}
