import { type AccessPath, appendAccessStep, UNKNOWN } from "../parse/access_path.ts";
import type { FactCollector } from "../parse/fact_collector.ts";
import { splitQualifiedName } from "../parse/name_based_paths.ts";
import { createNameBasedRules } from "../parse/name_based_rules.ts";
import type { Rules } from "../parse/rules.ts";
import type { SyntaxNode } from "../parse/syntax_node.ts";

const METHOD_CALLS = "member_call_expression nullsafe_member_call_expression";
const CALLABLE_ARRAY = /^(?:\[|array\()\s*(?:\$\w+|[\w\\]+::class)\s*,\s*["'](\w+)["']\s*[\])]$/;

/** `[$pool, 'close']` and `[Pool::class, 'close']` refer to a method. */
function getCallablePath(node: SyntaxNode, file: FactCollector): AccessPath {
  const owner = node.firstChild?.firstChild;
  const name = node.text.match(CALLABLE_ARRAY)?.[1];
  if (!owner || !name) return UNKNOWN;
  return appendAccessStep(file.getAccessPath(owner.type === "variable_name" ? owner : owner.firstChild), name);
}

export const rules: Rules = createNameBasedRules({
  definitions: {
    "function_definition method_declaration": "function",
    "class_declaration trait_declaration": "class",
    interface_declaration: "interface",
    enum_declaration: "enum",
  },
  isExported: (node) => node.getChildOfType("visibility_modifier")?.text !== "private",
  names: "name qualified_name named_type variable_name relative_scope",
  referenceNodeTypes: "named_type",
  members: {
    [`${METHOD_CALLS} member_access_expression`]: ["object", "name"],
    scoped_call_expression: ["scope", "name"],
  },
  calls: {
    [`${METHOD_CALLS} scoped_call_expression`]: "name",
    function_call_expression: "function",
    object_creation_expression: "",
  },
  bases: { "base_clause use_declaration": "extends", class_interface_clause: "implements" },
  variables: {
    simple_parameter: (node) => ({ name: node.getChild("name"), type: node.getChild("type") }),
    assignment_expression: (node) => (
      { name: node.firstChild?.type === "variable_name" ? node.firstChild : undefined, value: node.getChild("right") }
    ),
  },
  imports: {
    namespace_use_clause: (node) => {
      const group = node.parent?.type === "namespace_use_group" ? node.parent.parent?.firstChild : undefined;
      const specifier = [...splitQualifiedName(group), ...splitQualifiedName(node.firstChild)].join("/");
      return [{ specifier, alias: node.getChild("alias")?.text }];
    },
    "require_expression require_once_expression include_expression include_once_expression": (node) =>
      node.text.match(/[\w./-]+\.php(?=["'])/) ?? [],
  },
  accessPaths: { array_creation_expression: getCallablePath },
  visitors: {
    program: (node, file) => file.openScope(node, {}),
    // A file with several namespaces has no single package name.
    namespace_definition: (node, { links }) =>
      links.packageName = links.packageName === undefined ? splitQualifiedName(node.getChild("name")).join("/") : "",
    array_creation_expression: (node, file) =>
      CALLABLE_ARRAY.test(node.source.slice(node.start, Math.min(node.end, node.start + 200))) &&
      file.markReference(node, "references"),
  },
});
