import { useLayoutEffect, useRef } from "preact/hooks";
import { tinykeys } from "tinykeys";

export const MODIFIER = /Mac/.test(navigator.platform) ? "⌘" : "Ctrl";

/** Binds keys in tinykeys syntax. All are disabled in a dialog, and those without Ctrl or Meta in a form control. */
export function useKeys(bindings: Record<string, () => void>, { overridesGlobalKeys = false } = {}): void {
  const bindingsRef = useRef(bindings);
  bindingsRef.current = bindings;
  const keys = Object.keys(bindings);
  useLayoutEffect(() => {
    const createHandler = (key: string) => (event: KeyboardEvent): void => {
      event.preventDefault();
      // After a match, tinykeys keeps the progress of the other sequences, which would swallow the next one.
      unbindKeys();
      unbindKeys = bindKeys();
      bindingsRef.current[key]();
    };
    const bindKeys = (): () => void =>
      tinykeys(window, Object.fromEntries(keys.map((key) => [key, createHandler(key)])), {
        ignore: shouldIgnoreEvent,
        capture: overridesGlobalKeys,
      });
    let unbindKeys = bindKeys();
    return () => unbindKeys();
  }, [keys.join()]);
}

function shouldIgnoreEvent(event: KeyboardEvent): boolean {
  if (event.defaultPrevented || document.querySelector("dialog[open]")) return true;
  return !event.ctrlKey && !event.metaKey &&
    (event.target as Element).matches("input:not([type=checkbox]), select, textarea");
}
