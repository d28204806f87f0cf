import { getErrorMessage } from "../../base/errors.ts";
import { MIB } from "../../base/limits.ts";
import { truncateToLine } from "../../text/format.ts";
import { type Change, validateChange } from "../log/change.ts";
import { SyncError } from "./errors.ts";

// Each commit of the sync ref has one file: a header line, then one change on each line. The commit's tree holds no
// earlier changes, so its size does not depend on the project's.

export const BATCH_FILE = "changes.jsonl";
const HEADER = { format: "istok-sync", version: 1 } as const;
const TARGET_BATCH_CHARACTERS = 4 * MIB;

export interface Batch {
  /** True in the first commit of a history that deliberately replaced another. */
  isRewrite: boolean;
  changes: Change[];
}

/** Returns the files for `lines`, each the JSON of one change. There is at least one. */
export function formatBatches(lines: string[], isRewrite: boolean): string[] {
  const batches = [`${JSON.stringify({ ...HEADER, rewrite: isRewrite || undefined })}\n`];
  for (const line of lines) {
    if (batches.at(-1)!.length > TARGET_BATCH_CHARACTERS) batches.push(`${JSON.stringify(HEADER)}\n`);
    batches[batches.length - 1] += `${line}\n`;
  }
  return batches;
}

/** Validates a batch file. `location` names its commit and remote in errors. */
export function parseBatch(content: Uint8Array, location: string): Batch {
  let lineNumber = 1;
  try {
    const [headerLine, ...lines] = new TextDecoder("utf-8", { fatal: true }).decode(content).trimEnd().split("\n");
    const header = JSON.parse(headerLine);
    if (header?.format === HEADER.format && header.version > HEADER.version) {
      const versions = `sync format ${Number(header.version)}, and this one reads up to ${HEADER.version}`;
      throw new SyncError("newer_format", `A newer Istok wrote ${location}: it has ${versions}.`);
    }
    if (header?.format !== HEADER.format || header.version !== HEADER.version) {
      throw new Error("it has no Istok header");
    }
    const changes = lines.map((line) => {
      lineNumber++;
      return validateChange(JSON.parse(line));
    });
    return { isRewrite: header.rewrite === true, changes };
  } catch (error) {
    if (error instanceof SyncError) throw error;
    const reason = truncateToLine(getErrorMessage(error), 300);
    throw new SyncError("damaged", `The data in ${location} is damaged: in line ${lineNumber}, ${reason}.`);
  }
}
