import { type AccessPath, appendAccessStep, UNKNOWN } from "../parse/access_path.ts";
import type { FactCollector } from "../parse/fact_collector.ts";
import { getFunctionValuePath } from "../parse/name_based_paths.ts";
import { createNameBasedRules } from "../parse/name_based_rules.ts";
import { type Rules, stripQuotes } from "../parse/rules.ts";
import type { SyntaxNode } from "../parse/syntax_node.ts";

/** Methods whose symbol arguments are method names. */
const REFLECTIVE_METHOD =
  /^(?:(?:public_|instance_)?method|(?:public_)?send|alias_method|validate|(?:before|after|around)_\w+)$/;

function getSymbolPath(node: SyntaxNode, file: FactCollector): AccessPath {
  const name = node.text.replace(":", "");
  const receiver = node.parent?.parent?.getChild("receiver");
  return receiver ? appendAccessStep(file.getAccessPath(receiver), name) : getFunctionValuePath(name, node, file);
}

/** In Ruby, imports, mixins and instantiation are all method calls. */
function visitCall(node: SyntaxNode, file: FactCollector): void {
  const [receiver, method] = [node.getChild("receiver"), node.getChild("method")];
  const values = node.getChild("arguments")?.children ?? [];
  const name = method?.text ?? "";
  file.markReference(method, "none");
  for (const value of REFLECTIVE_METHOD.test(name) ? values.slice(name === "alias_method" ? 1 : 0) : []) {
    if (value.type === "simple_symbol") file.markReference(value, "references");
  }
  if (!receiver && /^require(?:_relative)?$/.test(name)) {
    if (values[0]?.type === "string") file.addImport(node, `${stripQuotes(values[0]).replace(/\.rb$/, "")}.rb`);
  } else if (!receiver && /^(?:include|extend|prepend)$/.test(name)) {
    for (const mixin of values) file.markReference(mixin, "implements");
  } else file.markReference(name === "new" && receiver ? receiver : method, "calls");
}

/** An unqualified name that is not a variable is a call without arguments. */
function visitName(node: SyntaxNode, file: FactCollector): void {
  if (node.role || node.field === "left") return;
  if (/parameter|assignment_list|exception_variable|^for$/.test(node.parent?.type ?? "")) {
    file.bindVariable(node, UNKNOWN, node.start);
  } else if (!file.scope.find(node.text, node.start)) file.markReference(node, "calls");
}

export const rules: Rules = createNameBasedRules({
  definitions: { "method singleton_method": "function", "class module": "class" },
  isExported: () => true,
  names: "identifier constant scope_resolution self",
  referenceNodeTypes: "constant scope_resolution",
  members: { call: ["receiver", "method"] },
  calls: { call: "method" },
  bases: { superclass: "extends" },
  variables: {
    assignment: (node) => (
      { name: node.firstChild?.type === "identifier" ? node.firstChild : undefined, value: node.getChild("right") }
    ),
  },
  hasImplicitSelf: true,
  accessPaths: { simple_symbol: getSymbolPath },
  visitors: { call: visitCall, identifier: visitName, program: (node, file) => file.openScope(node, {}) },
});
