import { endAttempt, listOpenAttempts } from "../../domain/dispatch/attempts.ts";
import { getRunById } from "../../domain/run/runs.ts";
import { removeIfPresent } from "../../system/fs/files.ts";
import { terminateTaggedProcesses } from "../../system/process/tagged_processes.ts";
import { ATTEMPT_VARIABLE } from "./run_agent.ts";
import type { DispatchSession } from "./session.ts";

/** Ends the attempts at task `taskId` that a killed dispatcher left open, and their processes. The caller holds its lock. */
export async function recoverAttempts({ context, selection }: DispatchSession, taskId: string): Promise<void> {
  const attempts = await context.read((tx) => listOpenAttempts(tx, selection.projectId));
  for (const { id, run_id } of attempts.filter(({ task_id }) => task_id === taskId)) {
    await terminateTaggedProcesses(ATTEMPT_VARIABLE, id);
    removeIfPresent(context.paths.getPromptPath(run_id, id));
    removeIfPresent(context.paths.getAgentTempPath(id));
    await context.write((tx) =>
      endAttempt(tx, id, getRunById(tx, run_id).status === "succeeded" ? "completed" : "interrupted", null)
    );
  }
}
