import { IstokError } from "../../base/errors.ts";
import { citeCommand, createHint } from "../../base/hints.ts";
import { KIB, LIMITS } from "../../base/limits.ts";
import { formatBytes } from "../../text/format.ts";

const CHUNK_CHARACTERS = 64 * KIB;

// These characters are valid unescaped in JSON, but a terminal would interpret them.
const TERMINAL_CONTROLS = /[\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** Writes a JSON document with one list item per line. Throws if it would exceed LIMITS.importBytes. */
export class BundleWriter {
  readonly chunks: Uint8Array[] = [];
  #bytes = 0;
  #pending = "";

  /** Writes an object with `fields`, followed by the lists that `writeLists` writes. */
  writeObject(fields: object, writeLists?: () => void): void {
    this.write(JSON.stringify(fields).slice(0, -1));
    writeLists?.();
    this.write("}");
  }

  writeList<Item>(name: string, items: Iterable<Item>, writeItem: (item: Item) => void): void {
    let itemCount = 0;
    this.write(`,\n"${name}":[`);
    for (const item of items) {
      this.write(itemCount++ > 0 ? ",\n" : "\n");
      writeItem(item);
    }
    this.write(itemCount > 0 ? "\n]" : "]");
  }

  write(text: string): void {
    this.#pending += text;
    if (this.#pending.length >= CHUNK_CHARACTERS) this.flush();
  }

  /** Moves the pending text into `chunks`, and returns the total size of `chunks` in bytes. */
  flush(): number {
    const escapeCharacter = (character: string): string =>
      `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
    const chunk = new TextEncoder().encode(this.#pending.replace(TERMINAL_CONTROLS, escapeCharacter));
    this.#pending = "";
    this.chunks.push(chunk);
    if ((this.#bytes += chunk.length) <= LIMITS.importBytes) return this.#bytes;
    throw new IstokError(
      "limit_exceeded",
      `The bundle would be over the limit of ${
        formatBytes(LIMITS.importBytes)
      } that import takes. Nothing was written.`,
      createHint`Export one project at a time, or copy the entire database with ${
        citeCommand("backup", { file: "FILE" })
      }.`,
    );
  }
}
