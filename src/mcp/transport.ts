import type { JSONRPCMessage, Transport } from "@modelcontextprotocol/server";
import { KIB } from "../base/limits.ts";
import { writeAll } from "../system/fs/write.ts";
import { dropNulls, INVALID_REQUEST, PARSE_ERROR, validateRequest } from "./request_validation.ts";

/** Large enough for several maximum-size text fields with worst-case escaping. */
const MAX_MESSAGE_LENGTH = 32 * KIB * KIB;

/**
 * Newline-delimited JSON-RPC on stdin and stdout. The SDK's transport loads `node:process`, which takes as long as
 * starting Deno, gives no response to a malformed line, and aborts pending requests at EOF on stdin.
 */
export class StdioTransport implements Transport {
  onmessage?: (message: JSONRPCMessage) => void;
  onclose?: () => void;
  readonly #end = Promise.withResolvers<void>();
  /** Resolves when the client has closed either pipe. */
  readonly ended: Promise<void> = this.#end.promise;
  readonly #encoder = new TextEncoder();
  #writeQueue: Promise<void> = Promise.resolve();

  start(): Promise<void> {
    this.#read().then(this.#end.resolve, () => this.#end.resolve());
    return Promise.resolve();
  }

  async close(): Promise<void> {
    await this.#writeQueue;
    this.onclose?.();
  }

  send(message: JSONRPCMessage): Promise<void> {
    const bytes = this.#encoder.encode(`${JSON.stringify(message)}\n`);
    return this.#writeQueue = this.#writeQueue.then(() => writeAll(Deno.stdout, bytes)).catch(() =>
      this.#end.resolve()
    );
  }

  async #read(): Promise<void> {
    const buffer = new Uint8Array(64 * KIB);
    const decoder = new TextDecoder();
    /** Undefined while the rest of an oversized line is being skipped. */
    let line: string | undefined = "";
    for (let size; (size = await Deno.stdin.read(buffer)) !== null;) {
      const segments = decoder.decode(buffer.subarray(0, size), { stream: true }).split("\n");
      const partialLine = segments.pop()!;
      for (const segment of segments) {
        if (line !== undefined) this.#dispatchLine(line + segment);
        line = "";
      }
      if (line !== undefined && (line += partialLine).length > MAX_MESSAGE_LENGTH) {
        this.#sendError(INVALID_REQUEST, "limit_exceeded: the message is over 32 MiB; a text may have 1 MiB.");
        line = undefined;
      }
    }
    if (line) this.#dispatchLine(line);
  }

  #dispatchLine(line: string): void {
    if (line.trim() === "") return;
    let message: JSONRPCMessage;
    try {
      message = JSON.parse(line);
    } catch {
      return this.#sendError(PARSE_ERROR, "Each line must be one JSON-RPC message.");
    }
    if (message?.jsonrpc !== "2.0") {
      return this.#sendError(INVALID_REQUEST, "Each line must be one JSON-RPC 2.0 object.");
    }
    dropNulls(message);
    const errorResponse = validateRequest(message);
    if (errorResponse) return void this.send(errorResponse);
    this.onmessage?.(message);
  }

  #sendError(code: number, message: string): void {
    this.send({ jsonrpc: "2.0", error: { code, message } });
  }
}
