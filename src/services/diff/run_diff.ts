import { createGlobMatcher } from "../../base/globs.ts";
import { KIB } from "../../base/limits.ts";
import type { Run } from "../../domain/run/runs.ts";
import { buildPatch, type FilePatch } from "../../system/content/patch.ts";
import { maskPatches, omitBinaryData } from "../../system/content/patch_masking.ts";
import { registerCheckoutSecrets } from "../../system/secrets/sources.ts";
import { truncateToBytes } from "../../text/format.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import { loadTaskChange } from "./task_change.ts";

const MAX_MODEL_PATCH_BYTES = 64 * KIB;

export interface DiffRequest {
  /** Omits the patch. */
  stat?: boolean;
  /** Files, directories or globs, relative to the checkout. */
  path?: string[];
}

export interface RunDiff {
  run_id: string;
  task_number: number;
  /** Empty if `stat` was set. */
  patch: string;
  /** True if `patch` is only the start of the diff. */
  truncated: boolean;
  files: Omit<FilePatch, "patch">[];
}

/** Returns the masked patches of `run`. If `paths` is not empty, only those of the files that it matches. */
export async function loadFilePatches(context: ServiceContext, run: Run, paths: string[] = []): Promise<FilePatch[]> {
  const change = await loadTaskChange(context, run);
  const matchesPath = createGlobMatcher(paths.map((path) => toRelativeGlob(run.checkout, path)));
  const patches = (await buildPatch(change))
    .filter(({ path, old_path = path }) => paths.length === 0 || matchesPath(path) || matchesPath(old_path));
  registerCheckoutSecrets(run.checkout);
  return maskPatches(change, patches);
}

/** For a model, the patch has no binary data and at most MAX_MODEL_PATCH_BYTES. */
export async function loadRunDiff(
  context: ServiceContext,
  run: Run,
  { stat, path }: DiffRequest,
  isForModel: boolean,
): Promise<RunDiff> {
  const patches = await loadFilePatches(context, run, path);
  const fullPatch = stat ? "" : patches.map((file) => (isForModel ? omitBinaryData(file) : file).patch).join("");
  const prefix = isForModel ? truncateToBytes(fullPatch, MAX_MODEL_PATCH_BYTES) : fullPatch;
  return {
    run_id: run.id,
    task_number: run.task_number,
    patch: prefix.slice(0, prefix.lastIndexOf("\n") + 1),
    truncated: prefix.length < fullPatch.length,
    files: patches.map(({ patch: _patch, ...file }) => file),
  };
}

function toRelativeGlob(checkout: string, path: string): string {
  return `${path}/`.startsWith(`${checkout}/`) || path === "." ? `./${path.slice(checkout.length + 1) || "**"}` : path;
}
