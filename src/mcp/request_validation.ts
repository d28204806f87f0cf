import type { JSONRPCErrorResponse, JSONRPCMessage } from "@modelcontextprotocol/server";

export const PARSE_ERROR = -32700;
export const INVALID_REQUEST = -32600;
const INVALID_PARAMS = -32602;

type JsonObject = Record<string, unknown>;

/**
 * Returns an error response if `message` is a malformed request. The SDK drops some malformed requests, which leaves
 * the client waiting, and reports the others as internal errors.
 */
export function validateRequest(message: JSONRPCMessage): JSONRPCErrorResponse | undefined {
  if (!("id" in message) || "result" in message || "error" in message) return undefined;
  const { jsonrpc: _, id, method, params = {}, ...unknownMembers } = message as JsonObject;
  const hasId = typeof id === "string" || Number.isSafeInteger(id);
  const createErrorResponse = (code: number, message: string): JSONRPCErrorResponse => (
    { jsonrpc: "2.0", id: hasId ? id as string | number : undefined, error: { code, message } }
  );
  if (!hasId || typeof method !== "string" || Object.keys(unknownMembers).length > 0) {
    return createErrorResponse(
      INVALID_REQUEST,
      "A request has only jsonrpc, an id (a string or an integer), method and params.",
    );
  }
  if (!isObject(params) || !isObject(params._meta ?? {})) {
    return createErrorResponse(INVALID_PARAMS, "params and its _meta must be objects.");
  }
  if (method !== "tools/call" || (typeof params.name === "string" && isObject(params.arguments ?? {}))) {
    return undefined;
  }
  return createErrorResponse(INVALID_PARAMS, "tools/call takes the tool's name, and its arguments as an object.");
}

/** Deletes null `params`, `arguments`, `_meta` and `cursor` members: some clients send null for omitted values. */
export function dropNulls(message: JSONRPCMessage): void {
  const request = message as JsonObject;
  if (request.params === null) delete request.params;
  const { params } = request;
  for (const key of ["arguments", "_meta", "cursor"]) if (isObject(params) && params[key] === null) delete params[key];
}

function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
