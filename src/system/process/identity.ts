import { findProcess, getPidNamespace } from "./process_table.ts";
import { ProcessTree } from "./process_tree.ts";

/** `unknown`: the process is in another PID namespace, or the process table does not show it. */
export type ProcessState = "running" | "exited" | "unknown";

let ownIdentity: string | undefined;

export function getOwnProcessIdentity(): string {
  return ownIdentity ??= getChildIdentity(Deno.pid);
}

/** Returns `pid` with its start time, which is unique across PID reuse, or undefined if it is not running. */
export function readProcessIdentity(pid: number): string | undefined {
  const entry = findProcess(pid);
  return (entry ? entry.zombie : !hasProcess(pid)) ? undefined : formatProcessIdentity(pid, entry?.startTime);
}

/** Returns the identity of `pid`, which is this process or a child that it has not reaped. */
export function getChildIdentity(pid: number): string {
  return formatProcessIdentity(pid, findProcess(pid)?.startTime);
}

export function getProcessState(identity: string): ProcessState {
  if (identity === ownIdentity) return "running";
  // An identity of format 1 has no namespace.
  const [, pidText, startTime, namespace = getPidNamespace()] = /^(\d+):?(.*?)(?:~(\d*))?$/.exec(identity) ?? [];
  const pid = Number(pidText);
  if (!(pid > 0)) return "exited";
  if (namespace !== getPidNamespace()) return "unknown";
  const entry = findProcess(pid);
  if (!entry) return hasProcess(pid) ? "unknown" : "exited";
  if (entry.zombie) return "exited";
  return !startTime ? "unknown" : entry.startTime === startTime ? "running" : "exited";
}

/** Returns false only if the process is known to have exited. */
export function isProcessAlive(identity: string): boolean {
  return getProcessState(identity) !== "exited";
}

/** Kills a supervised command and its descendants. Does nothing unless the PID is known to be that command's. */
export function killProcessGroup(identity: string): void {
  if (getProcessState(identity) === "running") new ProcessTree(parseInt(identity)).sendSignal("SIGKILL");
}

function formatProcessIdentity(pid: number, startTime: string = ""): string {
  return `${pid}:${startTime}~${getPidNamespace()}`;
}

/** Signal 0 only tests for the process, and is denied for another user's. */
function hasProcess(pid: number): boolean {
  try {
    Deno.kill(pid, 0);
    return true;
  } catch (error) {
    return !(error instanceof Deno.errors.NotFound);
  }
}
