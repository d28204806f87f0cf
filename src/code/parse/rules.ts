import { type AccessPath, appendAccessStep, BUILT_IN, STEP, UNKNOWN } from "./access_path.ts";
import type { FactCollector } from "./fact_collector.ts";
import type { SyntaxNode } from "./syntax_node.ts";

export type Visitor = (node: SyntaxNode, file: FactCollector) => void;
export type AccessPathRule = (node: SyntaxNode, file: FactCollector) => AccessPath;

/** The rules for extracting facts from one language's syntax trees. Keys are the grammar's node types. */
export interface Rules {
  /** Run in source order, to declare definitions, scopes, variables and imports. */
  visitors: Record<string, Visitor>;
  /** Compute the access path of an expression or a type. Any other node type is `UNKNOWN`. */
  accessPaths: Record<string, AccessPathRule>;
  /** Node types that refer to a symbol, unless the node is the name of a declaration. */
  referenceNodeTypes: string[];
  /** Replaces text that the grammar cannot parse with spaces. Must preserve the offset of every other character. */
  preprocess?: (text: string) => string;
  /** Runs after all definitions and references are collected. */
  postprocess?: (file: FactCollector) => void;
}

/** Maps each of the space-separated node `types` to `entry`. */
export function mapNodeTypes<Entry>(types: string, entry: Entry): Record<string, Entry> {
  return Object.fromEntries(types.split(" ").map((type) => [type, entry]));
}

export const getIdentifierPath: AccessPathRule = (node, file) => file.lookUpName(node.text, node);
export const getBuiltInPath: AccessPathRule = () => BUILT_IN;
export const getFirstChildPath: AccessPathRule = (node, file) => file.getAccessPath(node.children[0]);

/** Creates a rule that returns the access path of the child in `field`, with `step` appended if given. */
export function createFieldRule(field: string, step?: string): AccessPathRule {
  return (node, file) =>
    step ? appendAccessStep(file.getAccessPath(node.getChild(field)), step) : file.getAccessPath(node.getChild(field));
}

export function createMemberRule(objectField: string, nameField: string): AccessPathRule {
  return (node, file) => {
    const name = node.getChild(nameField)?.text;
    return name ? appendAccessStep(file.getAccessPath(node.getChild(objectField)), name) : UNKNOWN;
  };
}

export function getCollectionPath(element: SyntaxNode | undefined, file: FactCollector): AccessPath {
  return appendAccessStep(file.getAccessPath(element), STEP.collection);
}

/** Returns the access path of a union's only non-null member, as in `Pool | undefined`, otherwise `UNKNOWN`. */
export function getNonNullMemberPath(members: SyntaxNode[], file: FactCollector): AccessPath {
  const nonNullMembers = members.filter(({ text }) => text !== "None" && text !== "null" && text !== "undefined");
  return nonNullMembers.length === 1 ? file.getAccessPath(nonNullMembers[0]) : UNKNOWN;
}

/** Creates a visitor that marks the child in `field` as a callee. */
export function createCallVisitor(field: string): Visitor {
  return (node, file) => file.markReference(node.getChild(field), "calls");
}

/** Returns the content of a string literal that has one quote character at each end. */
export function stripQuotes(node: SyntaxNode): string {
  return node.text.slice(1, -1);
}
