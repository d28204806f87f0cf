import { getFileSyntax, maskArguments, maskSecrets } from "./masking.ts";

const STRUCTURAL_KEY =
  /(?:^|_)(?:ids?|at|commit|hash|sha256|fingerprint|manifest|kind|status|state|outcome|level|delivery|format|table|root|checkout)$|^(?:blockers|parents|written_by|superseded_by|removed_checks)$/;

/** A large document repeats a few keys. */
const MAX_CACHED_KEYS = 1000;
const structuralByKey = new Map<string, boolean>();

/** Whether the field or column `key` holds IDs, hashes, times, enum values or local directories, which must not change. */
export function isStructuralKey(key: string): boolean {
  let isStructural = structuralByKey.get(key);
  if (isStructural === undefined) {
    isStructural = STRUCTURAL_KEY.test(key);
    if (structuralByKey.size < MAX_CACHED_KEYS) structuralByKey.set(key, isStructural);
  }
  return isStructural;
}

/**
 * Returns `value` with each string in its arrays and plain objects masked. `key` is the name of `value`. The parts that
 * have no secret are not copied.
 */
export function maskDocument<Value>(value: Value, key = ""): Value {
  if (typeof value === "string") {
    return isStructuralKey(key) ? value : maskSecrets(value, [], key === "command" ? "command" : "text") as Value;
  }
  if (Array.isArray(value)) {
    const isArgv = key === "argv" && value.every((arg) => typeof arg === "string");
    const elements = isArgv ? maskArguments(value) : value.map((element) => maskDocument(element, key));
    return elements.every((element, index) => element === value[index]) ? value : elements as Value;
  }
  if (!isPlainObject(value)) return value;
  let masked: Record<string, unknown> | undefined;
  for (const name in value) {
    const child = maskField(value, key, name, value[name]);
    if (child !== value[name]) (masked ??= { ...value })[name] = child;
  }
  // A command that lost an argument must not be run.
  if (masked?.masked === false) masked.masked = true;
  return (masked ?? value) as Value;
}

function maskField(parent: Record<string, unknown>, parentKey: string, name: string, value: unknown): unknown {
  if (typeof value !== "string") return typeof value === "object" ? maskDocument(value, name) : value;
  if (isStructuralKey(name)) return value;
  if (parentKey === "env") return maskSecrets(`${name}=${value}`, [], "config").replace(/^[^=]*=/, "");
  // A snippet of a file.
  return typeof parent.path === "string"
    ? maskSecrets(value, [], getFileSyntax(parent.path))
    : maskDocument(value, name);
}

function isPlainObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && [Object.prototype, null].includes(Object.getPrototypeOf(value));
}
