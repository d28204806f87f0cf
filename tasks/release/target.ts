import { join } from "node:path";
import { parseArgs } from "node:util";
import { DIST } from "../support/project.ts";

const TARGETS = [
  "x86_64-unknown-linux-gnu",
  "aarch64-unknown-linux-gnu",
  "x86_64-apple-darwin",
  "aarch64-apple-darwin",
];

/** Returns the value of `--target`, which defaults to the current platform. */
export function parseTargetFlag(): string {
  const options = { target: { type: "string", default: Deno.build.target } } as const;
  const { target } = parseArgs({ args: Deno.args, options }).values;
  if (!TARGETS.includes(target)) {
    throw new Error(`Istok is not built for ${target}. Choose from ${TARGETS.join(", ")}.`);
  }
  return target;
}

export function getBinaryPath(target: string): string {
  return join(DIST, target, "istok");
}
