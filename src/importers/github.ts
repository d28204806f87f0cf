/** Reads the output of `gh issue list --json FIELDS` or `gh issue view --json FIELDS`, for any choice of FIELDS. */
import { isObject } from "../sync/input/json.ts";
import { incrementCount } from "../sync/input/report.ts";
import { ImportValidationError } from "../sync/input/source.ts";
import { type JsonRecord, readJsonRecords } from "./json_records.ts";
import { createEmptyTracker, type ExternalComment, type ExternalTask, type Tracker } from "./tracker.ts";
import { normalizeName, type TrackerRecord } from "./tracker_record.ts";

const ISSUE_URL = /^https?:\/\/[^/]+\/([^/]+\/[^/]+)\/issues\/(\d+)/i;
const NODE_ID = /^(?:I_|MDU6SXNzdWU)/;
const BEADS_FIELDS = ["status", "type", "schema", "schemaversion", "description", "priority"];
const DEFAULT_LIST_LIMIT = 30;
const MAX_LISTED_COMMENTS = 100;

/** The fields that name other issues. An inverse link belongs to the other issue. */
const LINK_FIELDS = [
  { field: "parent", type: "parent", isInverse: false },
  { field: "blockedBy", type: "blocks", isInverse: false },
  { field: "subIssues", type: "parent", isInverse: true },
  { field: "blocking", type: "blocks", isInverse: true },
];

interface IssueLink {
  type: string;
  isInverse: boolean;
  issue: ExternalTask;
  other: ExternalTask;
}

export function isGitHubIssue(value: unknown): boolean {
  if (!isObject(value)) return false;
  const fields = new Map(Object.entries(value).map(([name, field]) => [normalizeName(name), field]));
  if (BEADS_FIELDS.some((name) => fields.has(name))) return false;
  return fields.has("number") || !fields.has("id") || NODE_ID.test(String(fields.get("id")));
}

/** Splits an issue's key, `owner/name#12` or `#12`. An issue that was exported without its number has no parts. */
export function parseIssueKey(key: string): { repository?: string; number?: number } {
  const [, repository, number] = /^([^\s#]+\/[^\s#]+)?#(\d+)$/.exec(key) ?? [];
  return { repository, number: number ? Number(number) : undefined };
}

export function readGitHubIssues(records: Iterable<JsonRecord>): Tracker {
  const tracker = createEmptyTracker("github");
  const issues = new Map<string, ExternalTask>();
  const links: IssueLink[] = [];
  readJsonRecords(records, (entry) => {
    const issue = readIssue(entry, links, tracker);
    // Overlapping exports repeat an issue. Equal titles do not show that, so such issues are all kept.
    const isIdentified = ["number", "url", "id"].some((name) => entry.fieldNames.includes(name));
    issues.set(isIdentified ? issue.key : String(issues.size), issue);
  });
  // gh lists the newest issue first.
  const getNumber = ({ key }: ExternalTask): number => parseIssueKey(key).number ?? 0;
  tracker.tasks = [...issues.values()].reverse().sort((a, b) => getNumber(a) - getNumber(b));
  addLinks(tracker, links);
  if (issues.size === DEFAULT_LIST_LIMIT) {
    tracker.warnings.push(`gh lists only ${DEFAULT_LIST_LIMIT} issues by default. If there are more, give it --limit.`);
  }
  return tracker;
}

function readIssue(entry: TrackerRecord, links: IssueLink[], tracker: Tracker): ExternalTask {
  const url = entry.readLine("url");
  const issue = readSummary(entry, url);
  for (const { field, ...link } of LINK_FIELDS) {
    const nodes = readNodes(
      entry,
      field,
      (count) => tracker.warnings.push(`${issue.name} has ${count} more in ${field} than the file lists.`),
    );
    for (const node of nodes) links.push({ ...link, issue, other: readSummary(node, node.readLine("url")) });
  }
  const assignees = readNames(entry, "assignees", "login");
  const author = readNames(entry, "author", "login")[0];
  for (
    const [field, values] of Object.entries({
      url: [url],
      assignees: assignees.length > 1 ? assignees : [],
      milestone: readNames(entry, "milestone", "title"),
      issueType: readNames(entry, "issueType", "name"),
      projectItems: readNames(entry, "projectItems", "title"),
      closedByPullRequestsReferences: readNames(entry, "closedByPullRequestsReferences", "url"),
    })
  ) if (values[0]) entry.addExtraField(field, values);
  entry.ignoreFields("reactionGroups", "subIssuesSummary", "isPinned");
  return Object.assign(issue, {
    description: entry.readText("body"),
    labels: readNames(entry, "labels", "name"),
    assignee: assignees[0],
    author,
    created_at: entry.readTime("createdAt"),
    updated_at: entry.readTime("updatedAt"),
    comments: readComments(entry, issue.name, tracker),
    extras: entry.listExtraFields(),
  });
}

/** Reads the identity, title and state, which an issue in a link has too. */
function readSummary(entry: TrackerRecord, url: string): ExternalTask {
  const [, repository = "", urlNumber] = ISSUE_URL.exec(url) ?? [];
  const number = entry.readLine("number") || urlNumber;
  if (number && !/^\d+$/.test(number)) {
    throw new ImportValidationError("number must be an integer", [...entry.jsonPath, "number"]);
  }
  const [nodeId, title] = [entry.readLine("id"), entry.readLine("title")];
  const name = number ? `${repository}#${number}` : nodeId || title;
  if (!name) throw new ImportValidationError("an issue needs one of number, url, id and title", entry.jsonPath);
  return {
    ...{ name, key: number ? name.toLowerCase() : name, title: title || `Issue ${name}`, ...readState(entry) },
    ...{ description: "", acceptance_criteria: "", notes: "", labels: [], comments: [], links: [], extras: [] },
    exportedFields: entry.fieldNames,
  };
}

function readState(entry: TrackerRecord): Pick<ExternalTask, "outcome" | "closed_at" | "closingNote"> {
  const [state, closed, reason] = ["state", "closed", "stateReason"].map((name) => normalizeName(entry.readLine(name)));
  // An older gh prints Go's zero time for an open issue.
  if (String(entry.peekField("closedAt")).startsWith("0001-")) entry.ignoreFields("closedAt");
  const closed_at = entry.readTime("closedAt");
  const isCancelled = reason === "notplanned" || reason === "duplicate";
  const isClosed = state
    ? state !== "open"
    : closed
    ? closed === "true"
    : reason !== "reopened" && (!!reason || !!closed_at);
  if (!isClosed) return {};
  if (!isCancelled) return { outcome: "done", closed_at };
  return { outcome: "cancelled", closed_at, closingNote: reason === "duplicate" ? "Duplicate" : "Not planned" };
}

function readComments(entry: TrackerRecord, issueName: string, tracker: Tracker): ExternalComment[] {
  const comments = readNodes(entry, "comments");
  if (comments.length === MAX_LISTED_COMMENTS) {
    tracker.warnings.push(`${issueName} may have more comments; \`gh issue view --json\` prints them all.`);
  }
  const visibleComments = comments.filter((comment) => comment.readLine("isMinimized").toLowerCase() !== "true");
  incrementCount(tracker.skipped, "hidden comments", comments.length - visibleComments.length);
  return visibleComments.map((comment) => ({
    author: readNames(comment, "author", "login")[0] ?? "",
    text: comment.readText("body"),
    created_at: comment.readTime("createdAt"),
  }));
}

/** Reads a field that is a list, one object, or a connection: `{ nodes, totalCount }`. */
function readNodes(entry: TrackerRecord, field: string, reportUnlisted?: (count: number) => void): TrackerRecord[] {
  if (Array.isArray(entry.peekField(field))) return entry.readRecords(field);
  const record = entry.readRecord(field);
  if (!record?.fieldNames.includes("nodes")) return record ? [record] : [];
  const nodes = record.readRecords("nodes");
  const unlistedCount = Number(record.readLine("totalCount")) - nodes.length;
  if (unlistedCount > 0) reportUnlisted?.(unlistedCount);
  return nodes;
}

/** Reads `property` of each object in `field`. Also accepts plain strings, to which `--jq` often reduces them. */
function readNames(entry: TrackerRecord, field: string, property: string): string[] {
  if (![entry.peekField(field)].flat().some(isObject)) return entry.readNames(field);
  return readNodes(entry, field).map((node) => node.readLine(property)).filter(Boolean);
}

function addLinks(tracker: Tracker, links: IssueLink[]): void {
  const issues = new Map(tracker.tasks.map((issue) => [issue.key, issue]));
  const references = new Map<string, ExternalTask>();
  for (const { type, isInverse, issue, other } of links) {
    // A link always has a URL, whereas the issues may lack theirs. The title then tells whether it is the same issue.
    const candidate = issues.get(`#${parseIssueKey(other.key).number}`);
    const isSameIssue = candidate && (candidate.title === other.title || !candidate.exportedFields?.includes("title"));
    const listed = issues.get(other.key) ?? (isSameIssue ? candidate : undefined);
    const resolved = listed ?? references.getOrInsert(other.key, other);
    const [owner, { key, name, outcome }] = isInverse ? [resolved, issue] : [issue, resolved];
    owner.links.push({ type, key, name, targetState: outcome ? "closed" : "open" });
  }
  tracker.references = [...references.values()];
}
