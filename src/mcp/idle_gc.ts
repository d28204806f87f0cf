import { collectHeapGarbage, releaseCaches } from "../base/idle.ts";

const IDLE_DELAY_MS = 2000;

let timer: ReturnType<typeof setTimeout> | undefined;

/** Releases memory after IDLE_DELAY_MS without calls. Servers idle for hours, and it is not returned automatically. */
export function scheduleIdleGc(): void {
  clearTimeout(timer);
  timer = setTimeout(releaseMemory, IDLE_DELAY_MS);
  Deno.unrefTimer(timer);
}

function releaseMemory(): void {
  releaseCaches();
  collectHeapGarbage("last-resort");
}
