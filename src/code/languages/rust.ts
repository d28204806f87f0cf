import { type AccessPath, UNKNOWN } from "../parse/access_path.ts";
import type { FactCollector } from "../parse/fact_collector.ts";
import { ENCLOSING_TYPE, splitQualifiedName, unwrapOptional } from "../parse/name_based_paths.ts";
import { createNameBasedRules, type NamedImport } from "../parse/name_based_rules.ts";
import { createFieldRule, mapNodeTypes, type Rules } from "../parse/rules.ts";
import type { SyntaxNode } from "../parse/syntax_node.ts";

function visitImpl(node: SyntaxNode, file: FactCollector): void {
  const type = splitQualifiedName(node.getChild("type")).at(-1);
  const trait = node.getChild("trait");
  file.openScope(node, {});
  if (type) file.bindSymbol(ENCLOSING_TYPE, type, 0);
  if (type && trait) file.markReferenceForOwner(type, trait, "implements");
}

/** `use a::{b, c::D}` imports `a/b` and `a/c/D`. */
function expandUsePaths(node: SyntaxNode | undefined, prefix: string[] = []): NamedImport[] {
  if (node?.type === "use_list") return node.children.flatMap((item) => expandUsePaths(item, prefix));
  if (node?.type === "scoped_use_list") {
    return expandUsePaths(node.getChild("list"), [...prefix, ...splitQualifiedName(node.getChild("path"))]);
  }
  const parts = [...prefix, ...splitQualifiedName(node?.type === "use_as_clause" ? node.firstChild : node)];
  return [{ specifier: parts.filter((part) => part !== "self").join("/"), alias: node?.getChild("alias")?.text }];
}

/** Binds the variables of a pattern. In `if let Some(pool) = …`, `pool` is the value in the optional. */
function visitPattern(node: SyntaxNode, file: FactCollector): void {
  const statement = node.parent?.type === "match_pattern" ? node.parent.parent?.parent?.parent : node.parent;
  const isSome = node.getChild("type")?.text === "Some";
  const getValue = (): AccessPath =>
    isSome ? unwrapOptional(file.getAccessPath(statement?.getChild("value"))) : UNKNOWN;
  for (const name of node.children) {
    const isVariable = name.type.endsWith("identifier") && name.field !== "type" && name.field !== "value" &&
      name.field !== "condition";
    if (isVariable && file.scope.parent && /^[a-z_]\w*$/.test(name.text)) {
      file.bindVariable(name, getValue, isSome ? statement?.getChild("value")?.end ?? node.end : name.end);
    }
  }
}

/** Macro arguments are unparsed tokens, in which a name followed by a parenthesis is nearly always a call. */
function visitTokens(node: SyntaxNode, file: FactCollector): void {
  for (const token of node.children) {
    const isMethod = node.source[token.start - 1] === ".";
    if (token.type === "identifier" && node.source[token.end] === "(" && !isMethod) file.markReference(token, "calls");
  }
}

export const rules: Rules = createNameBasedRules({
  definitions: {
    "function_item function_signature_item macro_definition": "function",
    "struct_item union_item": "struct",
    enum_item: "enum",
    trait_item: "interface",
    type_item: "type",
    "const_item static_item": "constant",
    mod_item: "module",
  },
  getNameNode: (node) => node.type === "mod_item" && !node.getChild("body") ? undefined : node.getChild("name"),
  isExported: (node) => node.type === "macro_definition" || node.getChildOfType("visibility_modifier") !== undefined,
  names: "identifier field_identifier type_identifier scoped_identifier scoped_type_identifier generic_type " +
    "generic_function self",
  referenceNodeTypes: "type_identifier scoped_type_identifier",
  members: { field_expression: ["value", "field"] },
  calls: { call_expression: "function", macro_invocation: "macro", struct_expression: "name" },
  variables: {
    "parameter let_declaration": (node) => (
      { name: node.getChild("pattern"), type: node.getChild("type"), value: node.getChild("value") }
    ),
  },
  imports: { use_declaration: (node) => expandUsePaths(node.getChild("argument")) },
  functionValues: {
    "arguments array_expression": "",
    "field_initializer let_declaration const_item static_item": "value",
  },
  accessPaths: {
    try_expression: (node, file) => unwrapOptional(file.getAccessPath(node.firstChild)),
    reference_expression: createFieldRule("value"),
  },
  visitors: {
    ...mapNodeTypes(
      "closure_parameters for_expression match_pattern tuple_pattern tuple_struct_pattern field_pattern slice_pattern " +
        "ref_pattern reference_pattern mut_pattern",
      visitPattern,
    ),
    impl_item: visitImpl,
    token_tree: visitTokens,
    trait_bounds: (node, file) => {
      if (node.parent?.type === "trait_item") node.children.forEach((base) => file.markReference(base, "extends"));
    },
  },
});
