import { createNameBasedRules } from "../parse/name_based_rules.ts";
import { type Rules, stripQuotes } from "../parse/rules.ts";
import type { SyntaxNode } from "../parse/syntax_node.ts";
import { stripAttributeMacros } from "./c_macros.ts";

/** Finds the name nested in the pointer, array and function declarators of `node`. */
function findDeclaredName(node: SyntaxNode): SyntaxNode | undefined {
  let inner = node.getChild("declarator");
  while (inner?.type.endsWith("declarator")) inner = inner.getChild("declarator") ?? inner.firstChild;
  return inner;
}

function getNameNode(node: SyntaxNode): SyntaxNode | undefined {
  // Without a body, `struct pool` is a reference to a type, not a definition.
  if (node.type.endsWith("_specifier")) return node.getChild("body") && node.getChild("name");
  if (node.type !== "field_declaration") return node.getChild("name") ?? findDeclaredName(node);
  // A pure virtual function has no definition elsewhere.
  const isPureVirtual = node.getChild("default_value") && node.getChild("declarator")?.type === "function_declarator";
  return isPureVirtual ? findDeclaredName(node) : undefined;
}

/** Rules for both C and C++, whose grammars use the same names for their common node types. */
export const rules: Rules = createNameBasedRules({
  definitions: {
    "function_definition preproc_function_def field_declaration": "function",
    class_specifier: "class",
    "struct_specifier union_specifier": "struct",
    enum_specifier: "enum",
    "type_definition alias_declaration": "type",
    preproc_def: "constant",
    namespace_definition: "module",
  },
  getNameNode,
  getParameters: (node) => findDeclaredName(node)?.parent?.getChild("parameters"),
  isExported: (node) => node.getChildOfType("storage_class_specifier")?.text !== "static",
  names: "identifier field_identifier type_identifier qualified_identifier template_function template_method " +
    "template_type this",
  referenceNodeTypes: "type_identifier",
  members: { field_expression: ["argument", "field"] },
  calls: { call_expression: "function", new_expression: "type" },
  bases: { base_class_clause: "extends" },
  variables: {
    "parameter_declaration declaration": (node) => {
      const declarator = node.getChild("declarator");
      const name = declarator?.type === "function_declarator" ? undefined : findDeclaredName(node);
      return { name, type: node.getChild("type"), value: declarator?.getChild("value") };
    },
  },
  imports: { preproc_include: (node) => node.getChildren("path").map(stripQuotes) },
  functionValues: {
    "argument_list initializer_list pointer_expression return_statement": "",
    "initializer_pair init_declarator": "value",
    assignment_expression: "right",
  },
  hasImplicitSelf: true,
  preprocess: stripAttributeMacros,
});
