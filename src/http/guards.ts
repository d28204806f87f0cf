import type { MiddlewareHandler } from "hono";
import { secureHeaders } from "hono/secure-headers";
import { IstokError } from "../base/errors.ts";
import { createUnauthorizedResponse } from "./responses.ts";
import { isSameSecret, loadToken } from "./token.ts";

// Any port is allowed, since a tunnel may forward the UI to a different one.
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost)(:\d+)?$/i;
const SELF = ["'self'"];
const NONE = ["'none'"];

export const securityHeaders: MiddlewareHandler = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: NONE,
    scriptSrc: SELF,
    styleSrc: SELF,
    imgSrc: SELF,
    fontSrc: SELF,
    connectSrc: SELF,
    baseUri: NONE,
    formAction: NONE,
    frameAncestors: NONE,
    requireTrustedTypesFor: ["'script'"],
  },
  xFrameOptions: "DENY",
  strictTransportSecurity: false,
});

/** Rejects cross-origin requests, and requests with a non-loopback Host header (DNS rebinding). */
export const requireSameOrigin: MiddlewareHandler = (context, next) => {
  const { host = "", origin } = context.req.header();
  if (LOOPBACK_HOST.test(host) && (origin === undefined || origin === `http://${host}`)) return next();
  const hint = "Open the link that `istok ui` prints.";
  throw new IstokError("forbidden", "The request names another site as its Host or Origin.", hint);
};

export function requireToken(tokenFile: string): MiddlewareHandler {
  return async (context, next) => {
    const [, providedToken = ""] = /^Bearer +(\S+)$/i.exec(context.req.header("Authorization") ?? "") ?? [];
    if (!isSameSecret(providedToken, loadToken(tokenFile))) {
      return createUnauthorizedResponse("The token is missing or wrong.");
    }
    await next();
    context.res.headers.set("Cache-Control", "no-store");
  };
}
