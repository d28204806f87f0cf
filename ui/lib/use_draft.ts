import { useRef, useState } from "preact/hooks";
import { isAlreadyApplied } from "../api/client.ts";

interface StoredDraft<Value> {
  value: Value;
  idempotencyKey: string;
}

export interface Draft<Value> {
  value: Value;
  set(value: Value): void;
  discard(): void;
  /**
   * Calls send with an idempotency key that lasts until a write has been applied with it, so that a retry after a lost
   * response, even after a reload, makes no duplicate. `getRemainder` returns what is left of the draft on success.
   */
  submit<Result>(
    send: (idempotencyKey: string) => Promise<Result>,
    getRemainder?: (latest: Value) => Value,
  ): Promise<Result>;
}

/** Unsent input, persisted in sessionStorage so that it survives closing a dialog, navigation and reload. */
export function useDraft<Value>(name: string, emptyValue: Value): Draft<Value> {
  const storageKey = `istok.unsent.${name}`;
  const createDraft = (value: Value): StoredDraft<Value> => ({ value, idempotencyKey: crypto.randomUUID() });
  const [draft, setDraft] = useState<StoredDraft<Value>>(() =>
    JSON.parse(sessionStorage.getItem(storageKey) ?? "null") ?? createDraft(emptyValue)
  );
  const latestDraft = useRef(draft);
  const storeDraft = (next: StoredDraft<Value>): void => {
    setDraft(latestDraft.current = next);
    if (JSON.stringify(next.value) === JSON.stringify(emptyValue)) sessionStorage.removeItem(storageKey);
    else sessionStorage.setItem(storageKey, JSON.stringify(next));
  };
  return {
    value: draft.value,
    set: (value) => storeDraft({ ...latestDraft.current, value }),
    discard: () => storeDraft(createDraft(emptyValue)),
    async submit(send, getRemainder = () => emptyValue) {
      try {
        const result = await send(latestDraft.current.idempotencyKey);
        storeDraft(createDraft(getRemainder(latestDraft.current.value)));
        return result;
      } catch (error) {
        if (isAlreadyApplied(error)) storeDraft(createDraft(latestDraft.current.value));
        throw error;
      }
    },
  };
}
