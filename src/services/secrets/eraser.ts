import { Buffer } from "node:buffer";
import { IstokError } from "../../base/errors.ts";
import { KIB } from "../../base/limits.ts";
import { detectEncoding } from "../../system/secrets/file_masking.ts";
import { findLiteralSpans, MASK, maskSpans, mergeSpans } from "../../text/secrets/spans.ts";
import { listEncodings, MIN_SECRET_LENGTH } from "../../text/secrets/values.ts";

export const MAX_SECRET_BYTES = 16 * KIB;
/** A line of a secret that spans lines may have been stored alone. A shorter line could be ordinary text. */
const SECRET_LINE = /^(?!-----)\S{16,}$/;
const JSON_STRING = /"[^"\\]*(?:\\.[^"\\]*)*"/g;

/** Finds and masks one secret, in each encoding that programs print. */
export class SecretEraser {
  readonly literals: string[];
  readonly #bytePatterns: Buffer[];

  /** Ignores a byte order mark and the white space around `input`. Throws if it is too short to be erased safely. */
  constructor(input: string) {
    const secret = input.replaceAll("\r\n", "\n").trim();
    if (secret.length < MIN_SECRET_LENGTH || MASK.includes(secret) || secret.includes(MASK)) {
      throw new IstokError(
        "invalid_argument",
        `The secret must have at least ${MIN_SECRET_LENGTH} characters, and must not be ${MASK}. Nothing was erased.`,
        "Pass the secret itself on standard input. For a shorter one, include the text around it.",
      );
    }
    const lines = secret.split("\n").map((line) => line.trim()).filter((line) => SECRET_LINE.test(line));
    this.literals = [...new Set([secret, secret.replaceAll("\n", "\r\n"), ...lines].flatMap(listEncodings))];
    this.#bytePatterns = this.literals.flatMap((literal) => [Buffer.from(literal), Buffer.from(literal, "utf16le")]);
  }

  isInText(text: string): boolean {
    return this.literals.some((literal) => text.includes(literal));
  }

  isInBytes(content: Buffer): boolean {
    return this.#bytePatterns.some((pattern) => content.includes(pattern));
  }

  eraseText(text: string): string {
    return maskSpans(text, mergeSpans(findLiteralSpans(text, this.literals)));
  }

  /** Masks only inside the strings of `json`, so that it stays valid. */
  eraseJson(json: string): string {
    return json.replace(
      JSON_STRING,
      (literal) => this.isInText(literal) ? JSON.stringify(this.eraseText(JSON.parse(literal))) : literal,
    );
  }

  /** In a binary file the secret becomes as many asterisks, so that the file's offsets stay valid. */
  eraseBytes(content: Buffer): Buffer {
    let erased = Buffer.from(content);
    if (detectEncoding(content) === "latin1") {
      const literals = this.#bytePatterns.map((pattern) => pattern.toString("latin1"));
      const text = content.toString("latin1");
      erased = Buffer.from(maskSpans(text, mergeSpans(findLiteralSpans(text, literals))), "latin1");
    }
    for (const [index, pattern] of this.#bytePatterns.entries()) {
      for (
        let offset = erased.indexOf(pattern);
        offset >= 0;
        offset = erased.indexOf(pattern, offset + pattern.length)
      ) {
        erased.fill("*", offset, offset + pattern.length, index % 2 === 0 ? "utf8" : "utf16le");
      }
    }
    return erased;
  }
}
