import { createNameBasedRules } from "../parse/name_based_rules.ts";
import { joinQualifiedName, splitQualifiedName } from "../parse/name_based_paths.ts";
import { getFirstChildPath, type Rules } from "../parse/rules.ts";

export const rules: Rules = createNameBasedRules({
  definitions: {
    "class_declaration record_declaration": "class",
    struct_declaration: "struct",
    interface_declaration: "interface",
    enum_declaration: "enum",
    delegate_declaration: "type",
    "method_declaration constructor_declaration local_function_statement": "function",
    property_declaration: "field",
  },
  getParameters: (node) => node.getChild("parameters"),
  isExported: (node, name) => /\b(?:public|protected)\b/.test(node.getTextBefore(name)),
  names: "identifier generic_name qualified_name member_binding_expression",
  referenceNodeTypes: "generic_name",
  members: { member_access_expression: ["expression", "name"], conditional_access_expression: ["condition", ""] },
  calls: { invocation_expression: "function", object_creation_expression: "type" },
  // A base list does not distinguish interfaces from classes.
  bases: { base_list: "extends" },
  variables: {
    parameter: (node) => ({ name: node.getChild("name"), type: node.getChild("type") }),
    variable_declarator: (node) => (
      { name: node.getChild("name"), type: node.parent?.getChild("type"), value: node.children[1] }
    ),
  },
  functionValues: { "argument return_statement": "", assignment_expression: "right" },
  hasImplicitSelf: true,
  accessPaths: { "postfix_unary_expression": getFirstChildPath },
  visitors: {
    using_directive: (node, file) => {
      const alias = node.getChild("name");
      if (alias) file.bindSymbol(alias.text, joinQualifiedName(splitQualifiedName(node.children.at(-1))), 0);
    },
    // Type names are ordinary identifiers in this grammar, so only `node.field` distinguishes them.
    identifier: (node) => node.role ??= node.field === "type" || node.field === "returns" ? "references" : "none",
  },
});
