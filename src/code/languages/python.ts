import { type AccessPath, appendAccessStep, BUILT_IN, DEFINITION_PREFIX, STEP, UNKNOWN } from "../parse/access_path.ts";
import type { FactCollector } from "../parse/fact_collector.ts";
import {
  createCallVisitor,
  createFieldRule,
  createMemberRule,
  getBuiltInPath,
  getCollectionPath,
  getFirstChildPath,
  getIdentifierPath,
  getNonNullMemberPath,
  mapNodeTypes,
  type Rules,
} from "../parse/rules.ts";
import type { LazyAccessPath } from "../parse/scope.ts";
import type { SyntaxNode } from "../parse/syntax_node.ts";
import { getStringContent, readPublicNames, visitImport, visitImportFrom } from "./python_imports.ts";

/** The name under which a method's scope binds its class. It is not a valid identifier, so it cannot collide. */
const ENCLOSING_CLASS = "<class>";
const COLLECTION_TYPE_PATTERN =
  /(?:^|\.)(?:list|set|frozenset|dict|deque|sequence|mapping|collection|iterable|iterator)$/i;
const WRAPPER_TYPE_PATTERN = /(?:^|\.)(?:Optional|Union|Final|ClassVar|Awaitable|Type|type)$/;
const VARIANT_DECORATOR_PATTERN = /@(?:\w+\.)*(?:overload|setter|getter|deleter)\b/;
const DESTRUCTURING_NODE_PATTERN = /pattern|^(?:tuple|list|as_pattern_target|parenthesized_expression)$/;

const getExtent = (node: SyntaxNode): SyntaxNode => node.field === "definition" ? node.parent! : node;

function isPublic(name: string, file: FactCollector): boolean {
  const owner = file.symbols[file.owner];
  return (!name.startsWith("_") || name.endsWith("__")) && (!owner || (owner.kind === "class" && owner.exported));
}

function visitFunction(node: SyntaxNode, file: FactCollector): void {
  const name = node.getChild("name");
  const enclosingClass = name && file.ownerKind === "class" ? DEFINITION_PREFIX + file.owner : undefined;
  if (name) {
    const getValuePaths = (): AccessPath[] => [file.getInstancePath(node.getChild("return_type"))];
    const extent = getExtent(node);
    const modifier = VARIANT_DECORATOR_PATTERN.test(extent.getTextBefore(node)) ? "variant" as const : undefined;
    const options = { exported: isPublic(name.text, file), getValuePaths, extent, modifier };
    file.bindDefinition(name, file.addDefinition(node, name, enclosingClass ? "method" : "function", options));
    reassignDecoratorReferences(node, file);
  }
  file.openScope(node, { hoists: true, isFunction: true, start: node.getChild("body")?.start });
  if (enclosingClass) file.bindSymbol(ENCLOSING_CLASS, enclosingClass, 0);
  node.getChild("parameters")?.children.forEach((parameter, index) => {
    const target = parameter.type === "identifier" ? parameter : parameter.firstChild;
    const getDeclaredType = (): AccessPath => file.getInstancePath(parameter.getChild("type"));
    bindTargets(
      target,
      index === 0 && enclosingClass ? getFirstParameterPath(node, enclosingClass) : getDeclaredType,
      0,
      file,
    );
  });
}

function getFirstParameterPath(method: SyntaxNode, enclosingClass: AccessPath): AccessPath {
  const decorators = getExtent(method).getTextBefore(method);
  if (decorators.includes("@staticmethod")) return UNKNOWN;
  const takesClass = decorators.includes("@classmethod") || method.getChild("name")?.text === "__new__";
  return takesClass ? enclosingClass : appendAccessStep(enclosingClass, STEP.result);
}

function visitClass(node: SyntaxNode, file: FactCollector): void {
  const name = node.getChild("name");
  if (!name) return;
  file.bindDefinition(
    name,
    file.addDefinition(node, name, "class", { exported: isPublic(name.text, file), extent: getExtent(node) }),
  );
  reassignDecoratorReferences(node, file);
  for (const base of node.getChild("superclasses")?.children ?? []) {
    if (base.type !== "keyword_argument") {
      file.markReference(base.type === "subscript" ? base.firstChild : base, "extends");
    }
  }
  file.openScope(node, { isHiddenFromNested: true, isFunction: true, start: node.getChild("body")?.start });
}

/** Decorators precede the definition in the tree, but their references belong to the definition. */
function reassignDecoratorReferences(node: SyntaxNode, file: FactCollector): void {
  if (node.field === "definition") file.reassignReferencesSince(node.parent!.start);
}

function bindTargets(target: SyntaxNode | undefined, value: LazyAccessPath, from: number, file: FactCollector): void {
  if (target?.type === "identifier") return file.bindVariable(target, value, from, file.scope);
  for (let node = target; node; node = node.getNextInPreorder(target!, DESTRUCTURING_NODE_PATTERN.test(node.type))) {
    if (node.type === "identifier") file.bindVariable(node, UNKNOWN, from);
  }
}

function visitAssignment(node: SyntaxNode, file: FactCollector): void {
  const [target, type, right] = [node.getChild("left"), node.getChild("type"), node.getChild("right")];
  const getValue = (): AccessPath => type ? file.getInstancePath(type) : file.getAccessPath(right);
  if (target?.type === "attribute") return addAttribute(target, getValue, file);
  if (file.scope.parent && !file.scope.options.isHiddenFromNested) return bindTargets(target, getValue, node.end, file);
  if (target?.text === "__all__") return readPublicNames(right, file);
  if (target?.type === "identifier") return defineVariable(node, target, getValue, file);
  for (const part of target && DESTRUCTURING_NODE_PATTERN.test(target.type) ? target.children : []) {
    if (part.type === "identifier") defineVariable(node, part, () => UNKNOWN, file);
  }
}

/** The first assignment to a name in a module or a class defines it. */
function defineVariable(
  assignment: SyntaxNode,
  target: SyntaxNode,
  getValue: () => AccessPath,
  file: FactCollector,
): void {
  const name = target.text;
  if (file.scope.has(name) && !isImported(name, file)) return;
  const { owner, scope } = file;
  const kind = scope.parent ? "field" : /^[A-Z][A-Z\d_]+$/.test(name) ? "constant" : "variable";
  const accessPath = file.addDefinition(assignment, target, kind, {
    exported: isPublic(name, file),
    getValuePaths: () => [getValue()],
  });
  file.bindSymbol(name, scope.parent ? accessPath : name, assignment.end);
  // In `a = b = …` and `a, b = …`, neither name encloses the other.
  if (target.parent !== assignment || assignment.getChild("right")?.type === "assignment") file.owner = owner;
}

function isImported(name: string, file: FactCollector): boolean {
  const value = file.scope.find(name, Infinity)?.value;
  return !file.scope.parent && value !== undefined && value !== name;
}

/** `self.pool = Pool()` in a method defines the attribute `pool` for every instance. */
function addAttribute(target: SyntaxNode, getValue: () => AccessPath, file: FactCollector): void {
  const name = target.getChild("attribute")?.text;
  if (!name || file.ownerKind !== "method" || target.getChild("object")?.text !== "self") return;
  file.addAlias(file.symbols[file.owner].parent, name, getValue);
}

function visitLoop(node: SyntaxNode, file: FactCollector): void {
  const items = node.getChild("right");
  // A comprehension's first iterable is evaluated outside it, so `[x for x in x]` iterates over the outer `x`.
  bindTargets(
    node.getChild("left"),
    () => appendAccessStep(file.getAccessPath(items), STEP.element),
    items?.end ?? node.start,
    file,
  );
}

/** Handles `Optional[Pool]` and `list[Pool]` if `isType`, otherwise an element access such as `pools[0]`. */
function getSubscriptPath(
  base: SyntaxNode | undefined,
  items: SyntaxNode[],
  isType: boolean,
  file: FactCollector,
): AccessPath {
  if (!isType) return appendAccessStep(file.getAccessPath(base), STEP.element);
  if (COLLECTION_TYPE_PATTERN.test(base?.text ?? "")) return getCollectionPath(items.at(-1), file);
  if (/(?:^|\.)Annotated$/.test(base?.text ?? "")) return file.getAccessPath(items[0]);
  return WRAPPER_TYPE_PATTERN.test(base?.text ?? "") ? getNonNullMemberPath(items, file) : file.getAccessPath(base);
}

/** Returns the access path of a string annotation, such as `"models.Pool"` or `"Pool | None"`. */
function getQuotedTypePath(node: SyntaxNode, file: FactCollector): AccessPath {
  const type = getStringContent(node).replace(/^(?:\w+\.)?Optional\[(.*)\]$/, "$1").replace(
    /^None ?\| ?| ?\| ?None$/,
    "",
  );
  if (!/^[\w.]+$/.test(type)) return UNKNOWN;
  const [head, ...names] = type.split(".").filter(Boolean);
  return head ? names.reduce(appendAccessStep, file.lookUpName(head, node)) : UNKNOWN;
}

export const rules: Rules = {
  visitors: {
    ...mapNodeTypes("function_definition lambda", visitFunction),
    class_definition: visitClass,
    decorator: (node, file) => node.firstChild?.type !== "call" && file.markReference(node.firstChild, "calls"),
    assignment: visitAssignment,
    named_expression: (node, file) => {
      const getValue = (): AccessPath => file.getAccessPath(node.getChild("value"));
      if (node.firstChild) file.bindVariable(node.firstChild, getValue, node.end, file.scope.functionScope);
    },
    as_pattern: (node, file) => {
      const isCaught = node.parent?.type === "except_clause";
      const getValue = (): AccessPath =>
        isCaught ? file.getInstancePath(node.firstChild) : file.getAccessPath(node.firstChild);
      bindTargets(node.getChild("alias")?.firstChild, getValue, node.end, file);
    },
    ...mapNodeTypes("for_statement for_in_clause", visitLoop),
    ...mapNodeTypes(
      "list_comprehension set_comprehension dictionary_comprehension generator_expression",
      (node, file) => file.openScope(node, { hoists: true }),
    ),
    ...mapNodeTypes("global_statement nonlocal_statement", (node, file) => {
      for (const { text } of node.children) file.scope.declareNonlocal(text);
    }),
    import_statement: visitImport,
    import_from_statement: visitImportFrom,
    call: createCallVisitor("function"),
  },
  accessPaths: {
    identifier: getIdentifierPath,
    attribute: createMemberRule("object", "attribute"),
    call: (node, file) => {
      const callee = node.getChild("function");
      const isSuper = callee?.type === "identifier" && callee.text === "super";
      if (!isSuper) return file.getInstancePath(callee);
      const enclosingClass = file.lookUpName(ENCLOSING_CLASS, node);
      return enclosingClass === ENCLOSING_CLASS ? UNKNOWN : appendAccessStep(enclosingClass, STEP.base);
    },
    subscript: (node, file) =>
      getSubscriptPath(node.firstChild, node.getChildren("subscript"), node.parent?.type === "type", file),
    generic_type: (node, file) =>
      getSubscriptPath(node.firstChild, node.firstChild?.nextSibling?.children ?? [], true, file),
    union_type: (node, file) => getNonNullMemberPath(node.children, file),
    binary_operator: (node, file) => node.parent?.type === "type" ? getNonNullMemberPath(node.children, file) : UNKNOWN,
    string: (node, file) => node.parent?.type === "type" ? getQuotedTypePath(node, file) : BUILT_IN,
    assignment: createFieldRule("right"),
    ...mapNodeTypes("type await parenthesized_expression", getFirstChildPath),
    ...mapNodeTypes(
      "list dictionary set tuple list_comprehension dictionary_comprehension concatenated_string",
      getBuiltInPath,
    ),
  },
  referenceNodeTypes: ["identifier", "attribute"],
};
