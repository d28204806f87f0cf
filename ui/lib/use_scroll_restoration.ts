import type { RefObject } from "preact";
import { useLocation } from "preact-iso/router";
import { useLayoutEffect, useRef } from "preact/hooks";

const USER_INPUT_EVENTS = ["wheel", "pointerdown", "keydown"];

/** Returns a ref whose element gets its scroll position back with each history entry. `name` is unique on the page. */
export function useScrollRestoration(name: string): RefObject<HTMLDivElement | null> {
  const ref = useRef<HTMLDivElement>(null);
  // Renders again on each navigation.
  useLocation();
  const storageKey = `istok.scroll.${getHistoryEntryId()}.${name}`;
  useLayoutEffect(() => {
    const element = ref.current!;
    const savedTop = Number(sessionStorage.getItem(storageKey));
    const controller = new AbortController();
    const { signal } = controller;
    // The content arrives later, so the position is applied until it is reached or the user takes over.
    let isRestoring = true;
    const stopRestoring = (): void => {
      isRestoring = false;
      observer.disconnect();
    };
    const restorePosition = (): void => {
      element.scrollTop = savedTop;
      if (Math.abs(element.scrollTop - savedTop) < 1) stopRestoring();
    };
    const observer = new MutationObserver(restorePosition);
    observer.observe(element, { childList: true, subtree: true });
    restorePosition();
    for (const type of USER_INPUT_EVENTS) element.addEventListener(type, stopRestoring, { signal, passive: true });
    element.addEventListener("scroll", () => {
      if (!isRestoring) sessionStorage.setItem(storageKey, `${element.scrollTop}`);
    }, { signal });
    return () => {
      stopRestoring();
      controller.abort();
    };
  }, [storageKey]);
  return ref;
}

function getHistoryEntryId(): string {
  if (!history.state?.entryId) history.replaceState({ entryId: crypto.randomUUID() }, "");
  return history.state.entryId;
}
