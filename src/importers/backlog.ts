import { isUtf8 } from "node:buffer";
import { IstokError } from "../base/errors.ts";
import { describeFailure, readEach } from "./error_collection.ts";
import { basename } from "../base/paths.ts";
import { incrementCount } from "../sync/input/report.ts";
import { assertWithinImportLimit, readBytes, readSource, type Source } from "../sync/input/source.ts";
import { listDirectory, lstatIfPresent, statIfPresent } from "../system/fs/files.ts";
import { readBody } from "./backlog_body.ts";
import { readFrontMatter, readYaml } from "./front_matter.ts";
import {
  createEmptyTracker,
  type ExternalLink,
  type ExternalPage,
  type ExternalTask,
  joinParagraphs,
  type Tracker,
} from "./tracker.ts";
import { normalizeName, type TrackerRecord } from "./tracker_record.ts";

/** Backlog.md reuses archived tasks' IDs, so the archive is read last and links resolve to the unarchived task. */
const TASK_DIRECTORIES = ["tasks", "completed", "drafts", "archive/tasks", "archive/drafts"];
const PAGE_DIRECTORIES = { decisions: "decision", docs: "document", milestones: "document" } as const;

const compareNumerically = new Intl.Collator("en", { numeric: true }).compare;

/** Resolves `relativePath` in `directory` case-insensitively. Returns undefined if it does not exist. */
export function findPathIgnoringCase(directory: string, relativePath: string): string | undefined {
  return relativePath.split("/").reduce<string | undefined>((path, segment) => {
    const name = path && listDirectory(path).find((name) => name.toLowerCase() === segment.toLowerCase());
    return name && `${path}/${name}`;
  }, directory);
}

export function isBacklog(directory: string): boolean {
  return TASK_DIRECTORIES.some((name) => listMarkdownFiles(findPathIgnoringCase(directory, name)).length > 0) ||
    (!!findPathIgnoringCase(directory, "config.yml") && !!findPathIgnoringCase(directory, "tasks"));
}

/** Reads a `backlog` directory. `config` is the path of its settings file, by default `config.yml` in `directory`. */
export function readBacklog(
  directory: string,
  config: string | undefined = findPathIgnoringCase(directory, "config.yml"),
): Tracker {
  const tracker = createEmptyTracker("backlog");
  const lastStatus = config && readYaml(readSource(config), 1, (entry) => entry.readNames("statuses").at(-1));
  const subdirectories = [...TASK_DIRECTORIES, ...Object.keys(PAGE_DIRECTORIES)];
  const files = subdirectories.flatMap((subdirectory) =>
    listMarkdownFiles(findPathIgnoringCase(directory, subdirectory)).map((path) => ({ subdirectory, path }))
  );
  assertWithinImportLimit(directory, files.reduce((bytes, { path }) => bytes + statIfPresent(path)!.size, 0));
  readEach(files, ({ subdirectory, path }) => {
    const kind = PAGE_DIRECTORIES[subdirectory as keyof typeof PAGE_DIRECTORIES];
    const skipFile = (countName: string, warning: string): void => {
      incrementCount(tracker.skipped, countName);
      tracker.warnings.push(warning);
    };
    try {
      const isRead = readFrontMatter(
        readMarkdownFile(path, tracker.warnings),
        (entry, body) =>
          kind
            ? tracker.pages.push(readPage(entry, body, kind, basename(path)))
            : tracker.tasks.push(readTask(entry, body, subdirectory, basename(path), lastStatus)),
      );
      if (isRead || /^readme\.md$/i.test(basename(path))) return;
      skipFile("files without front matter", `${path} has no front matter, and was skipped.`);
    } catch (error) {
      // Backlog.md has no size limits, and no task depends on a page, so neither fails the import.
      if (!(error instanceof IstokError) || (!kind && error.code !== "limit_exceeded")) throw error;
      skipFile("unreadable files", `Skipped ${describeFailure(error)}`);
    }
  });
  return tracker;
}

/** Like Backlog.md, accepts a file that is not UTF-8. */
function readMarkdownFile(path: string, warnings: string[]): Source {
  const bytes = readBytes(path);
  if (!isUtf8(bytes) || bytes.includes(0)) {
    warnings.push(`${path} is not UTF-8 text; \uFFFD replaces its invalid bytes.`);
  }
  return { path, text: new TextDecoder().decode(bytes).replaceAll("\0", "\uFFFD") };
}

function listMarkdownFiles(directory: string | undefined): string[] {
  return (directory ? listDirectory(directory) : []).sort(compareNumerically).map((name) => `${directory}/${name}`)
    .flatMap((path) => {
      if (basename(path).startsWith(".")) return [];
      if (lstatIfPresent(path)?.isDirectory) return listMarkdownFiles(path);
      return /\.md$/i.test(path) && statIfPresent(path)?.isFile ? [path] : [];
    });
}

function readTask(
  entry: TrackerRecord,
  body: string,
  subdirectory: string,
  fileName: string,
  lastStatus: string | undefined,
): ExternalTask {
  const [fileId, ...fileTitleParts] = fileName.replace(/\.md$/i, "").split(" - ");
  const id = entry.readLine("id") || fileId;
  const status = entry.readLine("status");
  const mappedStatus = entry.mapStatus(status);
  const isFinished = subdirectory === "completed" ||
    (!!lastStatus && !mappedStatus.hold && normalizeName(status) === normalizeName(lastStatus));
  const outcome = mappedStatus.outcome ??
    (isFinished ? "done" : subdirectory.startsWith("archive") ? "cancelled" : undefined);
  const created_at = entry.readTime("created_date");
  const parent = entry.readLine("parent_task_id");
  const isDraft = subdirectory.endsWith("drafts");
  return {
    name: id.toUpperCase(),
    key: toTaskKey(id, isDraft),
    discriminator: created_at,
    title: entry.readTitle(fileTitleParts.join(" - ") || id),
    ...readBody(body),
    priority: entry.readPriority(),
    labels: entry.readNames("labels"),
    outcome,
    hold: isDraft ? "draft" : mappedStatus.hold,
    author: entry.readNames("reporter").join(", "),
    created_at,
    updated_at: entry.readTime("updated_date"),
    links: [
      ...parent ? [toExternalLink(parent, "parent")] : [],
      ...entry.readNames("dependencies").flatMap((ids) => ids.split(/\s*,\s*/)).filter(Boolean).map((blockerId) =>
        toExternalLink(blockerId, "blocks")
      ),
    ],
    extras: entry.listExtraFields(["assignee", "milestone", "ordinal", "references", "type"]),
  };
}

function toExternalLink(id: string, type: string): ExternalLink {
  return { type, name: id.toUpperCase(), key: toTaskKey(id) };
}

/** `task-7`, `BACK-007` and `7` have one key, since a project can change its prefix. Drafts are numbered separately. */
function toTaskKey(id: string, isDraft: boolean = /^draft-/i.test(id)): string {
  const number = /^(?:[a-z]+-)?(\d+(?:\.\d+)*)$/i.exec(id)?.[1].replace(/\b0+\B/g, "");
  return (isDraft ? "draft " : "") + (number ?? id.toLowerCase());
}

function readPage(entry: TrackerRecord, body: string, kind: ExternalPage["kind"], fileName: string): ExternalPage {
  const key = (entry.readLine("id") || fileName).toLowerCase();
  const title = entry.readTitle(fileName.replace(/\.md$/i, ""));
  const tags = entry.readNames("tags");
  const metadata = entry.listExtraFields(["date", "status", "type"]).map(([name, value]) => `- ${name}: ${value}`).join(
    "\n",
  );
  return { kind, key, title, tags, body: joinParagraphs(body, metadata) };
}
