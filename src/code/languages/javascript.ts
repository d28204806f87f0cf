import { type AccessPath, appendAccessStep, STEP, UNKNOWN } from "../parse/access_path.ts";
import type { FactCollector } from "../parse/fact_collector.ts";
import { createCallVisitor, mapNodeTypes, type Rules } from "../parse/rules.ts";
import type { SyntaxNode } from "../parse/syntax_node.ts";
import { accessPaths, getOperator } from "./javascript_access_paths.ts";
import {
  bindPattern,
  buildReturnTypeOptions,
  declareDefinition,
  defineDefaultExport,
  definedValues,
  FUNCTION_EXPRESSION_TYPES,
  visitAssignedDefinition,
  visitDeclarator,
  visitMember,
} from "./javascript_definitions.ts";
import {
  exportValue,
  getExportedName,
  getLoadedModule,
  markExported,
  visitExport,
  visitImport,
} from "./javascript_modules.ts";

/** By convention, a function that is called with `new` has a capitalized name. */
function isClassName(name: string = ""): boolean {
  return /^[A-Z]/.test(name);
}

/** Binds `this` and `super` to `type` in the current scope. */
function bindThisAndSuper(type: AccessPath, file: FactCollector): void {
  file.bindSymbol("this", appendAccessStep(type, STEP.result), 0);
  file.bindSymbol("super", appendAccessStep(type, STEP.base), 0);
}

export function openFunctionScope(node: SyntaxNode, file: FactCollector): void {
  file.openScope(node, { hoists: true, isFunction: true });
  if (node.type !== "arrow_function" && node.parent?.type !== "class_body") {
    const receiver = definedValues.has(node) ? file.symbols[file.owner].receiver : "";
    const object = definedValues.get(node.parent?.type === "pair" ? node.parent.parent! : node.parent!);
    if (isClassName(receiver)) bindThisAndSuper(receiver, file);
    else file.bindSymbol("this", receiver || (object ?? UNKNOWN), 0);
  }
  bindPattern(node.getChild("parameter"), UNKNOWN, file);
  for (const parameter of node.getChild("parameters")?.children ?? []) {
    bindPattern(
      parameter.getChild("pattern") ?? parameter,
      () => file.getInstancePath(parameter.getChild("type")),
      file,
    );
  }
}

export function visitFunctionDeclaration(node: SyntaxNode, file: FactCollector): void {
  const accessPath = declareDefinition(node, node, "function", file, buildReturnTypeOptions(node, file));
  openFunctionScope(node, file);
  if (isClassName(node.getChild("name")?.text)) bindThisAndSuper(accessPath, file);
}

function visitFunctionValue(node: SyntaxNode, file: FactCollector): void {
  const name = node.getChild("name");
  if (name && !definedValues.has(node)) definedValues.set(node, file.addDefinition(node, name, "function"));
  openFunctionScope(node, file);
  if (name) file.bindSymbol(name.text, definedValues.get(node)!, 0);
}

function visitMethod(node: SyntaxNode, file: FactCollector): void {
  visitMember(node, file);
  openFunctionScope(node, file);
}

export function visitClass(node: SyntaxNode, file: FactCollector): void {
  const name = node.getChild("name");
  const isValue = node.type === "class";
  const accessPath = isValue
    ? definedValues.get(node) ?? file.addDefinition(node, name ?? "(anonymous)", "class")
    : declareDefinition(node, node, "class", file);
  file.openScope(node, { hoists: true });
  bindThisAndSuper(accessPath, file);
  if (isValue && name) file.bindSymbol(name.text, accessPath, 0);
  if (isValue) definedValues.set(node, accessPath);
}

function visitCall(node: SyntaxNode, file: FactCollector): void {
  const callee = node.getChild("function");
  if (getLoadedModule(node, file)) return file.markReference(callee, "none");
  const method = callee?.getChild("property")?.text;
  const isIndirect = (method === "call" || method === "apply") && callee?.firstChild?.type !== "this";
  file.markReference(callee, "calls");
  if (isIndirect) file.markReference(callee?.firstChild, "calls");
}

function visitAssignment(node: SyntaxNode, file: FactCollector): void {
  visitAssignedDefinition(node, file);
  const exported = getExportedName(node.getChild("left"));
  if (!exported) return;
  exportValue(exported, node.getChild("right"), file);
  file.markReference(node.getChild("left"), "none");
}

function visitLoop(node: SyntaxNode, file: FactCollector): void {
  file.openScope(node, { hoists: true });
  bindPattern(
    node.getChild("left"),
    () => appendAccessStep(file.getAccessPath(node.getChild("right")), STEP.element),
    file,
  );
}

/** `<Panel />` calls a component, and `<div />` does not. */
function visitJsxElement(node: SyntaxNode, file: FactCollector): void {
  const name = node.getChild("name");
  if (name && (name.firstChild || !/^[a-z]/.test(name.text))) file.markReference(name, "calls");
}

/** `x instanceof Pool` narrows `x` to `Pool` in the rest of the condition and in the branch that it guards. */
function visitInstanceOf(node: SyntaxNode, file: FactCollector): void {
  const { firstChild: operand } = node;
  if (operand?.type !== "identifier" || getOperator(node) !== "instanceof") return;
  let condition = node;
  while (condition.parent?.type === "binary_expression" && getOperator(condition.parent) === "&&") {
    condition = condition.parent;
  }
  if (condition.parent?.field === "condition" && condition.parent.type === "parenthesized_expression") {
    condition = condition.parent;
  }
  const guardedBranch = condition.field === "condition" ? condition.parent?.getChild("consequence") : undefined;
  file.openScope(guardedBranch ?? condition, {});
  file.scope.bind(operand.text, {
    from: node.end,
    value: () => file.getInstancePath(node.getChild("right")),
    isVariable: true,
  });
}

export const rules: Rules = {
  visitors: {
    import_statement: visitImport,
    export_statement: (node, file) => {
      defineDefaultExport(node, file);
      visitExport(node, file);
    },
    ...mapNodeTypes("function_declaration generator_function_declaration", visitFunctionDeclaration),
    ...mapNodeTypes(FUNCTION_EXPRESSION_TYPES, visitFunctionValue),
    ...mapNodeTypes("class_declaration class", visitClass),
    class_heritage: (node, file) =>
      node.firstChild?.type.endsWith("_clause") || file.markReference(node.firstChild, "extends"),
    method_definition: visitMethod,
    ...mapNodeTypes("field_definition pair", visitMember),
    variable_declarator: visitDeclarator,
    assignment_expression: visitAssignment,
    ...mapNodeTypes(
      "statement_block for_statement switch_body",
      (node, file) => file.openScope(node, { hoists: true }),
    ),
    for_in_statement: visitLoop,
    catch_clause: (node, file) => {
      file.openScope(node, { hoists: true });
      bindPattern(node.getChild("parameter"), UNKNOWN, file);
    },
    binary_expression: visitInstanceOf,
    call_expression: visitCall,
    new_expression: createCallVisitor("constructor"),
    decorator: (node, file) =>
      node.firstChild?.type !== "call_expression" && file.markReference(node.firstChild, "calls"),
    ...mapNodeTypes("jsx_opening_element jsx_self_closing_element", visitJsxElement),
    jsx_closing_element: (node, file) => file.skipDescendants(node),
  },
  accessPaths,
  referenceNodeTypes: ["identifier", "shorthand_property_identifier", "member_expression"],
  postprocess: markExported,
};
