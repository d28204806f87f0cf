import { getErrorMessage, IstokError } from "../../base/errors.ts";
import { generateId } from "../../base/ids.ts";
import { LIMITS } from "../../base/limits.ts";
import { basename } from "../../base/paths.ts";
import type { Artifact } from "../../domain/run/artifacts.ts";
import { ensurePrivateFile, removeIfPresent, statIfPresent } from "../../system/fs/files.ts";
import { writeAll } from "../../system/fs/write.ts";
import { readMaskedChunks } from "../../system/secrets/file_masking.ts";
import { formatBytes } from "../../text/format.ts";
import type { ServiceContext } from "../runtime/service_context.ts";

const SINGLE_FILE_HINT = "Name one readable file; pack a directory into an archive first.";

/** The caller must first validate `source` with `requireValidArtifactFile`. */
export async function addArtifact(
  context: ServiceContext,
  runId: string,
  source: string,
  name: string = basename(source),
): Promise<Artifact> {
  using sourceFile = openSourceFile(source);
  const id = generateId();
  const destinationPath = context.paths.getArtifactPath(runId, id);
  try {
    ensurePrivateFile(destinationPath);
    using file = Deno.openSync(destinationPath, { write: true });
    for (const chunk of readMaskedChunks(sourceFile, source)) await writeAll(file, chunk);
    await file.sync();
    const content = { sha256: await hashFileSha256(destinationPath), bytes: file.statSync().size };
    return await context.write((tx) => {
      const artifact = { id, run_id: runId, name, ...content, actor_name: tx.actor.name, created_at: tx.now };
      tx.db.insert("artifacts", artifact);
      return artifact;
    });
  } catch (error) {
    removeIfPresent(destinationPath);
    throw error;
  }
}

export async function hashFileSha256(path: string): Promise<string> {
  const hash = (await import("node:crypto")).createHash("sha256");
  for await (const chunk of Deno.openSync(path).readable) hash.update(chunk);
  return hash.digest("hex");
}

export function requireValidArtifactFile(path: string): void {
  const info = statIfPresent(path);
  if (!info?.isFile) {
    throw new IstokError(
      info ? "invalid_argument" : "not_found",
      `Cannot add artifact ${path}: ${info ? "not a regular file" : "there is no such file"}.`,
      SINGLE_FILE_HINT,
    );
  }
  if (info.size > LIMITS.artifactBytes) {
    const message = `Cannot add artifact ${path}: ${formatBytes(info.size)} is over the limit of ${
      formatBytes(LIMITS.artifactBytes)
    }.`;
    throw new IstokError("limit_exceeded", message, "Compress it, or keep only the part that matters.");
  }
}

function openSourceFile(path: string): Deno.FsFile {
  try {
    return Deno.openSync(path);
  } catch (error) {
    throw new IstokError(
      "invalid_argument",
      `Cannot add artifact ${path}: ${getErrorMessage(error)}`,
      SINGLE_FILE_HINT,
    );
  }
}
