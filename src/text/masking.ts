import { COMMAND_ANCHOR, findCommandSecrets, findSecretArguments } from "./secrets/arguments.ts";
import { ASSIGNMENT_ANCHOR, findAssignedSecrets } from "./secrets/assignments.ts";
import { CONNECTION_ANCHOR, findConnectionSecrets } from "./secrets/connection_strings.ts";
import { findFingerprintSpans } from "./secrets/fingerprints.ts";
import { findPartialPatternStart, findSecretsByPattern, MAX_SECRET_LENGTH } from "./secrets/patterns.ts";
import { loadKnownSecrets } from "./secrets/registry.ts";
import { findLiteralSpans, MASK, maskSpans, mergeSpans, type Span, type Syntax } from "./secrets/spans.ts";
import { MIN_SECRET_LENGTH } from "./secrets/values.ts";

export { MASK };
export { extractSecretValues, isSecretName } from "./secrets/variables.ts";

const CONFIG_FILE =
  /(?:\.(?:ya?ml|toml|ini|cfg|conf|cnf|properties|env|tfvars)(?:\.(?:example|sample|dist|local))?|(?:^|\/)(?:\.env[\w.-]*|\.(?:npm|pypi|yarn)rc|credentials))$/i;
const BLOCK_SCALAR_END = /: [|>][-+]?\r?\n(?:[ \t].*\r?\n)*[ \t]$/;
const TRANSLATION_FILE = /(?:^|\/)(?:locales?|i18n|l10n|lang|translations?)\/|(?:^|\/)messages[\w-]*\.\w+$/i;

/**
 * Masks the secrets that the process knows, the literal `secrets`, and whatever has the format or the context of a
 * secret. Preserves line numbers.
 */
export function maskSecrets(text: string, secrets: readonly string[] = [], syntax: Syntax = "text"): string {
  return text.length < MIN_SECRET_LENGTH && secrets.length === 0
    ? text
    : maskSpans(text, findSecrets(text, secrets, syntax));
}

/** Masks the content of the file at `path`, whose name tells its syntax. */
export function maskFileText(path: string, text: string): string {
  return maskSecrets(text, [], getFileSyntax(path));
}

export function getFileSyntax(path: string): Syntax {
  return CONFIG_FILE.test(path) && !TRANSLATION_FILE.test(path) ? "config" : "text";
}

/** Masks a program's arguments, in which a flag identifies the next argument as a secret. */
export function maskArguments(argv: readonly string[], secrets: readonly string[] = []): string[] {
  const maskedArgv = [...argv];
  for (const { index, offset } of findSecretArguments(argv, "command")) {
    maskedArgv[index] = argv[index].slice(0, offset) + MASK;
  }
  return maskedArgv.map((arg) => maskSecrets(arg, secrets, "command"));
}

/** Returns the secrets in `argv` that are long enough to be masked wherever the program prints them. */
export function extractArgumentSecrets(argv: readonly string[]): string[] {
  return [
    ...findSecretArguments(argv, "command").map(({ index, offset }) => argv[index].slice(offset)),
    ...argv.flatMap((arg) => findSecrets(arg, [], "command").map((span) => arg.slice(...span))),
  ].filter((secret) => secret.length >= MIN_SECRET_LENGTH);
}

/** Returns the sorted, disjoint spans of the secrets in `text`. */
export function findSecrets(text: string, secrets: readonly string[], syntax: Syntax): Span[] {
  const { values, fingerprints } = loadKnownSecrets();
  const spans = findSecretsByPattern(text).concat(
    findAssignedSecrets(text, syntax),
    findCommandSecrets(text, syntax),
    findConnectionSecrets(text),
    findLiteralSpans(text, values),
    findLiteralSpans(text, secrets),
  );
  for (const fingerprint of fingerprints) for (const span of findFingerprintSpans(text, fingerprint)) spans.push(span);
  return spans.length > 1 ? mergeSpans(spans) : spans;
}

/** Returns the offset of a possible secret that more input could complete or extend, or `text.length` if none. */
export function findPartialSecretStart(text: string, secrets: readonly string[]): number {
  const { values, fingerprints } = loadKnownSecrets();
  const lineStart = Math.max(text.lastIndexOf("\n") + 1, text.length - MAX_SECRET_LENGTH);
  // The name of a value, or the program of an argument, may be on an earlier line.
  const isContinuation = /\bvalue\W|^\s+-/.test(text.slice(lineStart, lineStart + 80)) ||
    BLOCK_SCALAR_END.test(text.slice(Math.max(0, lineStart - 512), lineStart + 1));
  const starts = [ASSIGNMENT_ANCHOR, COMMAND_ANCHOR, CONNECTION_ANCHOR]
    .map((anchor) => text.slice(lineStart).search(anchor))
    .map((offset) => isContinuation ? lineStart : offset < 0 ? text.length : lineStart + offset);
  return Math.min(
    findPartialPatternStart(text),
    ...starts,
    ...[...values, ...secrets].map((secret) => findPartialMatchStart(text, secret)),
    // A fingerprint does not recognize a prefix. None is of a string with a line break.
    ...Array.from(fingerprints, ({ length }) => Math.max(lineStart, text.length - length + 1)),
  );
}

/** Returns the index of a suffix of `text` that is a prefix of `secret`, or `text.length` if there is none. */
function findPartialMatchStart(text: string, secret: string): number {
  let index = text.indexOf(secret[0], text.length - secret.length + 1);
  while (index >= 0 && !secret.startsWith(text.slice(index))) index = text.indexOf(secret[0], index + 1);
  return index < 0 ? text.length : index;
}
