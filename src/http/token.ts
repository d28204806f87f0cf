import { createHash, createHmac, randomBytes, timingSafeEqual } from "node:crypto";
import { ensurePrivateFile, PRIVATE_FILE_OPTIONS, readTextIfPresent } from "../system/fs/files.ts";

const TOKEN_BYTES = 32;
const TOKEN_PATTERN = /^[\w-]{32,}$/;

/** Reads the token at `path`, creating it if missing. It is not cached, so deleting the file revokes it. */
export function loadToken(path: string): string {
  ensurePrivateFile(path);
  using file = Deno.openSync(path);
  // Two servers that start together must agree on one token.
  file.lockSync(true);
  return readOrCreateToken(path);
}

/** Returns undefined if the file at `path` is missing or holds no valid token. */
export function readStoredToken(path: string): string | undefined {
  const text = readTextIfPresent(path)?.trim() ?? "";
  return TOKEN_PATTERN.test(text) ? text : undefined;
}

function readOrCreateToken(path: string): string {
  const storedToken = readStoredToken(path);
  if (storedToken) return storedToken;
  const token = randomBytes(TOKEN_BYTES).toString("hex");
  Deno.writeTextFileSync(path, `${token}\n`, PRIVATE_FILE_OPTIONS);
  return token;
}

/** Returns the HMAC of `message`, which proves knowledge of `token` without revealing it. */
export function signMessage(token: string, message: string): string {
  return createHmac("sha256", token).update(message).digest("base64url");
}

export function isSameSecret(actual: string, expected: string): boolean {
  const computeDigest = (text: string): Uint8Array => createHash("sha256").update(text).digest();
  return timingSafeEqual(computeDigest(actual), computeDigest(expected));
}
