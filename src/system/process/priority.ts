import { getPriority, setPriority } from "node:os";

/** Not the lowest priority: on a busy machine, that would keep a database locked for seconds at a time. */
const NICENESS = 10;

/** Makes this thread, and the threads that it starts, yield to other work. */
export function setLowPriority(): void {
  // Raising the priority would need a privilege.
  setPriority(Math.max(NICENESS, getPriority()));
  try {
    // Linux shares the CPU between sessions first. A process that leads its own session must lower that share too.
    const sessionId = Deno.readTextFileSync("/proc/self/stat").replace(/^.*\) /s, "").split(" ")[3];
    if (Number(sessionId) === Deno.pid) Deno.writeTextFileSync("/proc/self/autogroup", String(NICENESS));
  } catch { /* The system has no such groups. */ }
}
