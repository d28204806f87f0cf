import { type AccessPath, appendAccessStep, DEFINITION_PREFIX, STEP, UNKNOWN } from "../parse/access_path.ts";
import type { DefineOptions, FactCollector } from "../parse/fact_collector.ts";
import { DEFAULT_EXPORT, type SymbolFacts, TOP_LEVEL } from "../parse/facts.ts";
import type { SymbolKind } from "../parse/outline.ts";
import type { LazyAccessPath, Scope } from "../parse/scope.ts";
import type { SyntaxNode } from "../parse/syntax_node.ts";
import { exportDeclaration, getExportedName, getKeyName, getLoadedModule } from "./javascript_modules.ts";

export const FUNCTION_EXPRESSION_TYPES = "arrow_function function_expression generator_function";
const FUNCTION_EXPRESSION_TYPE_SET = new Set(FUNCTION_EXPRESSION_TYPES.split(" "));
const MAX_PATTERN_DEPTH = 32;

/** Maps each function, class or object expression to the access path of its definition. */
export const definedValues = new WeakMap<SyntaxNode, AccessPath>();
/** Maps each member to the class body or object literal that contains it. */
const memberContainers = new WeakMap<SymbolFacts, SyntaxNode | undefined>();

/** Adds the named definition that `statement` declares. Overloads are merged into one definition. */
export function declareDefinition(
  node: SyntaxNode,
  statement: SyntaxNode,
  kind: SymbolKind,
  file: FactCollector,
  options?: DefineOptions,
): AccessPath {
  const name = node.getChild("name");
  if (!name) return UNKNOWN;
  if (tryMergeOverload(node, name.text, kind, file)) return DEFINITION_PREFIX + file.owner;
  const isExported = statement.parent?.type === "export_statement";
  const modifier = file.scope.parent && file.owner === TOP_LEVEL ? "local" : undefined;
  const extent = node === statement && isExported ? statement.parent : node;
  const accessPath = file.addDefinition(node, name, kind, { ...options, extent, exported: isExported, modifier });
  file.bindDefinition(name, accessPath);
  exportDeclaration(statement, name.text, file);
  return accessPath;
}

function tryMergeOverload(node: SyntaxNode, name: string, kind: SymbolKind, file: FactCollector): boolean {
  const last = file.symbols.at(-1);
  const isSameAsLast = last?.name === name && last.kind === kind && last.parent === file.owner;
  const isOverload = isSameAsLast &&
    (kind === "method" ? memberContainers.get(last) === node.parent : kind === "function" && !file.scope.parent);
  if (isOverload) file.extendLastDefinition(node);
  return isOverload;
}

export function buildReturnTypeOptions(node: SyntaxNode | undefined, file: FactCollector): DefineOptions {
  return { getValuePaths: () => [file.getInstancePath(node?.getChild("return_type"))] };
}

/** Defines a function or class expression under the name that it is assigned to. */
function defineValue(
  node: SyntaxNode,
  name: string,
  value: SyntaxNode | undefined,
  file: FactCollector,
  receiver = "",
): void {
  if (!value || (value.type !== "class" && !FUNCTION_EXPRESSION_TYPE_SET.has(value.type))) return;
  const kind = value.type === "class" ? "class" : receiver ? "method" : "function";
  definedValues.set(value, file.addDefinition(node, name, kind, { ...buildReturnTypeOptions(value, file), receiver }));
}

export function visitDeclarator(node: SyntaxNode, file: FactCollector): void {
  const [name, type, value] = [node.getChild("name"), node.getChild("type"), node.getChild("value")];
  const statement = node.parent!;
  const getValue = (): AccessPath => type ? file.getInstancePath(type) : file.getAccessPath(value);
  const isImport = value !== undefined && getLoadedModule(value.getChild("object") ?? value, file) !== undefined;
  const isModuleLevel = !file.scope.parent || statement.parent?.type === "export_statement";
  if (name?.type === "identifier" && !isImport) {
    if (value && (value.type === "class" || FUNCTION_EXPRESSION_TYPE_SET.has(value.type))) {
      const kind = value.type === "class" ? "class" : "function";
      return void definedValues.set(
        value,
        declareDefinition(node, statement, kind, file, buildReturnTypeOptions(value, file)),
      );
    }
    if (isModuleLevel) {
      const kind = statement.source.startsWith("const", statement.start) ? "constant" : "variable";
      const accessPath = declareDefinition(node, statement, kind, file, { getValuePaths: () => [getValue()] });
      return void (value?.type === "object" && definedValues.set(value, accessPath));
    }
  }
  const scope = statement.type === "variable_declaration" ? file.scope.functionScope : file.scope;
  forEachName(name, getValue, file, (target, accessPath) => {
    if (isImport) file.bindSymbol(target.text, accessPath, 0);
    else file.bindVariable(target, accessPath, 0, scope);
    target.role = "none";
    exportDeclaration(statement, target.text, file);
  });
}

export function bindPattern(
  pattern: SyntaxNode | undefined,
  value: LazyAccessPath,
  file: FactCollector,
  scope?: Scope,
): void {
  forEachName(pattern, value, file, (name, accessPath) => file.bindVariable(name, accessPath, 0, scope));
}

/** Calls `visitName` for each name that `pattern` declares, with the part of `value` that is assigned to it. */
function forEachName(
  pattern: SyntaxNode | undefined,
  value: LazyAccessPath,
  file: FactCollector,
  visitName: (name: SyntaxNode, value: LazyAccessPath) => void,
  depth = 0,
): void {
  if (!pattern || depth > MAX_PATTERN_DEPTH) return;
  const createStepPath = (step: string | undefined): LazyAccessPath =>
    step ? () => appendAccessStep(typeof value === "string" ? value : value(), step) : UNKNOWN;
  const visitChild = (child: SyntaxNode | undefined, childValue: LazyAccessPath): void =>
    forEachName(child, childValue, file, visitName, depth + 1);
  switch (pattern.type) {
    case "identifier":
      return visitName(pattern, value);
    case "shorthand_property_identifier_pattern":
      return visitName(pattern, createStepPath(pattern.text));
    case "pair_pattern":
      return visitChild(pattern.getChild("value"), createStepPath(getKeyName(pattern.getChild("key"))));
    case "assignment_pattern":
    case "object_assignment_pattern":
      return visitChild(pattern.getChild("left"), value);
    case "rest_pattern":
      return visitChild(pattern.firstChild, UNKNOWN);
    case "object_pattern":
      return pattern.children.forEach((child) => visitChild(child, value));
    case "array_pattern":
      return pattern.children.forEach((child) => visitChild(child, createStepPath(STEP.element)));
  }
}

/** Defines a method or field of a class, an interface or an object literal. */
export function visitMember(node: SyntaxNode, file: FactCollector): void {
  const keyNode = node.getChild("name") ?? node.getChild("property") ?? node.getChild("key");
  const key = keyNode?.type === "computed_property_name" ? keyNode.firstChild : keyNode;
  const [name, type, value] = [getKeyName(key), node.getChild("type"), node.getChild("value")];
  const callable = node.getChild("parameters")
    ? node
    : value && FUNCTION_EXPRESSION_TYPE_SET.has(value.type)
    ? value
    : undefined;
  if (!key || !name || (node.type === "pair" && !callable)) return;
  if (callable && tryMergeOverload(node, name, "method", file)) return;
  const accessPath = file.addDefinition(node, key.type === "string" ? name : key, callable ? "method" : "field", {
    exported: name[0] !== "#" && node.getChildOfType("accessibility_modifier")?.text !== "private",
    getValuePaths: () => [
      callable || type ? file.getInstancePath(callable?.getChild("return_type") ?? type) : file.getAccessPath(value),
    ],
  });
  memberContainers.set(file.symbols[file.owner], node.parent);
  if (callable) definedValues.set(callable, accessPath);
}

/** Handles assignments that define a name: exports, prototype methods, and properties of `this`. */
export function visitAssignedDefinition(node: SyntaxNode, file: FactCollector): void {
  const [target, value] = [node.getChild("left"), node.getChild("right")];
  const [object, name] = [target?.getChild("object"), target?.getChild("property")?.text];
  if (!object || !name) return;
  const exported = getExportedName(target);
  if (exported) return defineValue(node, value?.getChild("name")?.text ?? exported, value, file);
  if (object.type === "this") {
    const method = file.symbols[file.owner];
    const owner = method?.kind === "method" ? method.parent : file.owner;
    if (owner !== TOP_LEVEL) file.addAlias(owner, name, () => file.getAccessPath(value));
    return;
  }
  const receiverNode = object.getChild("property")?.text === "prototype" ? object.getChild("object") : object;
  if (receiverNode?.type === "identifier" && file.owner === TOP_LEVEL) {
    defineValue(node, name, value, file, receiverNode.text);
  }
}

/** Defines `export default () => {}` and `export default class {}`, which are anonymous. */
export function defineDefaultExport(node: SyntaxNode, file: FactCollector): void {
  const value = node.getChild("value");
  defineValue(node, value?.getChild("name")?.text ?? DEFAULT_EXPORT, value, file);
}
