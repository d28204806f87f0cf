import { isObject, withErrorLocation } from "../sync/input/json.ts";
import { incrementCount } from "../sync/input/report.ts";
import type { JsonPath, Source } from "../sync/input/source.ts";
import { MAX_ERRORS_PER_FILE, readEach } from "./error_collection.ts";
import { createEmptyTracker, type ExternalTask, formatSection, joinParagraphs, type Tracker } from "./tracker.ts";
import { normalizeName, TrackerRecord } from "./tracker_record.ts";

const DEFAULT_TAG = "master";

const SIBLING_ID_LIMIT = 100;

/** Whether `document` is the content of a `tasks.json`, with or without tags. */
export function isTaskMaster(document: unknown): document is Record<string, unknown> {
  return isObject(document) && (hasTasks(document) || Object.values(document).some(hasTasks));
}

export function readTaskMaster(source: Source, document: Record<string, unknown>): Tracker {
  const tracker = createEmptyTracker("taskmaster");
  const listEntries = (name: string, content: unknown, jsonPath: JsonPath): [TrackerRecord, Tag][] => {
    const entries = new TrackerRecord(content, jsonPath).readRecords("tasks");
    const tag = { name: name.toLowerCase(), taskIds: new Set(entries.map((entry) => String(entry.peekField("id")))) };
    return entries.map((entry) => [entry, tag]);
  };
  const entries = withErrorLocation(source, () => {
    if (hasTasks(document) && !Object.values(document).some(hasTasks)) return listEntries(DEFAULT_TAG, document, []);
    return Object.entries(document).flatMap(([name, content]) => {
      if (hasTasks(content)) return listEntries(name, content, [name]);
      if (normalizeName(name) === "tasks") return listEntries(DEFAULT_TAG, { [name]: content }, []);
      incrementCount(tracker.skipped, "entries without tasks");
      return [];
    });
  });
  readEach(
    entries,
    ([entry, tag]) => withErrorLocation(source, () => readTask(entry, tag, tracker.tasks)),
    MAX_ERRORS_PER_FILE,
  );
  return tracker;
}

function hasTasks(value: unknown): boolean {
  return isObject(value) && Object.keys(value).some((key) => normalizeName(key) === "tasks");
}

interface Tag {
  name: string;
  taskIds: Set<string>;
}

interface Parent {
  id: string;
  priority?: number;
  subtaskIds: Set<string>;
}

function readTask(
  entry: TrackerRecord,
  tag: Tag,
  tasks: ExternalTask[],
  id = entry.readRequired("id"),
  parent?: Parent,
): void {
  const formatTaskName = (id: string): string => `${tag.name}/${id}`;
  const toExternalLink = (type: string, id: string) => ({
    type,
    name: formatTaskName(id),
    key: formatTaskName(id).toLowerCase(),
  });
  const fullId = toFullId(id, parent?.id);
  const description = entry.readText("description");
  const subtasks = entry.readRecords("subtasks").map((subtask) => [subtask, subtask.readRequired("id")] as const);
  const priority = entry.readPriority() ?? parent?.priority;
  if (parent) entry.ignoreFields("parentId", "parentTaskId", "parentTask", "isSubtask");
  tasks.push({
    name: formatTaskName(fullId),
    key: formatTaskName(fullId).toLowerCase(),
    title: entry.readTitle(description.split("\n")[0]),
    description: joinParagraphs(description, formatSection("Details", entry.readText("details"))),
    acceptance_criteria: joinParagraphs(entry.readText("acceptanceCriteria"), entry.readText("testStrategy")),
    notes: "",
    priority,
    labels: [...new Set([...tag.name === DEFAULT_TAG ? [] : [tag.name], ...entry.readNames("tags")])],
    ...entry.mapStatus(entry.readLine("status")),
    created_at: entry.readTime("createdAt"),
    updated_at: entry.readTime("updatedAt"),
    comments: [],
    links: [
      ...parent ? [toExternalLink("parent", parent.id)] : [],
      ...entry.readNames("dependencies").map((blockerId) =>
        toExternalLink("blocks", parent ? resolveSubtaskBlocker(blockerId, fullId, parent, tag) : blockerId)
      ),
    ],
    extras: entry.listExtraFields(),
  });
  const subtaskParent = { id: fullId, priority, subtaskIds: new Set(subtasks.map(([, id]) => toFullId(id, fullId))) };
  for (const [subtask, id] of subtasks) readTask(subtask, tag, tasks, id, subtaskParent);
}

/**
 * Resolves a dependency of subtask `ownId`. A plain number names a sibling if there is one, and else a top-level task:
 * Task Master's own commands write both, although it reads every number below SIBLING_ID_LIMIT as a sibling's.
 */
function resolveSubtaskBlocker(id: string, ownId: string, parent: Parent, { taskIds }: Tag): string {
  if (id.includes(".")) return id;
  const siblingId = `${parent.id}.${id}`;
  if (siblingId !== ownId && parent.subtaskIds.has(siblingId)) return siblingId;
  return (taskIds.has(id) && id !== parent.id) || !(Number(id) < SIBLING_ID_LIMIT) ? id : siblingId;
}

function toFullId(id: string, parentId: string | undefined): string {
  return parentId && !id.includes(".") ? `${parentId}.${id}` : id;
}
