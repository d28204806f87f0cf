import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { IstokError } from "../base/errors.ts";
import { citeCommand, createHint } from "../base/hints.ts";
import { MIB } from "../base/limits.ts";
import { findArtifact } from "../domain/run/artifacts.ts";
import type { OperationContext } from "../ops/framework/operation_context.ts";
import { toIstokError } from "../store/errors.ts";
import { serveAsset } from "./assets.ts";
import type { ChangeFeed } from "./changes.ts";
import { requireSameOrigin, requireToken, securityHeaders } from "./guards.ts";
import { IdempotencyGuard } from "./idempotency.ts";
import { buildIdentity, IDENTITY_PATH } from "./identity.ts";
import { handleFormRequest, handleOperationRequest } from "./operations.ts";
import { createErrorResponse, createResultResponse, createUnauthorizedResponse } from "./responses.ts";
import { TicketValidator } from "./tickets.ts";
import { loadToken } from "./token.ts";

/** Large enough for an operation's few text fields at their size limit, JSON-escaped. */
const MAX_BODY_MIB = 16;

export interface AppOptions {
  /** The directory of the built frontend. */
  assetDirectory: URL;
  changes: ChangeFeed;
  getPort(): number;
  createContext(project?: string): OperationContext;
}

export function createApp({ assetDirectory, changes, getPort, createContext }: AppOptions): Hono {
  const { paths: { database, uiToken }, clock } = createContext();
  const tickets = new TicketValidator(clock);
  const idempotency = new IdempotencyGuard();
  const handleOperation = (honoContext: Context): Promise<Response> => {
    const { name, project } = honoContext.req.param();
    return handleOperationRequest(name.replaceAll("/", " "), honoContext.req, createContext(project), idempotency);
  };

  return new Hono()
    .onError((error) => createErrorResponse(toIstokError(error, database)))
    .use(securityHeaders, requireSameOrigin)
    .get(
      IDENTITY_PATH,
      ({ req }) => Response.json(buildIdentity(loadToken(uiToken), getPort(), req.query("challenge") ?? "")),
    )
    .post("/tickets/:ticket", ({ req }) => {
      const token = loadToken(uiToken);
      return tickets.redeemTicket(req.param("ticket"), token)
        ? createResultResponse({ token })
        : createUnauthorizedResponse("The link is expired, already used or invalid.");
    })
    .use("/api/*", requireToken(uiToken), bodyLimit({ maxSize: MAX_BODY_MIB * MIB, onError: rejectOversizedBody }))
    .get("/api/changes", () => changes.subscribe(loadToken(uiToken)))
    .get("/api/artifacts/:id", ({ req }) => serveArtifact(req.param("id"), createContext()))
    .get("/api/forms/:name{.+}", ({ req }) => handleFormRequest(req.param("name").replaceAll("/", " "), req))
    .get("/api/projects", ({ req }) => handleOperationRequest("project list", req, createContext(), idempotency))
    .all("/api/projects/:project/:name{.+}", handleOperation)
    .all("/api/:name{.+}", handleOperation)
    .get("*", ({ req }) => serveAsset(assetDirectory, req.path));
}

function rejectOversizedBody(): never {
  throw new IstokError("limit_exceeded", `The request is over the limit of ${MAX_BODY_MIB} MiB.`, "Send less text.");
}

/** Serves the artifact as an octet-stream attachment, so that a browser never renders or runs it in this origin. */
async function serveArtifact(reference: string, context: OperationContext): Promise<Response> {
  const { id, run_id, name } = await context.read((tx) => findArtifact(tx, reference));
  const file = await Deno.open(context.paths.getArtifactPath(run_id, id)).catch(() => {
    throw new IstokError(
      "not_found",
      `The file of ${name} is missing from this store.`,
      createHint`See ${citeCommand("run artifact verify", { artifact_id: id })}.`,
    );
  });
  const encodedName = encodeURIComponent(name).replace(
    /['()*]/g,
    (character) => `%${character.charCodeAt(0).toString(16)}`,
  );
  return new Response(file.readable, {
    headers: {
      "Content-Type": "application/octet-stream",
      "Content-Disposition": `attachment; filename*=UTF-8''${encodedName}`,
    },
  });
}
