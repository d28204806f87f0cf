import type { Usage } from "../../../domain/dispatch/attempts.ts";

/** One attempt, as an adapter sees it. */
export interface AgentInvocation {
  checkout: string;
  /** A path that the adapter may create. It is removed after the attempt. */
  tempDirectory: string;
  /** The command that starts Istok's MCP server for this attempt, and the variables that it needs. */
  server: { command: string; args: string[]; env: Record<string, string> };
  /** The user's `--agent-arg` values. */
  extraArgs: string[];
  /** The most that this attempt may cost, in USD. */
  budgetUsd: number | undefined;
}

export interface AgentCommand {
  /** The program reads its prompt from standard input. */
  argv: string[];
  env?: Record<string, string>;
}

/** The content of one line of an agent's JSON output. */
export interface AgentEvent {
  /** The text for the transcript, including any line break. */
  text?: string;
  /** Added to the attempt's usage. */
  usage?: Usage;
  /** The error with which the agent gave up. */
  error?: string;
  isOverBudget?: boolean;
}

export type JsonObject = Record<string, unknown>;

/** Starts one kind of agent without changing the user's configuration, and reads its output. */
export interface AgentAdapter {
  name: string;
  /** What the agent may do. It completes "NAME may …". */
  permissions: string;
  /** Whether the agent gets Istok's MCP tools. */
  hasTools: boolean;
  /** `running`: during the attempt, so the dispatcher enforces the budget. `final`: only at its end. */
  costReport: "running" | "final" | "none";
  buildCommand(invocation: AgentInvocation): AgentCommand;
  /** Returns undefined for an unknown event, which the transcript keeps as it is. */
  parseEvent(event: JsonObject): AgentEvent | undefined;
}

export function toObject(value: unknown): JsonObject {
  return typeof value === "object" && value !== null ? value as JsonObject : {};
}

/** Returns a string as it is, the text of MCP content blocks, and any other value as JSON. */
export function toText(value: unknown): string {
  if (Array.isArray(value)) return value.map((block) => toText(toObject(block).text ?? block)).join("\n");
  return typeof value === "string" ? value : JSON.stringify(value ?? undefined) ?? "";
}

/** Sums each kind of value. Anything but a non-negative number counts as not reported. */
export function buildUsage(inputTokens: unknown[], outputTokens: unknown[], costUsd?: unknown): Usage {
  const sumValues = (values: unknown[], isValid: (value: unknown) => boolean): number | null => {
    const numbers = values.filter((value): value is number => isValid(value) && Number(value) >= 0);
    return numbers.length > 0 ? numbers.reduce((sum, value) => sum + value) : null;
  };
  return {
    input_tokens: sumValues(inputTokens, Number.isSafeInteger),
    output_tokens: sumValues(outputTokens, Number.isSafeInteger),
    cost_usd: sumValues([costUsd], Number.isFinite),
  };
}

export function formatToolCall(name: unknown, input: unknown): string {
  return `> ${toText(name)} ${toText(input)}\n`;
}

export function formatToolResult(output: unknown): string {
  const text = toText(output).trimEnd();
  return text && `${text.replace(/^/gm, "  ")}\n`;
}

export function createErrorEvent(error: unknown): AgentEvent {
  return { text: `Error: ${toText(error)}\n`, error: toText(error) };
}
