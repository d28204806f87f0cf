import { type AccessPath, appendAccessStep, UNKNOWN } from "./access_path.ts";
import type { FactCollector } from "./fact_collector.ts";
import type { Arity } from "./facts.ts";
import {
  ENCLOSING_TYPE,
  getCallResultPath,
  getDeclaredTypePath,
  getQualifiedNamePath,
  getSelfPath,
  joinQualifiedName,
  splitQualifiedName,
  unwrapOptional,
} from "./name_based_paths.ts";
import type { SymbolKind } from "./outline.ts";
import { type AccessPathRule, mapNodeTypes, type Rules, type Visitor } from "./rules.ts";
import type { SyntaxNode } from "./syntax_node.ts";

type NodeSelector = (node: SyntaxNode) => SyntaxNode | undefined;

/** Rule tables of a language whose references are matched by name. A key is a space-separated list of node types. */
export interface NameBasedLanguage {
  definitions: Record<string, SymbolKind | ((node: SyntaxNode) => SymbolKind)>;
  /** Returns a definition's name node, or undefined if the node is not a definition. Defaults to the `name` field. */
  getNameNode?: NodeSelector;
  /** Returns the type that a function extends, if its name does not include that type. */
  getReceiverNode?: NodeSelector;
  /** Returns a function's return type or the type that an alias stands for, if no field of the grammar names it. */
  getValueType?: NodeSelector;
  /** Returns a function's parameter list. Defined only for languages that have overloads. */
  getParameters?: NodeSelector;
  isExported: (node: SyntaxNode, name: SyntaxNode) => boolean;
  /** Node types whose text is a name, which may be qualified or have type arguments. */
  names: string;
  /** The node types in `names` that always refer to a type. */
  referenceNodeTypes: string;
  /** For each member access node type, the field names of the object and of the member. */
  members: Record<string, [object: string, name: string]>;
  /** For each call node type, the field name of the callee, or "" for the first child. */
  calls: Record<string, string>;
  /** Node types whose children are supertypes. */
  bases?: Record<string, "extends" | "implements">;
  /** For each variable declaration node type, returns the name and the type or initializer. */
  variables?: Record<string, (node: SyntaxNode) => { name?: SyntaxNode; type?: SyntaxNode; value?: SyntaxNode }>;
  /** For each import node type, returns the imported paths, with `/` as separator. */
  imports?: Record<string, (node: SyntaxNode) => (string | NamedImport)[]>;
  /** For each node type that accepts a function as a value, the field name of that value, or "" for every child. */
  functionValues?: Record<string, string>;
  /** Whether an unqualified name in a method can refer to a member of the enclosing type. */
  hasImplicitSelf?: boolean;
  visitors?: Record<string, Visitor>;
  accessPaths?: Record<string, AccessPathRule>;
  preprocess?: Rules["preprocess"];
}

/** An import, with `/` as the separator in `specifier`. `alias` is its local name, if that is not the last segment. */
export interface NamedImport {
  specifier: string;
  alias?: string;
}

const CONTAINER_KINDS = new Set<SymbolKind | undefined>(["class", "struct", "interface", "enum"]);
const VARIADIC_PARAMETER = /\.\.\.|\b(?:params|vararg)\s/;

/** Builds a table with one rule per node type from `entries`, whose keys may list several node types. */
function buildRuleTable<Entry, Rule>(
  entries: Record<string, Entry> = {},
  createRule: (entry: Entry) => Rule,
): Record<string, Rule> {
  return Object.assign({}, ...Object.entries(entries).map(([types, entry]) => mapNodeTypes(types, createRule(entry))));
}

export function createNameBasedRules(language: NameBasedLanguage): Rules {
  const { hasImplicitSelf = false } = language;
  const nameTypes = new Set(language.names.split(" "));
  const members = buildRuleTable(language.members, (fields) => fields);
  const getCallee = (node: SyntaxNode, field: string): SyntaxNode | undefined =>
    field ? node.getChild(field) : node.firstChild;
  const getNamePath: AccessPathRule = (node, file) => {
    const [objectField, nameField] = members[node.parent?.type ?? ""] ?? [];
    if (node.field !== nameField) return getQualifiedNamePath(node, file, hasImplicitSelf);
    const object = node.parent!.getChild(objectField);
    // A keyword such as `this` may have no node of its own.
    const owner = object
      ? file.getAccessPath(object)
      : getSelfPath(node.parent!.getTextBefore(node).match(/^\w+/)?.[0], node, file);
    if (!owner) return getQualifiedNamePath(node, file, hasImplicitSelf);
    const name = splitQualifiedName(node).at(-1);
    const isDereferenced = node.source.startsWith("->", node.start - 2);
    return name ? appendAccessStep(isDereferenced ? unwrapOptional(owner) : owner, name) : UNKNOWN;
  };
  const createCallResultRule = (field: string): AccessPathRule => (node, file) =>
    getCallResultPath(file.getAccessPath(getCallee(node, field)));

  const rules: Rules = {
    visitors: {
      ...buildRuleTable(
        language.definitions,
        (kind): Visitor => (node, file) =>
          visitDefinition(node, typeof kind === "string" ? kind : kind(node), file, language),
      ),
      ...buildRuleTable(
        language.calls,
        (field): Visitor => (node, file) => {
          const [callee, argumentList] = [getCallee(node, field), node.getChild("arguments")];
          file.markReference(callee, "calls");
          if (callee && argumentList && language.getParameters) callee.argumentCount = listItems(argumentList).length;
        },
      ),
      ...buildRuleTable(language.bases, (kind): Visitor => (node, file) => {
        for (const base of (node.getChildOfType("type_list") ?? node).children) {
          if (file.rules.accessPaths.has(base.type)) file.markReference(base, kind);
        }
      }),
      ...buildRuleTable(language.variables, (read): Visitor => (node, file) => {
        const { name, type, value } = read(node);
        const getValue = (): AccessPath =>
          type && !/^(?:var|auto)$/.test(type.text) ? getDeclaredTypePath(type, file) : file.getAccessPath(value);
        if (name && file.scope.parent) file.bindVariable(name, getValue, node.getChild("body")?.start ?? node.end);
      }),
      ...buildRuleTable(language.imports, (read): Visitor => (node, file) => {
        for (const imported of read(node)) {
          if (typeof imported === "string") file.addImport(node, imported);
          else addNamedImport(node, imported, file);
        }
        file.skipDescendants(node);
      }),
      ...language.visitors,
    },
    accessPaths: {
      ...mapNodeTypes(language.names, getNamePath),
      ...buildRuleTable(members, ([, name]): AccessPathRule => (node, file) => file.getAccessPath(node.getChild(name))),
      ...buildRuleTable(language.calls, createCallResultRule),
      ...language.accessPaths,
    },
    referenceNodeTypes: language.referenceNodeTypes.split(" "),
    preprocess: language.preprocess,
  };
  for (const [type, field] of Object.entries(buildRuleTable(language.functionValues, (field) => field))) {
    const visitNode: Visitor | undefined = rules.visitors[type];
    rules.visitors[type] = (node, file) => {
      visitNode?.(node, file);
      for (let value = node.firstChild; value; value = value.nextSibling) {
        const isName = nameTypes.has(value.type) || (hasImplicitSelf && value.type in members);
        if (!isName || value.role || (field ? value.field !== field : value.field === "name")) continue;
        value.isFunctionValue = true;
        value.role = "references";
      }
    };
  }
  return rules;
}

/** Lists the children of `list`, without comments of any node type. */
export function listItems(list: SyntaxNode | undefined): SyntaxNode[] {
  return list?.children.filter(({ type }) => !type.endsWith("comment")) ?? [];
}

function getValueType(node: SyntaxNode): SyntaxNode | undefined {
  return node.getChild("return_type") ?? node.getChild("returns") ?? node.getChild("type");
}

function computeArity(parameters: SyntaxNode | undefined): Arity | undefined {
  if (!parameters) return undefined;
  const items = listItems(parameters).filter(({ type, text }) =>
    type.includes("parameter") && !type.endsWith("modifiers") && text !== "void"
  );
  if (VARIADIC_PARAMETER.test(parameters.text)) return [0, null];
  const defaultCount = parameters.text.replace(/\([^()]*\)(?=.)/gs, "").match(/=/g)?.length ?? 0;
  return [Math.max(items.length - defaultCount, 0), items.length];
}

function addNamedImport(node: SyntaxNode, { specifier, alias }: NamedImport, file: FactCollector): void {
  const parts = specifier.split("/");
  // The alias is replaced with the qualified name, which ends with the original name.
  file.addImport(node, specifier, { names: [parts.at(-1)!] });
  if (alias) file.bindSymbol(alias, joinQualifiedName(parts), 0);
}

function visitDefinition(node: SyntaxNode, kind: SymbolKind, file: FactCollector, language: NameBasedLanguage): void {
  const nameNode = language.getNameNode ? language.getNameNode(node) : node.getChild("name");
  const parts = splitQualifiedName(nameNode);
  const name = parts.at(-1);
  if (!nameNode || !name) return;
  const enclosing = file.scope.find(ENCLOSING_TYPE, node.start)?.value as string | undefined;
  const isFunction = kind === "function";
  const isInType = CONTAINER_KINDS.has(file.ownerKind);
  const qualifier = parts.at(-2) ?? splitQualifiedName(language.getReceiverNode?.(node)).at(-1)?.replace("?", "");
  const receiver = isFunction && !isInType ? qualifier ?? (file.ownerKind === "method" ? "" : enclosing) : "";
  const valueType = isFunction || kind === "type" ? (language.getValueType ?? getValueType)(node) : undefined;
  const isMethod = isFunction && (isInType || (Boolean(receiver) && file.ownerKind !== "module") || parts.length > 1);
  nameNode.role = "none";
  file.addDefinition(node, name, isMethod ? "method" : kind, {
    exported: language.isExported(node, nameNode),
    receiver: isMethod ? receiver : "",
    nameNode,
    arity: isFunction ? computeArity(language.getParameters?.(node)) : undefined,
    getValuePaths: valueType && !valueType.getChild("body") ? () => [getDeclaredTypePath(valueType, file)] : undefined,
  });
  if (!isFunction && !CONTAINER_KINDS.has(kind) && kind !== "module") return;
  file.openScope(node, { hoists: !isFunction });
  const enclosingType = CONTAINER_KINDS.has(kind) ? name : isMethod && receiver;
  if (enclosingType) file.bindSymbol(ENCLOSING_TYPE, enclosingType, 0);
}
