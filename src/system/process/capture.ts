import { KIB } from "../../base/limits.ts";
import { StreamMasker } from "../../text/stream_masker.ts";
import { parseLaunchFailure } from "./launch.ts";

const READ_BYTES = 64 * KIB;

/** Starts reading a command's pipe on construction, and passes the masked text to `sink`. */
export class OutputCapture {
  byteCount = 0;
  /** Why the command did not start, if the output is a launcher error. */
  launchFailure?: string;
  /** Settles when the pipe reaches EOF or reading is canceled. */
  readonly done: Promise<void>;
  readonly #reader: ReadableStreamBYOBReader;

  constructor(pipe: ReadableStream<Uint8Array>, secrets: readonly string[], sink: (maskedText: string) => void) {
    this.#reader = pipe.getReader({ mode: "byob" });
    this.done = this.#readPipe(new StreamMasker(secrets), (text) => text && sink(text));
  }

  async cancel(): Promise<void> {
    await this.#reader.cancel();
  }

  async #readPipe(masker: StreamMasker, sink: (maskedText: string) => void): Promise<void> {
    const decoder = new TextDecoder();
    // The buffer is reused: one allocation per read would outpace garbage collection.
    let buffer = new ArrayBuffer(READ_BYTES);
    let firstOutput = "";
    while (true) {
      const { done, value } = await this.#reader.read(new Uint8Array(buffer));
      if (done) break;
      const text = decoder.decode(value, { stream: true });
      // The shell writes its error in several parts.
      if (this.byteCount === 0 || this.launchFailure !== undefined) {
        this.launchFailure = parseLaunchFailure(firstOutput = (firstOutput + text).slice(0, KIB));
      }
      if (this.launchFailure === undefined) sink(masker.push(text));
      this.byteCount += value.length;
      buffer = value.buffer;
    }
    sink(masker.push(decoder.decode()) + masker.end());
  }
}
