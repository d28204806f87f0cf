import {
  type AccessPath,
  ANONYMOUS_FUNCTION,
  appendAccessStep,
  BUILT_IN,
  formatResultStep,
  STEP,
  UNKNOWN,
} from "../parse/access_path.ts";
import type { FactCollector } from "../parse/fact_collector.ts";
import { TOP_LEVEL, WILDCARD_NAME } from "../parse/facts.ts";
import type { SymbolKind } from "../parse/outline.ts";
import {
  createFieldRule,
  createMemberRule,
  getBuiltInPath,
  getCollectionPath,
  getFirstChildPath,
  getIdentifierPath,
  mapNodeTypes,
  type Rules,
  stripQuotes,
} from "../parse/rules.ts";
import type { SyntaxNode } from "../parse/syntax_node.ts";

const BASIC_TYPE = /^(?:u?int(?:8|16|32|64)?|float(?:32|64)|string|bool|byte|rune|uintptr)$/;
const TYPE_KINDS: Record<string, SymbolKind> = { struct_type: "struct", interface_type: "interface" };

const isExported = (name: SyntaxNode): boolean => /^\p{Lu}/u.test(name.text);

/** Lists one type node per parameter or result, repeating a type that several names share. */
function listTypeNodes(list: SyntaxNode | undefined): (SyntaxNode | undefined)[] {
  if (list?.type !== "parameter_list") return list ? [list] : [];
  return list.children.flatMap((item) => Array(item.getChildren("name").length || 1).fill(item.getChild("type")));
}

/** Strips package qualifiers, since a type is qualified outside its package and unqualified inside it. */
function formatSignature(node: SyntaxNode): string {
  const formatTypes = (field: string): string => listTypeNodes(node.getChild(field)).map((type) => type?.text).join();
  return `${formatTypes("parameters")}:${formatTypes("result")}`.replace(/\b\w+\.|\s/g, "").replaceAll(
    "interface{}",
    "any",
  )
    .replace(/func\(.*\)/, "func");
}

function getReceiverName(node: SyntaxNode): string | undefined {
  return node.getChild("receiver")?.children[0]?.getChild("type")?.text.match(/[\p{L}\p{N}_]+/u)?.[0];
}

function visitFunction(node: SyntaxNode, file: FactCollector): void {
  const name = node.getChild("name");
  if (name) {
    const isMethod = node.type !== "function_declaration";
    file.addDefinition(node, name, isMethod ? "method" : "function", {
      exported: isExported(name),
      receiver: getReceiverName(node),
      signature: isMethod ? formatSignature(node) : "",
      getValuePaths: () => listTypeNodes(node.getChild("result")).map((type) => file.getInstancePath(type)),
    });
  }
  file.openScope(node, {});
}

function visitParameter(node: SyntaxNode, file: FactCollector): void {
  const body = node.parent?.parent?.getChild("body");
  if (!body) return;
  const type = node.getChild("type");
  const isVariadic = node.type === "variadic_parameter_declaration";
  const getValue = (): AccessPath =>
    isVariadic ? appendAccessStep(getCollectionPath(type, file), STEP.result) : file.getInstancePath(type);
  for (const name of node.getChildren("name")) file.bindVariable(name, getValue, body.start);
}

function visitType(node: SyntaxNode, file: FactCollector): void {
  const [name, type] = [node.getChild("name"), node.getChild("type")];
  if (!name || !type) return;
  const options = { exported: isExported(name), getValuePaths: (): AccessPath[] => [file.getInstancePath(type)] };
  file.bindDefinition(name, file.addDefinition(node, name, TYPE_KINDS[type.type] ?? "type", options));
  file.openScope(node, {});
}

function visitField(node: SyntaxNode, file: FactCollector): void {
  if (node.parent?.parent?.parent?.type !== "type_spec") return;
  const type = node.getChild("type");
  const names = node.getChildren("name");
  const getValuePaths = (): AccessPath[] => [file.getInstancePath(type)];
  for (const name of names) file.addLeafDefinition(node, name, "field", { exported: isExported(name), getValuePaths });
  if (names.length > 0 || !type) return;
  file.markReference(type, "extends");
  file.addAlias(file.owner, (type.getChild("name") ?? type).text, () => file.getInstancePath(type));
}

/** Returns the access path of the value assigned to the name at `index`: an expression or one result of a call. */
function getAssignedPath(values: SyntaxNode[], index: number, file: FactCollector): AccessPath {
  if (values.length > 1 || index === 0) return file.getAccessPath(values[index]);
  const callee = values[0]?.type === "call_expression" ? values[0].getChild("function") : undefined;
  return appendAccessStep(file.getAccessPath(callee), formatResultStep(index));
}

function visitVariables(node: SyntaxNode, file: FactCollector): void {
  const type = node.getChild("type");
  const right = node.getChild("value") ?? node.getChild("right");
  const values = right?.type === "expression_list" ? right.children : right ? [right] : [];
  const names = node.getChild("left")?.children ?? node.getChildren("name");
  names.forEach((name, index) => {
    if (name.type !== "identifier" || name.text === "_") return;
    const getValue = (): AccessPath => type ? file.getInstancePath(type) : getAssignedPath(values, index, file);
    if (file.scope.parent) return file.bindVariable(name, getValue, node.end);
    const kind = node.type === "const_spec" ? "constant" : "variable";
    const options = { exported: isExported(name), getValuePaths: (): AccessPath[] => [getValue()] };
    if (names.length === 1) file.addDefinition(node, name, kind, options);
    else file.addLeafDefinition(node, name, kind, options);
  });
}

function visitRange(node: SyntaxNode, file: FactCollector): void {
  const [key, value] = node.getChild("left")?.children ?? [];
  if (key) file.bindVariable(key, UNKNOWN, node.end);
  if (value) {
    file.bindVariable(
      value,
      () => appendAccessStep(file.getAccessPath(node.getChild("right")), STEP.element),
      node.end,
    );
  }
}

/** In each case of `switch v := x.(type)`, `v` has that case's type. */
function visitTypeCase(node: SyntaxNode, file: FactCollector): void {
  file.openScope(node, {});
  const name = node.parent?.getChild("alias")?.firstChild;
  const types = node.getChildren("type");
  const getValue = (): AccessPath =>
    types.length === 1 ? file.getInstancePath(types[0]) : file.getAccessPath(node.parent?.getChild("value"));
  if (name) file.bindVariable(name, getValue, types.at(-1)?.end ?? node.start);
}

function visitImport(node: SyntaxNode, file: FactCollector): void {
  const [name, path] = [node.getChild("name"), node.getChild("path")];
  if (!path) return;
  const accessPath = file.addImport(node, stripQuotes(path), name ? {} : { implicit: true });
  if (name?.type === "dot") file.addAlias(TOP_LEVEL, WILDCARD_NAME, accessPath);
  else if (name) file.bindSymbol(name.text, accessPath, 0);
}

function visitCall(node: SyntaxNode, file: FactCollector): void {
  const callee = node.getChild("function");
  // The grammar cannot distinguish the generic call `Map[int](xs)` from a call of an indexed element.
  file.markReference(callee?.type === "index_expression" ? callee.getChild("operand") : callee, "calls");
}

export const rules: Rules = {
  visitors: {
    package_clause: (node, file) => file.links.packageName = node.firstChild?.text,
    import_spec: visitImport,
    ...mapNodeTypes("function_declaration method_declaration func_literal", visitFunction),
    method_elem: (node, file) => node.parent?.parent?.type === "type_spec" && visitFunction(node, file),
    ...mapNodeTypes("parameter_declaration variadic_parameter_declaration", visitParameter),
    type_parameter_declaration: (node, file) => {
      for (const name of node.getChildren("name")) {
        file.bindVariable(name, () => file.getAccessPath(node.getChild("type")), 0);
      }
    },
    ...mapNodeTypes("type_spec type_alias", visitType),
    field_declaration: visitField,
    type_elem: (node, file) => {
      if (node.parent?.parent?.type === "type_spec" && node.children.length === 1) {
        file.markReference(node.firstChild, "extends");
      }
    },
    ...mapNodeTypes("var_spec const_spec short_var_declaration receive_statement", visitVariables),
    range_clause: visitRange,
    ...mapNodeTypes("type_case default_case", visitTypeCase),
    ...mapNodeTypes(
      "block if_statement for_statement expression_switch_statement type_switch_statement expression_case communication_case",
      (node, file) => file.openScope(node, {}),
    ),
    call_expression: visitCall,
    type_conversion_expression: (node, file) => file.markReference(node.getChild("type")?.getChild("type"), "calls"),
    // An unqualified key is nearly always a field name.
    keyed_element: (node, file) =>
      node.firstChild?.firstChild?.type === "identifier" && file.markReference(node.firstChild.firstChild, "none"),
  },
  accessPaths: {
    ...mapNodeTypes("identifier package_identifier", getIdentifierPath),
    type_identifier: (node, file) => BASIC_TYPE.test(node.text) ? BUILT_IN : getIdentifierPath(node, file),
    selector_expression: createMemberRule("operand", "field"),
    qualified_type: createMemberRule("package", "name"),
    call_expression: (node, file) => {
      const callee = node.getChild("function");
      const isAllocation = callee?.text === "new" || callee?.text === "make";
      return file.getInstancePath(isAllocation ? node.getChild("arguments")?.firstChild : callee);
    },
    ...mapNodeTypes(
      "composite_literal type_assertion_expression type_conversion_expression",
      createFieldRule("type", STEP.result),
    ),
    index_expression: createFieldRule("operand", STEP.element),
    slice_expression: createFieldRule("operand"),
    unary_expression: (node, file) =>
      createFieldRule("operand", node.source[node.start] === "<" ? STEP.element : undefined)(node, file),
    generic_type: createFieldRule("type"),
    ...mapNodeTypes("pointer_type parenthesized_expression parenthesized_type type_constraint", getFirstChildPath),
    ...mapNodeTypes("slice_type array_type implicit_length_array_type", createFieldRule("element", STEP.collection)),
    ...mapNodeTypes("map_type channel_type", createFieldRule("value", STEP.collection)),
    ...mapNodeTypes("interpreted_string_literal raw_string_literal int_literal", getBuiltInPath),
    func_literal: () => ANONYMOUS_FUNCTION,
  },
  referenceNodeTypes: ["identifier", "type_identifier", "selector_expression", "qualified_type"],
};
