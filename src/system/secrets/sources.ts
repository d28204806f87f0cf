import type { DataPaths } from "../../base/data_paths.ts";
import { MIB } from "../../base/limits.ts";
import { basename, dirname, isWithinDirectory } from "../../base/paths.ts";
import { decodeText } from "../../text/format.ts";
import type { Fingerprint } from "../../text/secrets/fingerprints.ts";
import { registerSecretSource } from "../../text/secrets/registry.ts";
import { extractDotenvSecrets, extractSecretValues } from "../../text/secrets/variables.ts";
import { readTextIfPresent, statIfPresent } from "../fs/files.ts";
import { findGitLocation } from "../git/worktrees.ts";
import { findDotenvFiles, listDotenvFiles } from "./dotenv_search.ts";

const TEMPLATE_FILE = /\b(?:example|sample|template|tpl|dist|defaults?)\b/i;

/** That of the store that was opened last. It decides only how long a search for `.env` files takes. */
let cacheDirectory: string | undefined;

/** Has the secrets in the process's environment masked from now on. */
export function registerEnvironmentSecrets(): void {
  registerSecretSource("environment", () => ({ values: extractSecretValues(Deno.env.toObject()) }));
}

/** Has the secrets that were erased from the store at `paths` masked from now on. */
export function registerErasedSecrets(paths: DataPaths): void {
  cacheDirectory = paths.scanCache;
  registerSecretSource(paths.erasedSecrets, () => ({ fingerprints: loadErasedFingerprints(paths) }));
}

export function loadErasedFingerprints(paths: DataPaths): Fingerprint[] {
  return JSON.parse(readTextIfPresent(paths.erasedSecrets) || "[]");
}

/** Has the secrets in the `.env` files of each of `checkouts`, and above it in its repository, masked from now on. */
export function registerCheckoutSecrets(...checkouts: (string | null)[]): void {
  for (const checkout of checkouts) {
    if (checkout) registerSecretSource(checkout, () => ({ values: loadCheckoutSecrets(checkout) }));
  }
}

function loadCheckoutSecrets(checkout: string): string[] {
  const paths = findDotenvFiles(checkout, cacheDirectory);
  const root = readOrDefault(() => findGitLocation(checkout)?.root, undefined) ?? checkout;
  for (let directory = checkout; directory !== root && isWithinDirectory(root, directory);) {
    paths.push(...listDotenvFiles(directory = dirname(directory)));
  }
  return paths.flatMap(loadDotenvSecrets).filter((value) => value !== basename(checkout));
}

function loadDotenvSecrets(path: string): string[] {
  const text = readOrDefault(() => {
    // Password managers mount `.env` as a named pipe, and reading one would block.
    const info = statIfPresent(path);
    if (!info?.isFile || info.size > MIB) return "";
    return decodeText(Deno.readFileSync(path));
  }, "");
  return extractDotenvSecrets(text, TEMPLATE_FILE.test(basename(path)));
}

/** A command cannot print a file that this user cannot read either. */
function readOrDefault<Value>(read: () => Value, defaultValue: Value): Value {
  try {
    return read();
  } catch {
    return defaultValue;
  }
}
