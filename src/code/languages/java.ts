import { type AccessPath, appendAccessStep } from "../parse/access_path.ts";
import type { FactCollector } from "../parse/fact_collector.ts";
import { splitQualifiedName } from "../parse/name_based_paths.ts";
import { createNameBasedRules } from "../parse/name_based_rules.ts";
import type { Rules } from "../parse/rules.ts";
import type { SyntaxNode } from "../parse/syntax_node.ts";

/** `Pool::close` refers to a method, and `Pool::new` to the class. */
function getMethodReferencePath(node: SyntaxNode, file: FactCollector): AccessPath {
  const owner = file.getAccessPath(node.firstChild);
  return /::\s*new$/.test(node.text) ? owner : appendAccessStep(owner, node.children.at(-1)!.text);
}

export const rules: Rules = createNameBasedRules({
  definitions: {
    "class_declaration record_declaration": "class",
    "interface_declaration annotation_type_declaration": "interface",
    enum_declaration: "enum",
    "method_declaration constructor_declaration": "function",
    enum_constant: "constant",
  },
  getParameters: (node) => node.getChild("parameters"),
  isExported: (node) =>
    /\b(?:public|protected)\b/.test(node.getChildOfType("modifiers")?.text ?? "") ||
    node.parent?.type === "interface_body",
  names: "identifier type_identifier scoped_type_identifier generic_type this super",
  referenceNodeTypes: "type_identifier method_reference",
  members: { field_access: ["object", "field"], method_invocation: ["object", "name"] },
  calls: { method_invocation: "name", object_creation_expression: "type" },
  bases: { "superclass extends_interfaces": "extends", super_interfaces: "implements" },
  variables: {
    "formal_parameter enhanced_for_statement": (node) => ({ name: node.getChild("name"), type: node.getChild("type") }),
    variable_declarator: (node) => (
      { name: node.getChild("name"), type: node.parent?.getChild("type"), value: node.getChild("value") }
    ),
  },
  imports: { import_declaration: (node) => [{ specifier: splitQualifiedName(node.firstChild).join("/") }] },
  visitors: {
    package_declaration: (node, file) => file.links.packageName = splitQualifiedName(node.children.at(-1)).join("/"),
  },
  accessPaths: { method_reference: getMethodReferencePath },
  hasImplicitSelf: true,
});
