import { type AccessPath, BUILT_IN, UNKNOWN } from "../parse/access_path.ts";
import type { FactCollector } from "../parse/fact_collector.ts";
import type { SymbolKind } from "../parse/outline.ts";
import {
  createMemberRule,
  getBuiltInPath,
  getCollectionPath,
  getFirstChildPath,
  getIdentifierPath,
  getNonNullMemberPath,
  mapNodeTypes,
  type Rules,
  type Visitor,
} from "../parse/rules.ts";
import type { SyntaxNode } from "../parse/syntax_node.ts";
import { openFunctionScope, rules as javascript, visitClass, visitFunctionDeclaration } from "./javascript.ts";
import { declareDefinition, visitMember } from "./javascript_definitions.ts";

const COLLECTIONS = new Set(["Array", "ReadonlyArray", "Set", "Iterable", "AsyncIterable", "Record"]);
const WRAPPERS = new Set(["Promise", "Readonly", "Partial", "Required", "NonNullable", "Omit", "Pick"]);

function createDeclarationVisitor(kind: SymbolKind): Visitor {
  return (node, file) => {
    if (node.getChild("name")?.type === "string") return;
    declareDefinition(node, node, kind, file, { getValuePaths: () => [file.getInstancePath(node.getChild("value"))] });
    file.openScope(node, { hoists: true, isFunction: true });
  };
}

function createHeritageVisitor(kind: "extends" | "implements"): Visitor {
  return (node, file) => {
    for (const base of node.children) {
      if (base.type !== "type_arguments") {
        file.markReference(base.type === "generic_type" ? base.firstChild : base, kind);
      }
    }
  };
}

/** Members of an anonymous type, such as an inline parameter type, are not definitions. */
function visitSignature(node: SyntaxNode, file: FactCollector): void {
  const container = node.parent;
  if (container?.type !== "object_type" || container.parent?.type === "type_alias_declaration") visitMember(node, file);
  if (node.getChild("parameters")) openFunctionScope(node, file);
}

/** `constructor(private pool: Pool)` also declares a field. */
function visitParameter(node: SyntaxNode, file: FactCollector): void {
  const name = node.getChild("pattern");
  if (name?.type !== "identifier" || !/\b(?:public|protected|private|readonly)\s/.test(node.getTextBefore(name))) {
    return;
  }
  const method = file.symbols[file.owner];
  if (method) file.addAlias(method.parent, name.text, () => file.getInstancePath(node.getChild("type")));
}

function getGenericTypePath(node: SyntaxNode, file: FactCollector): AccessPath {
  const name = node.firstChild?.text ?? "";
  const items = node.getChild("type_arguments")?.children ?? [];
  if (COLLECTIONS.has(name)) return getCollectionPath(items.at(-1), file);
  return file.getAccessPath(WRAPPERS.has(name) ? items[0] : node.firstChild);
}

export const rules: Rules = {
  ...javascript,
  visitors: {
    ...javascript.visitors,
    function_signature: visitFunctionDeclaration,
    abstract_class_declaration: visitClass,
    interface_declaration: createDeclarationVisitor("interface"),
    type_alias_declaration: createDeclarationVisitor("type"),
    enum_declaration: createDeclarationVisitor("enum"),
    ...mapNodeTypes("internal_module module", createDeclarationVisitor("module")),
    ...mapNodeTypes("extends_clause extends_type_clause", createHeritageVisitor("extends")),
    implements_clause: createHeritageVisitor("implements"),
    public_field_definition: visitMember,
    ...mapNodeTypes("method_signature abstract_method_signature property_signature", visitSignature),
    ...mapNodeTypes("function_type constructor_type call_signature construct_signature", openFunctionScope),
    ...mapNodeTypes("required_parameter optional_parameter", visitParameter),
    type_parameter: (node, file) => {
      if (node.firstChild) file.bindVariable(node.firstChild, () => file.getAccessPath(node.getChild("constraint")), 0);
    },
    generic_type: (node) => node.firstChild && (node.firstChild.role ??= "references"),
  },
  accessPaths: {
    ...javascript.accessPaths,
    type_identifier: getIdentifierPath,
    this_type: (node, file) => file.lookUpName("this", node).replace(/\.\(\)$/, ""),
    nested_type_identifier: createMemberRule("module", "name"),
    nested_identifier: createMemberRule("object", "property"),
    generic_type: getGenericTypePath,
    array_type: (node, file) => getCollectionPath(node.firstChild, file),
    union_type: (node, file) => getNonNullMemberPath(node.children, file),
    as_expression: (node, file) =>
      node.firstChild?.nextSibling
        ? file.getInstancePath(node.firstChild.nextSibling)
        : file.getAccessPath(node.firstChild),
    ...mapNodeTypes(
      "type_annotation parenthesized_type readonly_type constraint non_null_expression satisfies_expression",
      getFirstChildPath,
    ),
    instantiation_expression: getFirstChildPath,
    predefined_type: ({ text }) => text === "any" || text === "unknown" || text === "object" ? UNKNOWN : BUILT_IN,
    literal_type: getBuiltInPath,
  },
  referenceNodeTypes: [...javascript.referenceNodeTypes, "type_identifier", "nested_type_identifier"],
};
