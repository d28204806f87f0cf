import { effect } from "@preact/signals";
import type { ApiResult } from "../../src/http/operations.ts";
import { isVisible } from "./changes.ts";
import { type Arguments, buildQueryPath, fetchResult } from "./client.ts";

const POLL_INTERVAL_MS = 700;

/** The checkout of run_id, of the latest run of task_id, or else the main checkout of project. */
export type CheckoutReference = Arguments<"checkout version">;

interface CheckoutWatcher {
  listeners: Set<() => void>;
  stop(): void;
}

/** By request path, so that the queries of a page share one poll. */
const watchers = new Map<string, CheckoutWatcher>();

/** Calls listener after the files or HEAD of checkout change. Returns a function that unsubscribes. */
export function subscribeToCheckout(checkout: CheckoutReference, listener: () => void): () => void {
  const path = buildQueryPath("checkout version", checkout);
  const watcher = watchers.get(path) ?? startWatcher(path);
  watchers.set(path, watcher);
  watcher.listeners.add(listener);
  return () => {
    watcher.listeners.delete(listener);
    if (watcher.listeners.size > 0) return;
    watcher.stop();
    watchers.delete(path);
  };
}

/** Polls only while the tab is visible. The first version counts as a change: it may be newer than the page's data. */
function startWatcher(path: string): CheckoutWatcher {
  const listeners = new Set<() => void>();
  let lastVersion: string | undefined;
  const stop = effect(() => {
    if (!isVisible.value) return;
    let isActive = true;
    const pollVersion = async (): Promise<void> => {
      // An error counts as a version, so that the listeners refetch once and display it.
      const { version } = await fetchResult<ApiResult<"checkout version">>(path).catch(() => ({ version: "error" }));
      if (!isActive) return;
      if (version !== lastVersion) listeners.forEach((listener) => listener());
      lastVersion = version;
      timer = setTimeout(pollVersion, POLL_INTERVAL_MS);
    };
    let timer = setTimeout(pollVersion, lastVersion ? 0 : POLL_INTERVAL_MS);
    return () => {
      isActive = false;
      clearTimeout(timer);
    };
  });
  return { listeners, stop };
}
