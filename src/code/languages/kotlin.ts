import { type AccessPath, appendAccessStep, UNKNOWN } from "../parse/access_path.ts";
import type { FactCollector } from "../parse/fact_collector.ts";
import { getFunctionValuePath, getSelfPath, splitQualifiedName } from "../parse/name_based_paths.ts";
import { createNameBasedRules, listItems } from "../parse/name_based_rules.ts";
import type { SymbolKind } from "../parse/outline.ts";
import { getFirstChildPath, mapNodeTypes, type Rules } from "../parse/rules.ts";
import type { SyntaxNode } from "../parse/syntax_node.ts";

function getClassKind(node: SyntaxNode): SymbolKind {
  if (node.getChildOfType("enum_class_body")) return "enum";
  return /\binterface\s+$/.test(node.getTextBefore(node.getChild("name"))) ? "interface" : "class";
}

function isTypeNode({ type }: SyntaxNode): boolean {
  return type === "user_type" || type === "nullable_type";
}

function findTypeNode(node: SyntaxNode | undefined): SyntaxNode | undefined {
  return node?.children.find(isTypeNode);
}

/** In `fun Pool.drain()`, the receiver is the type before the name. */
function getReceiverNode(node: SyntaxNode): SyntaxNode | undefined {
  const type = findTypeNode(node);
  return type && type.start < (node.getChild("name")?.start ?? 0) ? type : undefined;
}

/** A lambda after the parentheses is one more argument. The grammar parses `f(a) { … }` as a call of `f(a)`. */
function visitCall(node: SyntaxNode, file: FactCollector): void {
  const callee = node.firstChild;
  if (!callee || callee.type === "call_expression") return;
  const hasLambda = node.getChildOfType("annotated_lambda") ?? node.nextSibling?.type === "annotated_lambda";
  callee.argumentCount = listItems(node.getChildOfType("value_arguments")).length + (hasLambda ? 1 : 0);
  file.markReference(callee, "calls");
}

function visitSupertype(node: SyntaxNode, file: FactCollector): void {
  // Only a class is followed by constructor arguments.
  const isClass = node.firstChild?.type === "constructor_invocation";
  const type = findTypeNode(node) ?? findTypeNode(node.firstChild);
  file.markReference(type, isClass || file.ownerKind === "interface" ? "extends" : "implements");
}

function getMemberPath(node: SyntaxNode, file: FactCollector): AccessPath {
  const [object, name] = [node.firstChild, node.children.at(-1)];
  return name?.type === "identifier" ? appendAccessStep(file.getAccessPath(object), name.text) : UNKNOWN;
}

export const rules: Rules = createNameBasedRules({
  definitions: {
    class_declaration: getClassKind,
    object_declaration: "class",
    function_declaration: "function",
    type_alias: "type",
    enum_entry: "constant",
  },
  getNameNode: (node) => node.getChild("name") ?? node.getChildOfType("identifier"),
  getReceiverNode,
  getValueType: (node) => node.children.findLast((child) => isTypeNode(child) && child !== getReceiverNode(node)),
  getParameters: (node) => node.getChildOfType("function_value_parameters"),
  isExported: (node) => !/\bprivate\b/.test(node.getChildOfType("modifiers")?.text ?? ""),
  names: "identifier user_type",
  referenceNodeTypes: "user_type callable_reference",
  members: {},
  calls: { call_expression: "" },
  variables: {
    "parameter class_parameter": (node) => ({ name: node.getChildOfType("identifier"), type: findTypeNode(node) }),
    variable_declaration: (node) => ({
      name: node.getChildOfType("identifier"),
      type: findTypeNode(node),
      value: node.parent?.type === "property_declaration" ? node.nextSibling : undefined,
    }),
  },
  imports: {
    import: (node) => [{
      specifier: splitQualifiedName(node.firstChild).join("/"),
      alias: node.firstChild?.nextSibling?.text,
    }],
  },
  hasImplicitSelf: true,
  visitors: {
    package_header: (node, file) => file.links.packageName = splitQualifiedName(node.firstChild).join("/"),
    call_expression: visitCall,
    delegation_specifier: visitSupertype,
    navigation_expression: (node) => {
      if (node.source.startsWith("::", node.firstChild?.end) && !node.source.endsWith("::class", node.end)) {
        node.role ??= "references";
      }
    },
  },
  accessPaths: {
    navigation_expression: getMemberPath,
    callable_reference: (node, file) =>
      node.children.length === 1 ? getFunctionValuePath(node.children[0].text, node, file) : getMemberPath(node, file),
    this_expression: (node, file) => (node.text === "this" && getSelfPath("this", node, file)) || UNKNOWN,
    super_expression: (node, file) => getSelfPath("super", node, file) ?? UNKNOWN,
    ...mapNodeTypes("unary_expression parenthesized_expression", getFirstChildPath),
  },
});
