import type { OperationContext } from "../../ops/framework/operation_context.ts";
import { getByteLength } from "../../text/format.ts";
import type { Tool } from "../tools/registry.ts";
import { isWithinLimit, type ResponseFormatter, type UntruncatedResponse } from "./formatter.ts";
import { formatToolCall } from "./hints.ts";

/** Runs `tool`. If a paged result is too large, reruns it with a smaller `limit`, so that the next offset is correct. */
export async function runWithinSizeLimit(
  tool: Tool,
  requestedInput: Record<string, unknown>,
  context: OperationContext,
  formatter: ResponseFormatter,
): Promise<{ result: unknown; response: UntruncatedResponse }> {
  const { operation, fields } = tool;
  const isPaged = operation.effect === "read" && "limit" in fields && "offset" in fields;
  for (let input = requestedInput;;) {
    const result = await operation.run(input, context) as object;
    const entryCount = Math.max(0, ...Object.values(result).filter(Array.isArray).map((list) => list.length));
    // A text view includes the next page; JSON needs a `next` field, since `limit` differs from the requested one.
    const next = input !== requestedInput &&
      {
        next: formatToolCall(tool.name, {
          ...requestedInput,
          offset: Number(requestedInput.offset ?? 0) + Number(input.limit),
        }),
      };
    const response = formatter.formatResult(tool, { ...result, ...next }, input);
    const displayedCount = Math.min(entryCount, Number(input.limit ?? entryCount));
    if (!isPaged || displayedCount <= 1 || isWithinLimit(response)) return { result, response };
    input = {
      ...requestedInput,
      limit: Math.max(1, Math.floor(displayedCount * 0.9 * response.limit / getByteLength(response.text))),
    };
  }
}
