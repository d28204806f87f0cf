import * as v from "valibot";
import { dirname } from "../../base/paths.ts";
import { readTextIfPresent } from "../../system/fs/files.ts";
import { computeHash } from "../../system/fs/hashing.ts";
import { applySplice, type ConfigEditor } from "../config/config_editor.ts";
import { saveText } from "../config/files.ts";
import { getEnvPath, requireHomeDirectory } from "../directories.ts";

/** The data needed to undo `setup` for one file. It stores only the replaced characters. */
const UNDO_RECORD_SCHEMA = v.object({
  /** The hash of the file after `setup` wrote it. */
  hash: v.string(),
  /** The reverse patch, or null if an external edit occurred between two edits by Istok. */
  reversal: v.nullable(v.array(v.tuple([v.number(), v.number(), v.string()]))),
  /** The paths that `setup` created: the file and its missing ancestor directories. */
  created: v.array(v.string()),
});
type UndoRecord = v.InferOutput<typeof UNDO_RECORD_SCHEMA>;

export interface PreSetupState {
  /** True if the file already had an Istok entry. */
  hadEntry: boolean;
  missingPaths: string[];
}

/** Undo records are stored apart from the database, because `--undo` must work with any database. */
async function computeUndoRecordPath(file: string): Promise<string> {
  return `${getEnvPath("XDG_STATE_HOME") ?? `${requireHomeDirectory()}/.local/state`}/istok/${await computeHash(
    file,
  )}.json`;
}

/** Returns undefined if the record is missing or invalid. */
async function readUndoRecord(file: string): Promise<UndoRecord | undefined> {
  const parsed = v.safeParse(
    v.pipe(v.string(), v.parseJson(), UNDO_RECORD_SCHEMA),
    readTextIfPresent(await computeUndoRecordPath(file)),
  );
  return parsed.success ? parsed.output : undefined;
}

export async function saveUndoRecord(
  { file, original, text, reversePatch }: ConfigEditor,
  preSetupState: PreSetupState,
): Promise<void> {
  const previous = preSetupState.hadEntry ? await readUndoRecord(file) : undefined;
  const isContiguous = !previous || (previous.reversal && previous.hash === await computeHash(original ?? ""));
  const record: UndoRecord = {
    hash: await computeHash(text),
    reversal: isContiguous ? [...reversePatch, ...previous?.reversal ?? []] : null,
    created: previous?.created ?? preSetupState.missingPaths,
  };
  saveText(await computeUndoRecordPath(file), JSON.stringify(record));
}

/** Returns the contents before `setup` (no `text` if the file did not exist), or undefined if edited since. */
export async function loadOriginalState({ file, original = "" }: ConfigEditor): Promise<{ text?: string } | undefined> {
  const record = await readUndoRecord(file);
  if (!record?.reversal || record.hash !== await computeHash(original)) return undefined;
  return record.created.length > 0 ? {} : { text: record.reversal.reduce(applySplice, original) };
}

/** Also removes empty directories that `setup` created; otherwise their agent would be detected as installed. */
export async function deleteUndoRecord(file: string): Promise<void> {
  const path = await computeUndoRecordPath(file);
  const directories = (await readUndoRecord(file))?.created.slice(1) ?? [];
  // Removing a non-empty directory fails, which is intended.
  for (const obsoletePath of [path, dirname(path), ...directories]) await Deno.remove(obsoletePath).catch(() => {});
}
