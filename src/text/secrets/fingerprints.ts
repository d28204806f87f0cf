import type { Span } from "./spans.ts";

/** Recognizes a string in a text without containing the string. */
export interface Fingerprint {
  length: number;
  /** The base of `rolling_hash`, and the salt of `digest`. Random and odd. */
  multiplier: number;
  /** The Rabin-Karp hash modulo 2^32, which selects the offsets at which `digest` is compared. */
  rolling_hash: number;
  digest: string;
}

export function computeFingerprint(secret: string): Fingerprint {
  const multiplier = crypto.getRandomValues(new Int32Array(1))[0] | 1;
  let hash = 0;
  for (let index = 0; index < secret.length; index++) hash = Math.imul(hash, multiplier) + secret.charCodeAt(index) | 0;
  return { length: secret.length, multiplier, rolling_hash: hash, digest: computeDigest(secret, multiplier) };
}

export function findFingerprintSpans(text: string, { length, multiplier, rolling_hash, digest }: Fingerprint): Span[] {
  const spans: Span[] = [];
  if (text.length < length) return spans;
  let [hash, oldestWeight] = [0, 1];
  for (let index = 0; index < text.length; index++) {
    hash = Math.imul(hash, multiplier) + text.charCodeAt(index) | 0;
    if (index < length) oldestWeight = Math.imul(oldestWeight, multiplier);
    else hash = hash - Math.imul(text.charCodeAt(index - length), oldestWeight) | 0;
    const start = index + 1 - length;
    if (hash === rolling_hash && start >= 0 && computeDigest(text.slice(start, index + 1), multiplier) === digest) {
      spans.push([start, index + 1]);
    }
  }
  return spans;
}

function computeDigest(text: string, salt: number): string {
  // Web Crypto is asynchronous, and a static import of node:crypto would slow down every command.
  return process.getBuiltinModule("node:crypto").createHash("sha256").update(`${salt} ${text}`).digest("hex");
}
