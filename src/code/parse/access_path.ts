/**
 * An access path describes how to reach the value of an expression, using only information from its own file. It is
 * a head and steps, joined by dots. Local variables are substituted, so it means the same anywhere in its file:
 * after `import { Pool } from "./pool"` and `const pool = new Pool()`, `pool.close` is `%0.Pool.().close`.
 *
 * A head is a top-level name, `@n` (the file's nth definition), `%n` (its nth import), `UNKNOWN` or `BUILT_IN`.
 * A step is a member's name or one of `STEP`.
 */
export type AccessPath = string;

export const UNKNOWN = "?";
/** A literal, or a value of a type that the language provides. */
export const BUILT_IN = "!";

/** An anonymous function: calling it refers to no symbol, and its result is unknown. */
export const ANONYMOUS_FUNCTION = `${BUILT_IN}.function`;

export const STEP = {
  /** The result of a call, or an instance of a type. */
  result: "()",
  /** A collection with this element type. */
  collection: "[+]",
  /** An element of this collection. */
  element: "[-]",
  /** The supertypes of this type. */
  base: "^",
  /** The names visible inside this type: its members, or else any name in scope. */
  inside: "[in]",
  /** The members of this namespace, module or type. */
  namespace: "[::]",
  /** Like `inside`, for a name that is used as a value and may therefore be a variable instead of a function. */
  value: "[&]",
  /** An optional or a smart pointer that contains an instance of this type. */
  optional: "[?]",
} as const;

export const DEFINITION_PREFIX = "@";
export const IMPORT_PREFIX = "%";

/** Keeps a long chain of calls from taking quadratic space. */
const MAX_ACCESS_PATH_LENGTH = 200;

/** Returns the step that selects the result at the 0-based `index` of a multi-value call. */
export function formatResultStep(index: number): string {
  return index === 0 ? STEP.result : `(${index})`;
}

export function isName(segment: string): boolean {
  return !"([^?!@%".includes(segment[0]);
}

export function getLastSegment(accessPath: AccessPath): string {
  return accessPath.slice(accessPath.lastIndexOf(".") + 1);
}

export function appendAccessStep(accessPath: AccessPath, step: string): AccessPath {
  if (accessPath === BUILT_IN && isName(step)) return `${BUILT_IN}.${step}`;
  // An unknown value has no resolvable members, but the last name is kept to identify candidate symbols.
  const isUnresolvable = accessPath[0] === UNKNOWN || accessPath[0] === BUILT_IN ||
    accessPath.length > MAX_ACCESS_PATH_LENGTH;
  if (!isUnresolvable) return `${accessPath}.${step}`;
  if (isName(step)) return `${UNKNOWN}.${step}`;
  return accessPath === BUILT_IN && step === STEP.result ? BUILT_IN : UNKNOWN;
}
