/** A scripted model that speaks the Anthropic, OpenAI and Gemini streaming APIs on loopback. */

export type ModelStep =
  | { kind: "write"; path: string; content: string }
  | { kind: "istok"; tool: string; input: Record<string, unknown> }
  | { kind: "text" };

/** Chooses the next step from a request's body and the number of tool results in its conversation. */
export type ModelScript = (body: string, resultCount: number) => Promise<ModelStep>;

interface ToolCall {
  name: string;
  namespace?: string;
  input: Record<string, unknown>;
}

const FINAL_TEXT = "The scripted model has finished.";
/** Each response reports this usage. */
const [INPUT_TOKENS, OUTPUT_TOKENS] = [1000, 50];

/** Serves until it is shut down. It is also the agents' HTTP proxy, and rejects every request for another host. */
export function startScriptedModel(script: ModelScript): Deno.HttpServer<Deno.NetAddr> {
  return Deno.serve({ hostname: "127.0.0.1", port: 0, onListen: () => {} }, async (request) => {
    if (request.method !== "POST" || !request.url.startsWith("http://127.0.0.1:")) {
      return new Response(null, { status: 404 });
    }
    const [{ pathname }, body] = [new URL(request.url), await request.text()];
    // A request without tools, such as one for a title, only gets text.
    const selectStep = async (resultPattern: RegExp): Promise<ModelStep> =>
      JSON.parse(body).tools?.length ? await script(body, body.match(resultPattern)?.length ?? 0) : { kind: "text" };
    if (pathname.endsWith("/messages")) return respondAsAnthropic(body, await selectStep(/"type":"tool_result"/g));
    if (pathname.endsWith("/responses")) return respondAsOpenAi(await selectStep(/"type":"function_call_output"/g));
    if (pathname.endsWith(":streamGenerateContent")) return respondAsGemini(await selectStep(/"functionResponse":/g));
    return new Response(null, { status: 404 });
  });
}

function createEventStream(events: Record<string, unknown>[]): Response {
  const lines = events.map((event) =>
    `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`
  );
  return new Response(lines.join(""), { headers: { "content-type": "text/event-stream" } });
}

/** Claude Code, opencode and Copilot CLI name their tools differently. */
function buildAnthropicCall(body: string, step: ModelStep): ToolCall | undefined {
  if (step.kind === "text") return undefined;
  const prefix = /"name":"(istok[_-])task_done"/.exec(body)?.[1] ?? "mcp__istok__";
  if (step.kind === "istok") return { name: prefix + step.tool, input: step.input };
  const { path, content } = step;
  if (prefix === "istok-") return { name: "create", input: { path, file_text: content } };
  if (prefix === "istok_") return { name: "write", input: { filePath: path, content } };
  return { name: "Write", input: { file_path: path, content } };
}

function respondAsAnthropic(body: string, step: ModelStep): Response {
  const call = buildAnthropicCall(body, step);
  const id = crypto.randomUUID();
  const usage = { input_tokens: INPUT_TOKENS, output_tokens: OUTPUT_TOKENS };
  const message = { id, type: "message", role: "assistant", model: JSON.parse(body).model, content: [], usage };
  return createEventStream([
    { type: "message_start", message },
    {
      type: "content_block_start",
      index: 0,
      content_block: call ? { type: "tool_use", id, name: call.name, input: {} } : { type: "text", text: "" },
    },
    {
      type: "content_block_delta",
      index: 0,
      delta: call
        ? { type: "input_json_delta", partial_json: JSON.stringify(call.input) }
        : { type: "text_delta", text: FINAL_TEXT },
    },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ]);
}

function respondAsOpenAi(step: ModelStep): Response {
  const call: ToolCall | undefined = step.kind === "istok"
    ? { namespace: "mcp__istok", name: step.tool, input: step.input }
    : step.kind === "write"
    ? { name: "exec_command", input: { cmd: `cat >'${step.path}' <<'END'\n${step.content}END`, login: false } }
    : undefined;
  const id = crypto.randomUUID();
  const item = call
    ? {
      type: "function_call",
      call_id: id,
      namespace: call.namespace,
      name: call.name,
      arguments: JSON.stringify(call.input),
    }
    : { type: "message", id, role: "assistant", content: [{ type: "output_text", text: FINAL_TEXT }] };
  const usage = {
    input_tokens: INPUT_TOKENS,
    output_tokens: OUTPUT_TOKENS,
    total_tokens: INPUT_TOKENS + OUTPUT_TOKENS,
  };
  return createEventStream([
    { type: "response.created", response: { id } },
    { type: "response.output_item.done", item },
    { type: "response.completed", response: { id, usage } },
  ]);
}

function respondAsGemini(step: ModelStep): Response {
  const part = step.kind === "istok"
    ? { functionCall: { name: `mcp_istok_${step.tool}`, args: step.input } }
    : step.kind === "write"
    ? { functionCall: { name: "write_file", args: { file_path: step.path, content: step.content } } }
    : { text: FINAL_TEXT };
  return createEventStream([{
    candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }],
    usageMetadata: {
      promptTokenCount: INPUT_TOKENS,
      candidatesTokenCount: OUTPUT_TOKENS,
      totalTokenCount: INPUT_TOKENS + OUTPUT_TOKENS,
    },
  }]);
}
