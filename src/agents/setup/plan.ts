import { IstokError } from "../../base/errors.ts";
import { statIfPresent } from "../../system/fs/files.ts";
import { getAncestorDirectories } from "../../system/git/worktrees.ts";
import type { Agent } from "../catalog.ts";
import { openConfigEditor, requireWritable, saveText } from "../config/files.ts";
import type { AgentName } from "../names.ts";
import { type ConfigPatch, getConfigPatches, type Setting } from "./edits.ts";
import { deleteUndoRecord, loadOriginalState, saveUndoRecord } from "./undo_records.ts";

export interface FileChange {
  file: string;
  action: "create" | "edit" | "restore" | "delete" | "none";
  settings: Setting[];
}

export interface AgentChange {
  agent: AgentName;
  title: string;
  files: FileChange[];
  /** The error that caused this agent to be skipped. */
  error?: ReturnType<IstokError["toReport"]>;
}

export interface SetupRequest {
  database: string;
  undo: boolean;
  /** If false, the changes are computed but not written. */
  apply: boolean;
}

interface PlannedChange extends FileChange {
  save(): Promise<void>;
}

/** Configures each of `agents`. An IstokError is recorded per agent, or rethrown if there is only one agent. */
export async function configureAgents(agents: Agent[], request: SetupRequest): Promise<AgentChange[]> {
  const changes: AgentChange[] = [];
  for (const agent of agents) {
    const names = { agent: agent.name, title: agent.title };
    try {
      changes.push({ ...names, files: await configureAgentFiles(agent, request) });
    } catch (error) {
      if (!(error instanceof IstokError) || agents.length === 1) throw error;
      changes.push({ ...names, files: [], error: error.toReport() });
    }
  }
  return changes;
}

/** Reads all of the agent's files before it writes any. */
async function configureAgentFiles(agent: Agent, { database, undo, apply }: SetupRequest): Promise<FileChange[]> {
  const plannedChanges = await Promise.all(
    getConfigPatches(agent).map(({ add, ...patch }) =>
      undo || !add ? planRemoval(patch, undo) : planAddition({ ...patch, add }, database)
    ),
  );
  const pendingChanges = plannedChanges.filter(({ action }) => action !== "none");
  for (const { file } of pendingChanges) requireWritable(file);
  if (apply) { for (const change of pendingChanges) await change.save(); }
  return plannedChanges.map(({ save: _save, ...change }) => change);
}

function planAddition({ file, add, remove }: Required<ConfigPatch>, database: string): PlannedChange {
  const editor = openConfigEditor(file);
  const settings = add(editor, database);
  const hadEntry = settings.length > 0 && remove(openConfigEditor(file)).length > 0;
  const missingPaths = getAncestorDirectories(file).filter((path) => !statIfPresent(path));
  return {
    file,
    settings,
    action: settings.length === 0 ? "none" : editor.original === undefined ? "create" : "edit",
    async save(): Promise<void> {
      saveText(file, editor.text);
      await saveUndoRecord(editor, { hadEntry, missingPaths });
    },
  };
}

async function planRemoval({ file, remove }: ConfigPatch, isUndo: boolean): Promise<PlannedChange> {
  const editor = openConfigEditor(file);
  const settings = remove(editor);
  const recordedState = await loadOriginalState(editor);
  // An entry that predates `setup` has moved out of a retired file too, so it must not be restored there.
  const originalState = !isUndo && recordedState?.text?.includes('"istok"') ? undefined : recordedState;
  const { text } = originalState ?? editor;
  return {
    file,
    settings,
    action: settings.length === 0 ? "none" : text === undefined ? "delete" : originalState ? "restore" : "edit",
    async save(): Promise<void> {
      saveText(file, text);
      await deleteUndoRecord(file);
    },
  };
}
