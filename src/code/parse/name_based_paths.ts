import { type AccessPath, appendAccessStep, STEP, UNKNOWN } from "./access_path.ts";
import type { FactCollector } from "./fact_collector.ts";
import type { SyntaxNode } from "./syntax_node.ts";

/** The name under which a scope binds its enclosing type. */
export const ENCLOSING_TYPE = "<type>";

const SELF_KEYWORDS = new Set(["this", "self", "Self", "$this", "static"]);
const SUPER_KEYWORDS = new Set(["super", "base", "parent"]);
const MAX_NAME_LENGTH = 300;
const TYPE_PREFIX = /^[&*\s]*(?:'\w+\s+)?(?:(?:mut|dyn|impl|struct|const)\s+)*/;
/** Matches a generic type with one argument, and captures its unqualified name and the argument. */
const GENERIC_TYPE = /^(?:\w+(?:::|\.))*(\w+)<(.+)>$/s;
/** Types through which the members of their argument are accessed directly. */
const TRANSPARENT_WRAPPER = /^(?:Box|Rc|Arc|Pin)$/;
const OPTIONAL_WRAPPER = /^(?:Option|Optional|Nullable|optional|unique_ptr|shared_ptr)$/;
const UNWRAPPING_METHOD = /^(?:unwrap\w*|expect|get|orElse\w*|[vV]alue|value_or)$/;
const OPTIONAL_PRESERVING_METHOD = /^(?:as_ref|as_mut|as_deref|as_deref_mut|take|clone)$/;

/** Splits a name such as `net::Pool<T>::new` into its segments, without type arguments. */
export function splitQualifiedName(node: SyntaxNode | undefined): string[] {
  return !node || node.end - node.start > MAX_NAME_LENGTH ? [] : splitNameText(node.text);
}

function splitNameText(text: string): string[] {
  for (let previousText = ""; text !== previousText;) text = (previousText = text).replace(/<[^<>]*>/g, "");
  return text.replace(TYPE_PREFIX, "").match(/[\p{L}_$~][\p{L}\p{N}_$]*[?!=]?/gu) ?? [];
}

export function joinQualifiedName([head = UNKNOWN, ...names]: string[]): AccessPath {
  return names.reduce((path, name) => appendAccessStep(appendAccessStep(path, STEP.namespace), name), head);
}

/** Like `joinQualifiedName`, but replaces a first segment that is an import alias at `node`. */
function expandQualifiedName([head, ...names]: string[], node: SyntaxNode, file: FactCollector): AccessPath {
  if (!head) return UNKNOWN;
  const isAlias = node.scope?.find(head, node.start)?.isVariable === false;
  return joinQualifiedName([isAlias ? file.lookUpName(head, node) : head, ...names]);
}

/** Returns the access path of an instance of `type`, which may be nullable or wrapped in a smart pointer. */
export function getDeclaredTypePath(type: SyntaxNode | undefined, file: FactCollector): AccessPath {
  if (!type || type.end - type.start > MAX_NAME_LENGTH) return UNKNOWN;
  let text = type.text.replace(/\?$|\|\s*null\b|\bnull\s*\|/gi, "");
  let step: string = STEP.result;
  for (let match; (match = text.replace(TYPE_PREFIX, "").match(GENERIC_TYPE));) {
    if (OPTIONAL_WRAPPER.test(match[1])) step = STEP.optional;
    else if (!TRANSPARENT_WRAPPER.test(match[1])) break;
    text = match[2];
  }
  const self = step === STEP.result ? getSelfPath(text.replace(TYPE_PREFIX, ""), type, file) : undefined;
  if (self) return self;
  return text.includes("|") ? UNKNOWN : appendAccessStep(expandQualifiedName(splitNameText(text), type, file), step);
}

/** Returns the access path of the value in an optional, or `accessPath` itself if it is not an optional. */
export function unwrapOptional(accessPath: AccessPath): AccessPath {
  return accessPath.endsWith(STEP.optional) ? accessPath.slice(0, -STEP.optional.length) + STEP.result : accessPath;
}

export function getCallResultPath(callee: AccessPath): AccessPath {
  const receiver = callee.slice(0, Math.max(callee.lastIndexOf("."), 0));
  if (receiver.endsWith(STEP.optional)) {
    const method = callee.slice(receiver.length + 1);
    return UNWRAPPING_METHOD.test(method)
      ? unwrapOptional(receiver)
      : OPTIONAL_PRESERVING_METHOD.test(method)
      ? receiver
      : UNKNOWN;
  }
  return appendAccessStep(callee.replace(/(?:\.\[::\])?\.new$/, ""), STEP.result);
}

export function getSelfPath(keyword: string = "", node: SyntaxNode, file: FactCollector): AccessPath | undefined {
  if (!SELF_KEYWORDS.has(keyword) && !SUPER_KEYWORDS.has(keyword)) return undefined;
  const type = file.lookUpName(ENCLOSING_TYPE, node);
  return type === ENCLOSING_TYPE
    ? undefined
    : appendAccessStep(type, SELF_KEYWORDS.has(keyword) ? STEP.result : STEP.base);
}

/** Returns the access path of the unqualified `name` of a function that is used as a value at `node`. */
export function getFunctionValuePath(name: string, node: SyntaxNode, file: FactCollector): AccessPath {
  return appendAccessStep(appendAccessStep(file.lookUpName(ENCLOSING_TYPE, node), STEP.value), name);
}

/** `hasImplicitSelf`: whether an unqualified name in a method can refer to a member of the enclosing type. */
export function getQualifiedNamePath(node: SyntaxNode, file: FactCollector, hasImplicitSelf: boolean): AccessPath {
  const parts = splitQualifiedName(node);
  const [name, qualifier] = parts.toReversed();
  if (!name) return UNKNOWN;
  if (qualifier) {
    const self = getSelfPath(qualifier, node, file);
    return self ? appendAccessStep(self, name) : expandQualifiedName(parts, node, file);
  }
  if (node.scope?.find(name, node.start)) {
    const boundPath = file.lookUpName(name, node);
    // A variable of unknown type is often named after its type.
    return boundPath === UNKNOWN
      ? appendAccessStep(name.replace(/^\$(?=.)/, "").toLowerCase(), STEP.result)
      : boundPath;
  }
  const self = getSelfPath(name, node, file);
  if (self) return self;
  if (node.isFunctionValue) return getFunctionValuePath(name, node, file);
  const type = hasImplicitSelf && node.role === "calls" ? file.lookUpName(ENCLOSING_TYPE, node) : ENCLOSING_TYPE;
  return type === ENCLOSING_TYPE ? name : appendAccessStep(appendAccessStep(type, STEP.inside), name);
}
