import { readTextIfPresent } from "../fs/files.ts";

export interface ProcessEntry {
  pid: number;
  parent: number;
  /** The session ID on Linux. On macOS, where `ps` does not report sessions, the process group ID. */
  session: number;
  /** True if the process has exited and its parent has not reaped it. */
  zombie: boolean;
  /** Together with `pid`, uniquely identifies a process on this machine. */
  startTime: string;
}

const hasProc = Deno.build.os === "linux";
let bootId: string | undefined;
let pidNamespace: string | undefined;
let isOwnProc: boolean | undefined;

/** Returns the ID of this process's PID namespace, or "" if the system has none or does not show it. */
export function getPidNamespace(): string {
  return pidNamespace ??= /\d+/.exec(readProcLink("self/ns/pid") ?? "")?.[0] ?? "";
}

function readProcLink(path: string): string | undefined {
  try {
    return Deno.readLinkSync(`/proc/${path}`);
  } catch {
    return undefined;
  }
}

/** A sandbox may have no /proc, or that of the enclosing namespace, whose PIDs denote other processes. */
function canReadProc(): boolean {
  return isOwnProc ??= readProcLink("self") === String(Deno.pid);
}

/** Returns undefined if `pid` does not exist, or if the process table does not show it. */
export function findProcess(pid: number): ProcessEntry | undefined {
  return hasProc ? readProc(pid) : runPs(["-p", String(pid)])[0];
}

/** Returns an empty array if the process table cannot be read. */
export function listProcesses(): ProcessEntry[] {
  if (!hasProc) return runPs(["-A"]);
  if (!canReadProc()) return [];
  return [...Deno.readDirSync("/proc")].flatMap(({ name }) => /^\d+$/.test(name) && readProc(Number(name)) || []);
}

function readProc(pid: number): ProcessEntry | undefined {
  const stat = canReadProc() && readTextIfPresent(`/proc/${pid}/stat`);
  if (!stat) return undefined;
  // The command's name comes before these fields, and may itself hold spaces and parentheses.
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  bootId ??= readTextIfPresent("/proc/sys/kernel/random/boot_id")?.slice(0, 8) ?? "";
  const [state, parent, , session] = fields;
  const startTime = `${bootId}-${fields[19]}`;
  return { pid, parent: Number(parent), session: Number(session), zombie: /[ZX]/.test(state), startTime };
}

/** Returns an empty array if `program` cannot be started, as in a macOS sandbox. */
export function runPs(selection: string[], program: string = "/bin/ps"): ProcessEntry[] {
  let stdout: Uint8Array;
  try {
    ({ stdout } = new Deno.Command(program, {
      args: [...selection, ...["pid", "ppid", "pgid", "stat", "lstart"].flatMap((column) => ["-o", `${column}=`])],
      env: { LC_ALL: "C", TZ: "UTC" },
    }).outputSync());
  } catch {
    return [];
  }
  return new TextDecoder().decode(stdout).split("\n").filter((row) => row.trim()).map((row) => {
    const [pid, parent, group, state, ...startTime] = row.trim().split(/\s+/);
    const zombie = state.startsWith("Z");
    return { pid: Number(pid), parent: Number(parent), session: Number(group), zombie, startTime: startTime.join("-") };
  });
}
