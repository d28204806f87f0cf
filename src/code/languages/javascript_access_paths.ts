import {
  type AccessPath,
  ANONYMOUS_FUNCTION,
  appendAccessStep,
  BUILT_IN,
  STEP,
  UNKNOWN,
} from "../parse/access_path.ts";
import type { FactCollector } from "../parse/fact_collector.ts";
import {
  createFieldRule,
  getBuiltInPath,
  getFirstChildPath,
  getIdentifierPath,
  mapNodeTypes,
  type Rules,
} from "../parse/rules.ts";
import type { SyntaxNode } from "../parse/syntax_node.ts";
import { definedValues, FUNCTION_EXPRESSION_TYPES } from "./javascript_definitions.ts";
import { getLoadedModule } from "./javascript_modules.ts";

function getMemberPath(node: SyntaxNode, file: FactCollector): AccessPath {
  const [object, name] = [node.getChild("object"), node.getChild("property")?.text];
  if (name === "exports" && object?.text === "module") return name;
  return name ? appendAccessStep(file.getAccessPath(object), name === "prototype" ? STEP.result : name) : UNKNOWN;
}

/** `this[kPool]` is a member access if the key is a constant, which is how symbol keys are written. */
function getSubscriptPath(node: SyntaxNode, file: FactCollector): AccessPath {
  const key = node.getChild("index");
  const isConstant = key?.type === "identifier" && !key.scope?.find(key.text, key.start)?.isVariable;
  return appendAccessStep(file.getAccessPath(node.getChild("object")), isConstant ? key.text : STEP.element);
}

/** Assumes that all `alternatives` have the same type. */
function getFirstKnownPath(alternatives: SyntaxNode[], file: FactCollector): AccessPath {
  return alternatives.values().map((it) => file.getAccessPath(it)).find((accessPath) =>
    accessPath[0] !== UNKNOWN && accessPath[0] !== BUILT_IN
  ) ?? UNKNOWN;
}

export function getOperator({ source, firstChild }: SyntaxNode): string {
  return source.slice(firstChild?.end, firstChild?.nextSibling?.start ?? 0).trim();
}

export const accessPaths: Rules["accessPaths"] = {
  ...mapNodeTypes("identifier shorthand_property_identifier", getIdentifierPath),
  this: getIdentifierPath,
  super: (node, file) =>
    node.field === "function"
      ? appendAccessStep(getIdentifierPath(node, file), "constructor")
      : getIdentifierPath(node, file),
  member_expression: getMemberPath,
  subscript_expression: getSubscriptPath,
  binary_expression: (node, file) =>
    ["??", "||"].includes(getOperator(node)) ? getFirstKnownPath(node.children, file) : UNKNOWN,
  ternary_expression: (node, file) => getFirstKnownPath(node.children.slice(1), file),
  call_expression: (node, file) => getLoadedModule(node, file) ?? file.getInstancePath(node.getChild("function")),
  new_expression: createFieldRule("constructor", STEP.result),
  assignment_expression: createFieldRule("right"),
  ...mapNodeTypes("await_expression parenthesized_expression", getFirstChildPath),
  // Compilers write `(0, module.name)()` to call a function without its module as `this`.
  sequence_expression: (node, file) => file.getAccessPath(node.children.at(-1)),
  ...mapNodeTypes(
    `${FUNCTION_EXPRESSION_TYPES} class method_definition`,
    (node) => definedValues.get(node) ?? ANONYMOUS_FUNCTION,
  ),
  ...mapNodeTypes("string template_string regex number", getBuiltInPath),
};
