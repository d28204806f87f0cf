import { effect, signal } from "@preact/signals";
import { runQuery, sendRequest } from "./client.ts";
import { token } from "./session.ts";

const RETRY_MS = 1000;

/** Incremented whenever any process changes the data. */
export const changeCount = signal(0);
export const isConnected = signal(true);
export const isVisible = signal(!document.hidden);

/** Subscribes only while the tab is visible: a browser allows six connections per server across all its tabs. */
export function subscribeToChanges(): void {
  document.addEventListener("visibilitychange", () => isVisible.value = !document.hidden);
  // Covers the files that no checkout version includes, such as git-ignored sources of knowledge.
  addEventListener("focus", () => changeCount.value++);
  effect(() => {
    if (!token.value || !isVisible.value) return;
    const controller = new AbortController();
    readChangeStream(controller.signal);
    return () => controller.abort();
  });
}

async function readChangeStream(signal: AbortSignal): Promise<void> {
  try {
    const reader = (await sendRequest("changes", { signal })).body!.getReader();
    isConnected.value = true;
    while (!(await reader.read()).done) changeCount.value++;
    // The server ends the stream when it stops or when the token is revoked. The next request tells which.
    await runQuery("home", {});
  } catch {
    // The server has stopped. The connection is retried below.
  }
  if (signal.aborted) return;
  isConnected.value = false;
  setTimeout(() => readChangeStream(signal), RETRY_MS);
}
