import type { IncomingMessage } from "node:http";
import { SECOND } from "../base/time.ts";
import { signMessage } from "./token.ts";

export const HOSTNAME = "127.0.0.1";
export const IDENTITY_PATH = "/identity";

export interface Identity {
  name: "istok";
  proof: string;
}

export function formatOrigin(port: number): string {
  return `http://${HOSTNAME}:${port}`;
}

/** The signature covers `port`, so that a program cannot relay the response of an Istok on another port. */
export function buildIdentity(token: string, port: number, challenge: string): Identity {
  return { name: "istok", proof: signMessage(token, `identity ${port} ${challenge}`) };
}

/** Identifies the server on `port`. It is untrusted, so `token` is never sent to it. */
export async function identifyPortOwner(port: number, token: string): Promise<"ours" | "other_database" | "stranger"> {
  const challenge = crypto.randomUUID();
  // `fetch` would follow HTTP_PROXY, and fail on a DENO_CERT or DENO_TLS_CA_STORE that is meant for another program.
  const [{ get }, { connect }, { json }] = await Promise.all([
    import("node:http"),
    import("node:net"),
    import("node:stream/consumers"),
  ]);
  const options = { createConnection: () => connect(port, HOSTNAME), signal: AbortSignal.timeout(2 * SECOND) };
  try {
    const url = `${formatOrigin(port)}${IDENTITY_PATH}?challenge=${challenge}`;
    const response = await new Promise<IncomingMessage>((resolve, reject) =>
      get(url, options, resolve).on("error", reject)
    );
    const { name, proof } = await json(response) as Identity;
    if (name !== "istok") return "stranger";
    return proof === buildIdentity(token, port, challenge).proof ? "ours" : "other_database";
  } catch {
    return "stranger";
  }
}
