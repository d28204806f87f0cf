import { useEffect, useState } from "preact/hooks";

/** Returns the last value that stayed unchanged for delayMs. */
export function useDebouncedValue<Value>(value: Value, delayMs: number = 120): Value {
  const [debouncedValue, setDebouncedValue] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setDebouncedValue(value), delayMs);
    return () => clearTimeout(timer);
  }, [value]);
  return debouncedValue;
}
