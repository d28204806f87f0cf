import type { HonoRequest } from "hono";
import { getErrorMessage, IstokError, UsageError } from "../base/errors.ts";
import { OPERATIONS } from "../ops/catalog.ts";
import { type InputErrorOptions, parseInput } from "../ops/framework/input.ts";
import { type Catalog, type InputOf, isExposed, type Operation } from "../ops/framework/operation.ts";
import type { OperationContext } from "../ops/framework/operation_context.ts";
import { WEB_OPERATIONS } from "../ops/web_catalog.ts";
import { truncateToLine } from "../text/format.ts";
import { describeForm } from "./forms.ts";
import { IDEMPOTENCY_HEADER, type IdempotencyGuard } from "./idempotency.ts";
import { API_HINT, createErrorResponse, createResultResponse } from "./responses.ts";

const CATALOG = { ...OPERATIONS, ...WEB_OPERATIONS } satisfies Catalog;

const HINT_FORMAT_HEADER = "Istok-Hint-Format";
const INPUT_ERROR_OPTIONS: InputErrorOptions = {
  frontEnd: "http",
  formatFieldName: (key) => key,
  hint: "Correct it and send it again.",
};

export type ApiName = keyof typeof CATALOG;
type LoadedOperation<Name extends ApiName> = Awaited<ReturnType<typeof CATALOG[Name]>>["default"];
export type ApiResult<Name extends ApiName> = Awaited<ReturnType<LoadedOperation<Name>["run"]>>;
export type ApiArguments<Name extends ApiName> = Partial<InputOf<LoadedOperation<Name>["input"]>>;

/** Runs the operation `name`. Read operations take GET with a query string; all others take POST with JSON. */
export async function handleOperationRequest(
  name: string,
  request: HonoRequest,
  context: OperationContext,
  idempotency: IdempotencyGuard,
): Promise<Response> {
  const operation = await loadExposedOperation(name);
  const method = operation.effect === "read" ? "GET" : "POST";
  if (request.method !== method) {
    const error = new UsageError(`${name} takes ${method}, not ${request.method}.`, API_HINT);
    return createErrorResponse(error, { status: 405, headers: { Allow: method } });
  }
  const rawInput = method === "GET" ? parseQuery(request) : await readJsonBody(request);
  const input = parseInput(operation.input, rawInput, INPUT_ERROR_OPTIONS);
  const key = method === "POST" ? request.header(IDEMPOTENCY_HEADER) : undefined;
  const run = (context: OperationContext): unknown => operation.run(input, context);
  // A retry may carry the revision that its first attempt created.
  const requestIdentity = [request.path, { ...input, expected_revision: undefined }];
  const result = key ? await idempotency.runOnce(context, { key, request: requestIdentity, run }) : await run(context);
  return createResultResponse(result, request.header(HINT_FORMAT_HEADER) === "parts");
}

/** Responds with the fields of the operation `name`, and their defaults given the values in the query string. */
export async function handleFormRequest(name: string, request: HonoRequest): Promise<Response> {
  return createResultResponse(describeForm(await loadExposedOperation(name), parseQuery(request)), true);
}

async function loadExposedOperation(name: string): Promise<Operation> {
  const operation = Object.hasOwn(CATALOG, name) && (await (CATALOG as Catalog)[name]()).default;
  if (operation && isExposed(operation, "http")) return operation;
  const hint = operation ? `Run \`istok ${name}\` in a terminal.` : API_HINT;
  throw new IstokError("not_found", `The web API has no "${truncateToLine(name, 80)}".`, hint);
}

function parseQuery(request: HonoRequest): Record<string, unknown> {
  const entries = Object.entries(request.queries());
  return Object.fromEntries(entries.map(([key, values]) => [key, values?.length === 1 ? values[0] : values]));
}

async function readJsonBody(request: HonoRequest): Promise<Record<string, unknown>> {
  const text = await request.text();
  try {
    const body = JSON.parse(text || "{}");
    if (typeof body === "object" && body !== null && !Array.isArray(body)) return body;
  } catch (error) {
    throw new UsageError(`The body is not JSON: ${getErrorMessage(error)}`, API_HINT);
  }
  throw new UsageError("The body must be a JSON object.", API_HINT);
}
