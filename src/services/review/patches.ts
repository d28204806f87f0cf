import { hash } from "node:crypto";
import { IstokError } from "../../base/errors.ts";
import { citeCommand, createHint } from "../../base/hints.ts";
import { KIB } from "../../base/limits.ts";
import type { Run } from "../../domain/run/runs.ts";
import type { FilePatch } from "../../system/content/patch.ts";
import { omitBinaryData } from "../../system/content/patch_masking.ts";
import { registerCheckoutSecrets } from "../../system/secrets/sources.ts";
import { truncateToBytes, truncateToLine } from "../../text/format.ts";
import { type Hunk, parseHunks } from "../../text/hunks.ts";
import { maskFileText } from "../../text/masking.ts";
import { loadFilePatches } from "../diff/run_diff.ts";
import { loadTaskChange } from "../diff/task_change.ts";
import type { ServiceContext } from "../runtime/service_context.ts";

const MAX_FILE_PATCH_BYTES = 1024 * KIB;
const MAX_TOTAL_PATCH_BYTES = 8 * 1024 * KIB;

export interface ReviewPatch extends Omit<FilePatch, "patch"> {
  /** Changes whenever the file's content on either side does. */
  id: string;
  hunks: Hunk[];
  /** The file's git mode, such as "100755", if it changed or the file is new. */
  new_mode: string | null;
  /** False if a side of the file was too large to keep, or is lost. */
  has_content: boolean;
  /** True if `hunks` has only the first lines of the file's patch. */
  truncated: boolean;
}

/** Returns the masked patches of `run`, without binary data, and truncated to a size that a page can display. */
export async function loadReviewPatches(context: ServiceContext, run: Run): Promise<ReviewPatch[]> {
  let remainingBytes = MAX_TOTAL_PATCH_BYTES;
  return (await loadFilePatches(context, run)).map((file) => {
    const fullPatch = omitBinaryData(file).patch;
    const prefix = truncateToBytes(fullPatch, Math.min(MAX_FILE_PATCH_BYTES, remainingBytes));
    const patch = prefix.slice(0, prefix.lastIndexOf("\n") + 1);
    remainingBytes -= new TextEncoder().encode(patch).length;
    const { patch: _patch, ...summary } = file;
    return {
      ...summary,
      id: hash("sha256", file.patch).slice(0, 16),
      hunks: parseHunks(patch),
      new_mode: /^new (?:file )?mode (\d+)$/m.exec(fullPatch)?.[1] ?? null,
      has_content: !fullPatch.startsWith("#"),
      truncated: patch.length < fullPatch.length,
    };
  });
}

/** Returns the masked lines of the changed file `path`, as `run` left it. */
export async function loadChangedFileLines(context: ServiceContext, run: Run, path: string): Promise<string[]> {
  const { files, store } = await loadTaskChange(context, run);
  const version = files.find((file) => file.path === path)?.after;
  const content = version && store.read(version.hash);
  if (!content) {
    throw new IstokError(
      "not_found",
      `The diff of task ${run.task_number} has no content for ${truncateToLine(path, 200)}.`,
      createHint`${citeCommand("task diff", { task_id: run.task_number })} shows its files.`,
    );
  }
  return decodeMaskedLines(run, path, content);
}

/** Masks the file `path` as a whole, since a few of its lines may be the middle of a secret, such as a private key. */
export function decodeMaskedLines(run: Run, path: string, content: Uint8Array): string[] {
  registerCheckoutSecrets(run.checkout);
  return maskFileText(path, new TextDecoder().decode(content)).replace(/\r?\n$/, "").split(/\r?\n/);
}
