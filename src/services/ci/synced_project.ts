import type { Command } from "../../checks/command.ts";
import { approveCheck, listChecks } from "../../domain/evidence/checks.ts";
import { registerProject } from "../../domain/project/registry.ts";
import type { PipelineResult } from "../../reports/pipeline_result.ts";
import type { ImportReport } from "../../sync/input/report.ts";
import { SyncError } from "../../sync/remote/errors.ts";
import { removeIfPresent } from "../../system/fs/files.ts";
import { createServiceContext, type ServiceContext } from "../runtime/service_context.ts";
import { StoreConnection } from "../runtime/store_connection.ts";
import { pullChanges } from "../sync/pull.ts";
import { withSyncSession } from "../sync/session.ts";
import { replaceTarget, resolveSyncTarget } from "../sync/setup.ts";
import { exchangeChanges, getCommandSession } from "../sync/synchronize.ts";
import { attachEvidence } from "./attach.ts";
import { listRequiredCommands } from "./commands.ts";

/** A synced project, in a temporary store that lasts for one job. */
export interface SyncedProject extends AsyncDisposable {
  /** Returns the required checks. Asking for them is what approves them for this job. */
  listCommands(baseCommit: string | undefined): Promise<Command[]>;
  /** Attaches `result` to the runs that have its files, and pushes that. Returns those runs. */
  sendResult(result: PipelineResult): Promise<ImportReport["runs"]>;
}

/** Reads the project from the sync ref of the repository at `checkout`. */
export async function openSyncedProject(
  { actor, clock, signal, canPrompt }: ServiceContext,
  checkout: string,
  address: { remote?: string; branch?: string },
): Promise<SyncedProject> {
  const target = await resolveSyncTarget(checkout, address, checkout);
  await using cleanup = new AsyncDisposableStack();
  const directory = cleanup.adopt(Deno.makeTempDirSync({ prefix: "istok-ci-" }), removeIfPresent);
  const connection = cleanup.adopt(new StoreConnection(`${directory}/istok.db`, { clock }), (open) => open.close());
  const context = createServiceContext(connection, { actor, signal, canPrompt });
  const project = await context.write((tx) => registerProject(tx, { root: checkout, known_commit: null }, undefined));
  const { id } = project;
  await replaceTarget(context, id, target);
  if (!await withSyncSession(context, id, getCommandSession(context), pullChanges)) {
    throw new SyncError("disabled", `No project is synced with ${target.ref} at ${target.url}.`);
  }
  const resources = cleanup.move();
  return {
    async listCommands(baseCommit): Promise<Command[]> {
      await context.write((tx) => listChecks(tx, id).map((check) => approveCheck(tx, check)));
      return listRequiredCommands(context, { project, checkout }, baseCommit);
    },
    sendResult: (result) =>
      withSyncSession(context, id, getCommandSession(context), async (session) => {
        // The run may have ended while the checks ran.
        await pullChanges(session);
        const { runs } = await context.write((tx) => attachEvidence(tx, result, [], id));
        if (runs.length > 0) await exchangeChanges(session);
        return runs;
      }),
    [Symbol.asyncDispose]: () => resources.disposeAsync(),
  };
}
