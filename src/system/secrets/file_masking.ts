import { Buffer } from "node:buffer";
import { KIB } from "../../base/limits.ts";
import { getFileSyntax } from "../../text/masking.ts";
import { findFingerprintSpans } from "../../text/secrets/fingerprints.ts";
import { findSecretsByPattern, MAX_SECRET_LENGTH } from "../../text/secrets/patterns.ts";
import { loadKnownSecrets } from "../../text/secrets/registry.ts";
import { findLiteralSpans } from "../../text/secrets/spans.ts";
import { StreamMasker } from "../../text/stream_masker.ts";

/** Even, so that a chunk never ends inside a UTF-16 code unit. */
const CHUNK_BYTES = 256 * KIB;
const BINARY_PROBE_BYTES = 8 * KIB;
const PRINTABLE_TOKEN = /^[!-~]{16,}$/;

/** Yields the content of `file` with its secrets masked and every other byte intact. */
export function* readMaskedChunks(file: Deno.FsFile, name: string): Generator<Uint8Array> {
  const masker = new StreamMasker([], getFileSyntax(name));
  let chunk = readChunk(file);
  const encoding = detectEncoding(chunk);
  if (!encoding) return yield* readMaskedBinaryChunks(file, chunk);
  for (; chunk.length > 0; chunk = readChunk(file)) yield Buffer.from(masker.push(chunk.toString(encoding)), encoding);
  yield Buffer.from(masker.end(), encoding);
}

/**
 * Overwrites each secret with as many asterisks, so that the file's offsets stay valid. It looks only for what cannot
 * occur in compressed data by chance: known values, and long printable tokens.
 */
function* readMaskedBinaryChunks(file: Deno.FsFile, firstChunk: Buffer): Generator<Uint8Array> {
  const { values, fingerprints } = loadKnownSecrets();
  const literals = Array.from(values, (value) => Buffer.from(value).toString("latin1"));
  const erased = [...fingerprints];
  let [text, pending] = ["", Buffer.alloc(0)];
  for (let chunk = firstChunk; chunk.length > 0; chunk = readChunk(file)) {
    // The text keeps the end of the previous chunk unmasked, since a secret may continue in this one.
    text = text.slice(text.length - pending.length) + chunk.toString("latin1");
    const bytes = Buffer.concat([pending, chunk]);
    const spans = [
      ...findLiteralSpans(text, literals),
      ...erased.flatMap((fingerprint) => findFingerprintSpans(text, fingerprint)),
      ...findSecretsByPattern(text).filter((span) => PRINTABLE_TOKEN.test(text.slice(...span))),
    ];
    for (const span of spans) bytes.fill("*", ...span);
    pending = bytes.subarray(Math.max(0, bytes.length - MAX_SECRET_LENGTH));
    yield bytes.subarray(0, bytes.length - pending.length);
  }
  yield pending;
}

export function readMaskedFile(path: string, name: string): Uint8Array {
  using file = Deno.openSync(path);
  return Buffer.concat([...readMaskedChunks(file, name)]);
}

/** Returns undefined for a binary file. Latin-1 maps bytes to characters one to one, so it preserves any other text. */
export function detectEncoding(content: Buffer): "latin1" | "utf16le" | undefined {
  if (content[0] === 0xff && content[1] === 0xfe && content.length % 2 === 0) return "utf16le";
  const start = content.subarray(0, BINARY_PROBE_BYTES);
  // A PDF file has byte offsets, which a mask of another length would invalidate.
  return start.includes(0) || start.toString("latin1", 0, 5) === "%PDF-" ? undefined : "latin1";
}

function readChunk(file: Deno.FsFile): Buffer {
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  return chunk.subarray(0, file.readSync(chunk) ?? 0);
}
