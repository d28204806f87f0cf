import assert from "node:assert/strict";
import * as fc from "fast-check";
import { StreamMasker } from "./stream_masker.ts";

const buildSecretBody = (length: number) => "Z9Q8".repeat(length / 4);
const LITERAL = "Z9 Q8\nZ9Q8!";
const SECRETS = [
  LITERAL,
  JSON.stringify(LITERAL),
  `ghp_${buildSecretBody(36)}`,
  `https://user:${buildSecretBody(12)}@host/`,
  `Bearer ${buildSecretBody(32)}`,
  `eyJa${buildSecretBody(16)}.eyJ${buildSecretBody(400)}.${buildSecretBody(40)}`,
  ["BEGIN", "END"].map((edge) => `-----${edge} PRIVATE KEY-----`).join(
    `\n${buildSecretBody(64)}\n${buildSecretBody(64)}\nZ9==\n`,
  ),
];

function maskInChunks(text: string, sizes: number[]) {
  const masker = new StreamMasker([LITERAL]);
  let masked = "";
  for (let offset = 0, chunkIndex = 0; offset < text.length; chunkIndex++) {
    masked += masker.push(text.slice(offset, offset += sizes[chunkIndex % sizes.length]));
  }
  return masked + masker.end();
}

Deno.test("any chunking masks every secret and preserves all other text", async () => {
  const pieces = fc.array(fc.constantFrom(...SECRETS, "plain", "plain\n", "http://host/plain"), { maxLength: 8 });
  const sizes = fc.array(fc.integer({ min: 1, max: 90 }), { minLength: 1 });
  await fc.assert(
    fc.property(pieces, fc.constantFrom(" ", "\n", '","'), sizes, (pieces, separator, sizes) => {
      const text = pieces.join(separator);
      const masked = maskInChunks(text, sizes);
      assert.doesNotMatch(masked, /[Z9Q8]/);
      for (const kept of ["plain", "\n"]) assert.equal(masked.split(kept).length, text.split(kept).length);
    }),
    { seed: 1, numRuns: 300 },
  );
});

Deno.test("secrets are masked throughout a very long line", () => {
  const text = `${"x".repeat(997)},ghp_${buildSecretBody(36)},`.repeat(500);
  assert.doesNotMatch(maskInChunks(text, [65_536, 4099]), /[Z9Q8]/);
});

Deno.test("an incomplete line is returned immediately", () => {
  assert.equal(new StreamMasker([LITERAL]).push("tests/a.py ..F."), "tests/a.py ..F.");
});
