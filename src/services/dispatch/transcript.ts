import { KIB, MIB } from "../../base/limits.ts";
import { addUsage, UNREPORTED_USAGE, type Usage } from "../../domain/dispatch/attempts.ts";
import type { OutputFilter } from "../../system/process/supervise.ts";
import { maskSecrets } from "../../text/masking.ts";
import { type AgentAdapter, type AgentEvent, toObject } from "./adapters/adapter.ts";

/** A longer line is logged without being parsed. */
const MAX_EVENT_LENGTH = 4 * MIB;
const MAX_TAIL_LENGTH = 2 * KIB;

/** Converts an agent's output to readable text that follows its prompt, and collects its usage and last error. */
export class Transcript implements OutputFilter {
  usage: Usage = UNREPORTED_USAGE;
  error: string | undefined;
  isOverBudget = false;
  /** The end of the output that is not an event, where programs print why they failed. */
  plainTail = "";
  #header: string;
  #partialLine = "";

  constructor(private readonly adapter: AgentAdapter, prompt: string, private readonly onUsage: () => void) {
    this.#header = maskSecrets(`--- Prompt ---\n${prompt}\n\n--- ${adapter.name} ---\n`);
  }

  push(maskedText: string): string {
    const lines = maskedText.split("\n");
    lines[0] = this.#partialLine + lines[0];
    this.#partialLine = lines.at(-1)!.length > MAX_EVENT_LENGTH ? "" : lines.pop()!;
    const text = this.#header + lines.map((line) => this.#convertLine(line)).join("");
    this.#header = "";
    return text;
  }

  end(): string {
    return this.push(this.#partialLine && "\n");
  }

  #convertLine(line: string): string {
    const event = this.#parseLine(line);
    if (!event) {
      this.plainTail = `${this.plainTail}${line}\n`.slice(-MAX_TAIL_LENGTH);
      return `${line}\n`;
    }
    if (event.error !== undefined) this.error = maskSecrets(event.error).slice(0, MAX_TAIL_LENGTH);
    this.isOverBudget ||= !!event.isOverBudget;
    if (event.usage) {
      this.usage = addUsage(this.usage, event.usage);
      this.onUsage();
    }
    // JSON escapes can hide a secret from the first masking.
    return maskSecrets(event.text ?? "");
  }

  #parseLine(line: string): AgentEvent | undefined {
    if (!line.startsWith("{")) return undefined;
    try {
      return this.adapter.parseEvent(toObject(JSON.parse(line)));
    } catch (error) {
      if (error instanceof SyntaxError) return undefined;
      throw error;
    }
  }
}
