import type { Project } from "../../domain/project/projects.ts";
import { isStorageError } from "../../store/errors.ts";
import { exportBundle } from "../../sync/bundle/export.ts";
import type { UnsavedChanges } from "../../sync/bundle/listed_changes.ts";
import { BUNDLE } from "../../sync/input/formats.ts";
import { captureChanges } from "../../sync/log/capture.ts";
import { ProjectLog, toLogEntry } from "../../sync/log/project_log.ts";
import { isTracked } from "../../sync/log/tracking.ts";
import { statIfPresent } from "../../system/fs/files.ts";
import { prepareOutput, writeFileAtomic } from "../../system/fs/output_file.ts";
import { registerCheckoutSecrets } from "../../system/secrets/sources.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import { assertNoExistingFile } from "./existing_file.ts";

const SAVE_BATCH_CHANGES = 1000;

type Bundle = ReturnType<typeof exportBundle>;

export interface ExportRequest {
  projects: Project[];
  /** The absolute path to write. If omitted, the bundle goes to `print`, or into the result if `returnsBundle`. */
  file?: string;
  /** Whether to include logs and the content of artifacts. */
  includesFiles: boolean;
  /** Replaces `file` even if it is not a bundle. */
  force?: boolean;
  returnsBundle?: boolean;
  print?(text: string): void;
}

export interface ExportResult extends Omit<Bundle, "chunks" | "unsaved"> {
  path: string | null;
  replaced: boolean;
  bundle?: unknown;
}

export async function exportProjects(context: ServiceContext, request: ExportRequest): Promise<ExportResult> {
  const { projects, file, includesFiles, force, returnsBundle, print } = request;
  const path = file ? prepareOutput(file, context.paths.internalPaths) : null;
  const replaced = !!path && !!statIfPresent(path)?.size;
  if (replaced && !force && !isBundle(path)) assertNoExistingFile(path);

  registerCheckoutSecrets(...projects.map(({ root }) => root));
  const projectIds = projects.map(({ id }) => id);
  const { chunks, bytes, counts, left_out } = await createBundle(context, projectIds, includesFiles);
  const result = { path, replaced, bytes, counts, left_out };
  if (path) writeFileAtomic(path, chunks);
  else {
    const texts = chunks.values().map((chunk) => new TextDecoder().decode(chunk));
    if (returnsBundle) return { ...result, bundle: JSON.parse([...texts].join("")) as unknown };
    for (const text of texts) print?.(text);
  }
  return result;
}

/** Reads one snapshot without the write lock, then saves the bundle's new changes in short transactions. */
async function createBundle(context: ServiceContext, projectIds: string[], includesFiles: boolean): Promise<Bundle> {
  const paths = includesFiles ? context.paths : undefined;
  // `secret erase` replaces this file while it holds the write lock.
  const loadErasureStamp = (): string => {
    const stat = statIfPresent(context.paths.erasedSecrets);
    return `${stat?.ino} ${stat?.mtime?.getTime()}`;
  };
  try {
    for (;;) {
      const erasureStamp = await context.write((tx) => {
        // This leaves a background push nothing to capture meanwhile.
        for (const id of projectIds) if (isTracked(tx, id)) captureChanges(new ProjectLog(tx, id));
        return loadErasureStamp();
      });
      const bundle = await context.read((tx) => exportBundle(tx, projectIds, paths, true));
      if (await saveChanges(context, bundle.unsaved, () => loadErasureStamp() === erasureStamp)) return bundle;
    }
  } catch (error) {
    // A store that cannot be written can still be exported. The rows' histories then order their versions.
    if (!isStorageError(error)) throw error;
    return context.read((tx) => exportBundle(tx, projectIds, paths, false));
  }
}

/** Returns false if another process has made one of `unsaved` obsolete, by logging its row or erasing a secret. */
async function saveChanges(
  context: ServiceContext,
  unsaved: UnsavedChanges[],
  isCurrent: () => boolean,
): Promise<boolean> {
  for (const { projectId, lastSeq, changes } of unsaved) {
    while (changes.length > 0) {
      // Serializing outside the transaction gives a waiting writer its turn.
      const batch = changes.splice(0, SAVE_BATCH_CHANGES).map(toLogEntry);
      const isSaved = await context.write((tx) =>
        isCurrent() && new ProjectLog(tx, projectId).appendUnlessSuperseded(batch, lastSeq)
      );
      if (!isSaved) return false;
    }
  }
  return true;
}

function isBundle(path: string): boolean {
  using file = Deno.openSync(path);
  const header = new Uint8Array(64);
  file.readSync(header);
  return new TextDecoder().decode(header).startsWith(`{"format":"${BUNDLE.format}"`);
}
