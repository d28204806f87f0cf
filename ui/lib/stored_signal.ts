import { type Signal, signal } from "@preact/signals";

const signalsByKey = new Map<string, Signal>();

/** Returns the signal whose value is kept in localStorage under `name`, and follows changes made in other tabs. */
export function createStoredSignal<Value>(name: string, defaultValue: Value): Signal<Value> {
  const key = `istok.${name}`;
  if (!signalsByKey.has(key)) {
    const readValue = (): Value => JSON.parse(localStorage.getItem(key) ?? "null") ?? defaultValue;
    const stored = signal(readValue());
    addEventListener("storage", (event) => event.key === key && (stored.value = readValue()));
    stored.subscribe((value) => {
      const json = JSON.stringify(value);
      if (json === JSON.stringify(defaultValue)) localStorage.removeItem(key);
      else localStorage.setItem(key, json);
    });
    signalsByKey.set(key, stored);
  }
  return signalsByKey.get(key)!;
}
