import { IstokError } from "../../base/errors.ts";
import { citeArgument, createHint } from "../../base/hints.ts";
import { getShortId, isIdLike } from "../../base/ids.ts";
import { isWithinDirectory, joinPath } from "../../base/paths.ts";
import type { Tx } from "../../store/store.ts";
import { statIfPresent } from "../../system/fs/files.ts";
import { tryResolveRealPath } from "../../system/git/worktrees.ts";
import { truncateToLine } from "../../text/format.ts";
import type { Source } from "./items.ts";

/** A source with a display label. */
export interface LabeledSource extends Source {
  label: string;
}

/** Base directories for relative source paths: the caller's working directory, then its checkout root. */
export interface BaseDirectories {
  directory: string;
  checkout: string;
}

const TABLES = { task: "tasks", run: "runs", record: "records" } as const;
const TYPE_PREFIX_PATTERN = /^(task|run|record|context|file)[:=]\s*(.+)$/i;
const LINE_SUFFIX = /(:\d+([-:]\d+)?|#L\d+(-L?\d+)?)$/;
const SOURCE_FORMAT_HINT = createHint`Give ${
  citeArgument("source")
} as task:12, run:ID, record:ID, a URL, or the path of a file in the repository.`;

/** Resolves each of texts: `task:12`, `run:ID`, `record:ID`, `file:PATH` or a URL. The type prefix is optional. */
export function resolveSources(tx: Tx, projectId: string, baseDirectories: BaseDirectories, texts: string[]): Source[] {
  const sources = texts.map((text): Source => {
    if (/^https?:\/\//i.test(text)) return { type: "url", ref: text };
    const [, prefix, name = text] = TYPE_PREFIX_PATTERN.exec(text) ?? [];
    const type = prefix?.toLowerCase().replace("context", "record");
    const source = (type === "file" ? undefined : findStoredSource(tx, projectId, name, type)) ??
      (type === "file" || !type ? resolveFileSource(baseDirectories, name) : undefined);
    if (source) return source;
    const message = `The source "${truncateToLine(text, 200)}" names no ${
      type ?? "task, run, record or file"
    } of this project.`;
    throw new IstokError("not_found", message, SOURCE_FORMAT_HINT, { field: "source" });
  });
  return [...new Map(sources.map((source) => [`${source.type} ${source.ref}`, source])).values()];
}

export function labelSources(tx: Tx, sources: Source[]): LabeledSource[] {
  return sources.map((source) => {
    const { type, ref } = source;
    if (type === "file" || type === "url") return { ...source, label: ref };
    const number = type === "task" && tx.db.value<number>("SELECT number FROM tasks WHERE id = ?", ref);
    return { ...source, label: `${type}:${number || getShortId(ref)}` };
  });
}

function findStoredSource(
  tx: Tx,
  project: string,
  name: string,
  requestedType: string | undefined,
): Source | undefined {
  const number = /^#?(\d{1,15})$/.exec(name)?.[1];
  for (const type of Object.keys(TABLES) as (keyof typeof TABLES)[]) {
    if (requestedType && type !== requestedType) continue;
    const select = `SELECT id FROM ${TABLES[type]} WHERE project_id = ?`;
    const ref = type === "task" && number
      ? tx.db.value<string>(`${select} AND number = ?`, project, Number(number))
      : isIdLike(name) && tx.db.value<string>(`${select} AND id LIKE ?`, project, `%${name}`);
    if (ref) return { type, ref };
  }
}

function resolveFileSource({ directory, checkout }: BaseDirectories, name: string): Source | undefined {
  for (const path of [name, name.replace(LINE_SUFFIX, "")]) {
    for (const base of [directory, checkout]) {
      const realPath = tryResolveRealPath(joinPath(base, path));
      if (!realPath || !isWithinDirectory(checkout, realPath) || !statIfPresent(realPath)?.isFile) continue;
      return { type: "file", ref: realPath.slice(checkout.length + 1) };
    }
  }
}
