const TICKS_PER_MILLISECOND = 0x1000n;
export const SHORT_ID_LENGTH = 8;

let lastTick = 0n;

/** Returns a UUIDv7. IDs from one process sort in creation order, also within a millisecond. */
export function generateId(): string {
  const now = BigInt(Date.now()) * TICKS_PER_MILLISECOND;
  lastTick = now > lastTick ? now : lastTick + 1n;
  const tick = lastTick.toString(16).padStart(15, "0");
  return `${tick.slice(0, 8)}-${tick.slice(8, 12)}-7${tick.slice(12)}${crypto.randomUUID().slice(18)}`;
}

/** Returns the ID form displayed in lists: the random suffix, since IDs created close in time share a prefix. */
export function getShortId(id: string): string {
  return id.slice(-SHORT_ID_LENGTH);
}

/** Whether `text` has the format of a full or short ID. */
export function isIdLike(text: string): boolean {
  return /^[\da-f]{8}((-[\da-f]{4}){3}-[\da-f]{12})?$/i.test(text);
}
