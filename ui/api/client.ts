import type { ApiArguments, ApiName, ApiResult } from "../../src/http/operations.ts";
import type { HttpErrorReport } from "../../src/http/responses.ts";
import { token } from "./session.ts";

export type { ApiName, ApiResult };

/** The arguments of an operation, and the ID of the project to run it in. */
export type Arguments<Name extends ApiName> = ApiArguments<Name> & { project?: string };

export class ApiError extends Error {
  constructor(readonly report: Pick<HttpErrorReport, "message" | "hint"> & Partial<HttpErrorReport>) {
    super(report.message);
  }
}

const UNREACHABLE_ERROR = { message: "The Istok server is not responding.", hint: "Start it again with `istok ui`." };

function throwUnreachableError(): never {
  throw new ApiError(UNREACHABLE_ERROR);
}

/** Sends a request to `/api/<path>`. Throws ApiError if the server is unreachable or the response is not OK. */
export async function sendRequest(path: string, init: RequestInit = {}): Promise<Response> {
  const sentToken = token.peek();
  const headers = { ...init.headers, "Authorization": `Bearer ${sentToken}`, "Istok-Hint-Format": "parts" };
  const response = await fetch(`/api/${path}`, { ...init, headers }).catch(throwUnreachableError);
  if (response.ok) return response;
  if (response.status === 401 && token.peek() === sentToken) token.value = null;
  throw new ApiError((await response.json()).error);
}

export function buildQueryPath<Name extends ApiName>(name: Name, { project, ...input }: Arguments<Name>): string {
  const pairs = Object.entries(input).flatMap(([key, value]) => [value ?? []].flat().map((item) => [key, `${item}`]));
  return `${buildOperationPath(name, project)}?${new URLSearchParams(pairs)}`;
}

export function runQuery<Name extends ApiName>(name: Name, input: Arguments<Name>): Promise<ApiResult<Name>> {
  return fetchResult(buildQueryPath(name, input));
}

/** Runs a write operation. The server applies the requests that share an idempotencyKey at most once. */
export function runMutation<Name extends ApiName>(
  name: Name,
  { project, ...input }: Arguments<Name>,
  idempotencyKey: string,
): Promise<ApiResult<Name>> {
  const init = { method: "POST", body: JSON.stringify(input), headers: { "Idempotency-Key": idempotencyKey } };
  return fetchResult(buildOperationPath(name, project), init);
}

export async function fetchResult<Result>(path: string, init?: RequestInit): Promise<Result> {
  return (await (await sendRequest(path, init)).json().catch(throwUnreachableError)).result;
}

export function buildOperationPath(name: string, project: string | undefined): string {
  return (project ? `projects/${project}/` : "") + name.replaceAll(" ", "/");
}

/** Returns true if error means that an earlier request with the same idempotency key was applied. */
export function isAlreadyApplied(error: unknown): boolean {
  return error instanceof ApiError && !!error.report.details?.already_applied;
}

export function isRevisionConflict(error: unknown): boolean {
  return error instanceof ApiError && error.report.code === "revision_conflict";
}
