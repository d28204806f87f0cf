import { findProcess, listProcesses, type ProcessEntry } from "./process_table.ts";

const GRACE_MS = 1000;
const POLL_MS = 10;

/** A command's process group, and the descendants that left the group, as `timeout` and `setsid` do. */
export class ProcessTree {
  /** Retained between calls, since a descendant cannot be discovered after its parent exits. */
  readonly #members = new Map<number, ProcessEntry>();
  #hasProcessTable = true;

  constructor(readonly leader: number) {}

  /** Whether the process group exists. One system call, for the common case of a command that leaves no process. */
  hasGroup(): boolean {
    return trySendSignal(-this.leader, 0);
  }

  sendSignal(signal: Deno.Signal): void {
    this.#discoverMembers();
    // Without a process table, only the process group can be reached.
    if (!this.#hasProcessTable) return void trySendSignal(-this.leader, signal);
    const members = this.#listLiveMembers();
    if (members.length === 0) return;
    // A second SIGTERM makes some programs skip their cleanup, so each process is signaled once.
    for (const { pid } of members) trySendSignal(pid, signal);
    if (signal === "SIGKILL") trySendSignal(-this.leader, signal);
  }

  /** Sends SIGTERM to all members, then SIGKILL to those still running after `GRACE_MS`. */
  async terminate(): Promise<void> {
    this.sendSignal("SIGTERM");
    const deadline = performance.now() + GRACE_MS;
    const isRunning = (): boolean => this.#hasProcessTable ? this.#listLiveMembers().length > 0 : this.hasGroup();
    while (isRunning() && performance.now() < deadline) {
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
    this.sendSignal("SIGKILL");
  }

  #discoverMembers(): void {
    const processes = listProcesses();
    this.#hasProcessTable = processes.length > 0;
    const childrenByParent = Map.groupBy(processes, (entry) => entry.parent);
    const found = new Set(
      processes.filter(({ pid, session, startTime }) =>
        session === this.leader || this.#members.get(pid)?.startTime === startTime
      ),
    );
    for (const entry of found) {
      this.#members.set(entry.pid, entry);
      for (const child of childrenByParent.get(entry.pid) ?? []) found.add(child);
    }
  }

  #listLiveMembers(): ProcessEntry[] {
    return [...this.#members.values()].filter(({ pid, startTime }) => {
      const entry = findProcess(pid);
      return entry?.startTime === startTime && !entry.zombie;
    });
  }
}

function trySendSignal(target: number, signal: Deno.Signal | 0): boolean {
  try {
    Deno.kill(target, signal);
    return true;
  } catch {
    return false;
  }
}
