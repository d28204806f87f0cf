import { createHash } from "node:crypto";

/** Returns a UUIDv8 that depends only on `parts`, so that every machine gives an imported item the same ID. */
export function deriveId(...parts: (string | number)[]): string {
  const hash = createHash("sha256").update(JSON.stringify(parts)).digest("hex");
  return `${hash.slice(0, 8)}-${hash.slice(8, 12)}-8${hash.slice(13, 16)}-8${hash.slice(17, 20)}-${hash.slice(20, 32)}`;
}
