import { getErrorMessage, IstokError } from "../../base/errors.ts";
import { citeCommand, createHint } from "../../base/hints.ts";
import { dirname } from "../../base/paths.ts";
import type { Database } from "../../store/database.ts";
import { toIstokError } from "../../store/errors.ts";

const CORRUPTION_PATTERN =
  /malformed|not a database|corrupt|no such (?:table|column)|unsupported file format|vtable constructor/i;

export function isCorruptionError(error: unknown): boolean {
  return !(error instanceof IstokError) && CORRUPTION_PATTERN.test(getErrorMessage(error));
}

export function isDatabaseIntact(database: Database): boolean {
  try {
    return database.value("PRAGMA quick_check(1)") === "ok";
  } catch {
    return false;
  }
}

export function toIndexError(error: unknown, directory: string): IstokError {
  if (error instanceof IstokError) return error;
  const istokError = toIstokError(error, dirname(directory));
  if (istokError.code === "storage_failed" && !isCorruptionError(error)) {
    return new IstokError(
      "index_failed",
      `Cannot update the code index. ${istokError.message}`,
      istokError.structuredHint,
    );
  }
  const hint = createHint`Run ${citeCommand("index status")}, then ${citeCommand("index rebuild")}.`;
  return new IstokError(
    "index_failed",
    `Cannot update the code index: ${getErrorMessage(error)}.`,
    hint,
    istokError.details,
  );
}
