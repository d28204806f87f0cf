import { MIB } from "../../base/limits.ts";

const HASH_BYTES = 16;
const MIN_STREAMED_BYTES = 8 * MIB;

/** The first 128 bits of SHA-256, in hex. */
export async function computeHash(content: Uint8Array<ArrayBuffer> | string): Promise<string> {
  const bytes = typeof content === "string" ? new TextEncoder().encode(content) : content;
  return new Uint8Array(await crypto.subtle.digest("SHA-256", bytes), 0, HASH_BYTES).toHex();
}

/** Returns `computeHash` of the content of `path`, in bounded memory. */
export async function hashFile(path: string, size: number): Promise<string> {
  if (size < MIN_STREAMED_BYTES) return await computeHash(Deno.readFileSync(path));
  const hash = (await import("node:crypto")).createHash("sha256");
  using file = await Deno.open(path);
  const buffer = new Uint8Array(MIB);
  for (let length; (length = await file.read(buffer)) !== null;) hash.update(buffer.subarray(0, length));
  return hash.digest().toString("hex", 0, HASH_BYTES);
}
