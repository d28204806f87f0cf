import type { Tx } from "../../store/store.ts";
import { getGitStatus, type Inputs, listTouchedDirectories, listTouchedFiles } from "../../system/scan/inputs.ts";
import { getParentPrefix } from "../../system/scan/rules.ts";
import { isCachePath } from "../../system/scan/tool_directories.ts";
import { listInputChanges } from "../run/manifests.ts";
import { isEnvFilePath, isReportPath, isSourcePath, isWriteOnlyPath } from "./path_roles.ts";

/** The paths that a command writes each time it runs. */
export interface WriteSet {
  /** The output keys of the files whose content differs after each run, such as a report with timings. */
  outputs: string[];
  /** The files that it rewrites with equal content, and the directories in which it has temporary files. */
  rewrites: string[];
}

/** What was written while a command ran once. The writer may have been any process. */
export interface ObservedWrites {
  /** The paths that were added, modified or deleted. */
  changed: ReadonlySet<string>;
  added: ReadonlySet<string>;
  /** The paths that were written and ended as they began. */
  touched: ReadonlySet<string>;
  /** The output keys of changed and touched. */
  keys: ReadonlySet<string>;
  hasHeadMoved: boolean;
}

export interface WriteContext {
  before: Inputs;
  after: Inputs;
  /** The command's write set before this run. */
  known: WriteSet;
  /** The writes during the command's immediately preceding runs, newest first. */
  earlier: ObservedWrites[];
  isDeclaredReport(path: string): boolean;
  /** The paths that are not the command's own, however often they have been written. */
  foreignPaths?: ReadonlySet<string>;
}

export interface Attribution {
  /** The files that are the command's own output, and no part of the task's change. */
  outputs: string[];
  /** The changed paths that are not known to be the command's own. */
  changedPaths: string[];
  /** The touched paths that are not known to be the command's own: each may be an edit that was undone. */
  touchedPaths: string[];
  /** The paths that count as the command's own only because their writes repeat, as another process's can too. */
  unconfirmedPaths: string[];
  writeSet: WriteSet;
}

export const EMPTY_WRITE_SET: WriteSet = { outputs: [], rewrites: [] };
/** The number of earlier consecutive runs that must have written a file too, before it counts as an output. */
const REQUIRED_REPEATS = { report: 1, other: 2 };

export function listWriteSets(tx: Tx, projectId: string): Map<string, WriteSet> {
  const sql = "SELECT json_array(command, json(paths)) FROM write_sets WHERE project_id = ?";
  return new Map(tx.db.objects<[string, WriteSet]>(sql, projectId));
}

export function saveWriteSet(tx: Tx, projectId: string, command: string, writeSet: WriteSet): void {
  tx.db.run("DELETE FROM write_sets WHERE project_id = ? AND command = ?", projectId, command);
  if (writeSet.outputs.length + writeSet.rewrites.length === 0) return;
  tx.db.insert("write_sets", { project_id: projectId, command, paths: JSON.stringify(writeSet) });
}

/** Returns the writes between `before` and `after`, except those to paths for which `isIgnored` is true. */
export function computeObservedWrites(
  before: Inputs,
  after: Inputs,
  isIgnored: (path: string) => boolean,
): ObservedWrites {
  const changes = listInputChanges(before, after);
  const changedFiles = changes.map(({ path }) => path);
  const touchedFiles = listTouchedFiles(before, after);
  // A report that is rewritten in place does not modify its directory, so it must not hide a rename there. Within one
  // second, the directory is the only trace of a file that was moved away and back.
  const irrelevantFiles = changedFiles.filter((path) => isCachePath(path) || isIgnored(path));
  const touchedDirectories = listTouchedDirectories(before, after, [...irrelevantFiles, ...touchedFiles]);
  const [changed, touched] = [changedFiles, [...touchedFiles, ...touchedDirectories]]
    .map((paths) => new Set(paths.filter((path) => !isIgnored(path))));
  return {
    changed,
    added: new Set(changes.filter(({ change }) => change === "added").map(({ path }) => path)),
    touched,
    keys: new Set([...changed, ...touched].map(getOutputKey)),
    hasHeadMoved: before.headSignature !== after.headSignature,
  };
}

/** Decides which of `writes` are the command's own. Only a write that repeats whenever the command runs is. */
export function classifyWrites(writes: ObservedWrites, context: WriteContext): Attribution {
  const { before, after, known, earlier, foreignPaths } = context;
  const [knownOutputs, knownRewrites] = [new Set(known.outputs), new Set(known.rewrites)];
  const getStatus = (path: string): ReturnType<typeof getGitStatus> =>
    getGitStatus(after, path) ?? getGitStatus(before, path);
  const canBeOutput = (path: string): boolean =>
    !path.endsWith("/") &&
    (getStatus(path) === "ignored" ? !isEnvFilePath(path) : getStatus(path) === "untracked" && !isSourcePath(path));

  const isDeclared = (path: string): boolean => path.endsWith(".xml") && context.isDeclaredReport(path);
  const isOutput = (path: string): boolean => {
    if (isDeclared(path)) return true;
    if (!canBeOutput(path) || foreignPaths?.has(path)) return false;
    const key = getOutputKey(path);
    if (isCachePath(path) || (knownOutputs.has(key) && !isSourcePath(path))) return true;
    if (isReportPath(path)) return hasRepeated(key, REQUIRED_REPEATS.report);
    // Generated code that is new may decide the result, so a known output of that kind costs one more run.
    return writes.changed.has(path) && hasRepeated(key, knownOutputs.has(key) ? 1 : REQUIRED_REPEATS.other);
  };
  const hasRepeated = (key: string, count: number): boolean =>
    earlier.length >= count && earlier.slice(0, count).every(({ keys }) => keys.has(key));

  const previous = earlier.at(0);
  const isRewrite = (path: string): boolean =>
    // `git stash` and `git checkout` write the very files that a formatter or a generator does.
    !writes.hasHeadMoved && !foreignPaths?.has(path) &&
    ((knownRewrites.has(path) && getStatus(path) !== "tracked") || (!!previous && !previous.hasHeadMoved &&
      (previous.touched.has(path) || (previous.changed.has(path) && getStatus(path) !== "tracked") ||
        hasAddedFileTo(previous, path))));

  const outputs = new Set([...writes.changed, ...writes.touched].filter(isOutput));
  const rewrites = writes.touched.difference(outputs).values().filter(isRewrite).toArray();
  const createdFiles = rewrites.filter((path) => previous?.added.has(path) && canBeOutput(path) && !isSourcePath(path));
  const untrackedOutputs = [...outputs].filter((path) => getStatus(path) !== "tracked");
  return {
    outputs: [...untrackedOutputs, ...createdFiles],
    changedPaths: [...writes.changed.difference(outputs)],
    touchedPaths: [...writes.touched.difference(outputs).difference(new Set(rewrites))],
    unconfirmedPaths: [
      ...[...outputs].filter((path) => !knownOutputs.has(getOutputKey(path)) && !isDeclared(path)),
      ...rewrites.filter((path) => !knownRewrites.has(path) && !knownOutputs.has(getOutputKey(path))),
    ].filter((path) => !isWriteOnlyPath(path)),
    writeSet: {
      outputs: [...new Set(untrackedOutputs.map(getOutputKey)).union(knownOutputs.intersection(writes.keys))],
      rewrites: [...new Set(rewrites).union(knownRewrites.intersection(writes.changed.union(writes.touched)))],
    },
  };
}

/** Whether `writes` include one to `path`, to a file of the same output key, or to a new file in the directory `path`. */
export function hasWriteTo(writes: ObservedWrites, path: string): boolean {
  return writes.keys.has(getOutputKey(path)) || hasAddedFileTo(writes, path);
}

function hasAddedFileTo({ added }: ObservedWrites, path: string): boolean {
  return path.endsWith("/") && added.values().some((file) => (getParentPrefix(file) || "./") === path);
}

/** Returns a key that is equal for the files of successive runs, whose names may contain a time, a PID or a hash. */
function getOutputKey(path: string): string {
  if (isSourcePath(path)) return path;
  const key = path.replace(/[\da-f]*\d[\da-f_:-]*/g, (digits) => digits.length > 1 ? "#" : digits);
  return isReportPath(path) ? key.replace(/(?<=\/)[^/]*#[^/]*?(?=\.\w+$|$)/, "*") : key;
}
