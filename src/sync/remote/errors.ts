import { IstokError } from "../../base/errors.ts";
import { citeCommand, createHint, type HintText } from "../../base/hints.ts";

export type SyncFailureCause =
  | "disabled"
  | "unreachable"
  | "authentication"
  | "host_key"
  | "timeout"
  | "rejected"
  | "unverified"
  | "contention"
  | "deleted"
  | "damaged"
  | "newer_format"
  | "too_large";

const REPAIR_COMMAND = citeCommand("sync repair");

/** `retryCommand` repeats the failed attempt. */
export function getSyncHint(
  cause: SyncFailureCause,
  retryCommand: ReturnType<typeof citeCommand> = citeCommand("sync"),
): HintText {
  const hints: Record<SyncFailureCause, HintText> = {
    disabled: createHint`Turn it on with ${citeCommand("sync enable")}.`,
    unreachable: createHint`Check the network and the remote's URL, then run ${retryCommand}.`,
    authentication:
      createHint`Run ${retryCommand} in a terminal, where git can ask for credentials, or set up a credential helper or an SSH agent.`,
    host_key:
      createHint`Connect once with \`git fetch\` in a terminal and check the fingerprint, then run ${retryCommand}.`,
    timeout: createHint`Check the network, then run ${retryCommand}.`,
    rejected: createHint`Get push access. If the host allows only branches, every machine needs ${
      citeCommand("sync enable", { branch: "istok-sync" })
    }.`,
    unverified: createHint`Check the remote's hooks and any proxy in front of it, then run ${retryCommand}.`,
    contention: createHint`Run ${retryCommand} again.`,
    deleted: createHint`Publish this machine's data again with ${REPAIR_COMMAND}, or stop with ${
      citeCommand("sync disable")
    }.`,
    damaged: createHint`On a machine that has synced before, ${REPAIR_COMMAND} replaces it with intact data.`,
    newer_format: "Upgrade Istok, check with `istok version`, and sync again.",
    too_large:
      createHint`Check who pushed that much. On a machine that has synced before, ${REPAIR_COMMAND} replaces it.`,
  };
  return hints[cause];
}

export class SyncError extends IstokError {
  /** `problem` is one or more sentences. `commit` is the remote's tip, if fetching that again would fail alike. */
  constructor(readonly failureCause: SyncFailureCause, readonly problem: string, commit?: string) {
    const assurance = failureCause === "disabled" ? "" : " Nothing on this machine was lost.";
    super("sync_failed", problem + assurance, getSyncHint(failureCause), {
      cause: failureCause,
      ...commit && { commit },
    });
  }
}
