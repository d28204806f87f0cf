import { type AccessPath, appendAccessStep, DEFINITION_PREFIX } from "../parse/access_path.ts";
import type { FactCollector } from "../parse/fact_collector.ts";
import { DEFAULT_EXPORT, TOP_LEVEL, WILDCARD_NAME } from "../parse/facts.ts";
import { stripQuotes } from "../parse/rules.ts";
import type { SyntaxNode } from "../parse/syntax_node.ts";

const loadedModules = new WeakMap<SyntaxNode, AccessPath>();

/** Returns the name in an identifier or string `node`, or undefined if it is computed or invalid in an access path. */
export function getKeyName(node: SyntaxNode | undefined): string | undefined {
  const name = node?.type === "string" ? stripQuotes(node) : node?.text;
  return name && /^[\p{L}\p{N}_$#][\p{L}\p{M}\p{N}_$-]*$/u.test(name) ? name : undefined;
}

export function visitImport(node: SyntaxNode, file: FactCollector): void {
  file.skipDescendants(node);
  const requireClause = node.getChildOfType("import_require_clause");
  const source = (requireClause ?? node).getChild("source");
  if (!source) return;
  const module = file.addImport(node, stripQuotes(source));
  const bindName = (name: SyntaxNode | undefined, accessPath: AccessPath): void =>
    name && file.bindSymbol(name.text, accessPath, 0);
  bindName(requireClause?.firstChild, module);
  for (const clause of node.getChildOfType("import_clause")?.children ?? []) {
    if (clause.type === "identifier") bindName(clause, appendAccessStep(module, DEFAULT_EXPORT));
    else if (clause.type === "namespace_import") bindName(clause.firstChild, module);
    else {
      for (const item of clause.children) {
        const name = getKeyName(item.getChild("name"));
        if (name) bindName(item.getChild("alias") ?? item.firstChild, appendAccessStep(module, name));
      }
    }
  }
}

export function visitExport(node: SyntaxNode, file: FactCollector): void {
  const source = node.getChild("source");
  const module = source && file.addImport(node, stripQuotes(source));
  const clause = node.getChildOfType("export_clause");
  if (clause || module) file.skipDescendants(node);
  for (const item of clause?.children ?? []) {
    const name = getKeyName(item.getChild("name"));
    if (name) {
      addExport(
        getKeyName(item.getChild("alias")) ?? name,
        () => module ? appendAccessStep(module, name) : file.lookUpName(name, node),
        file,
      );
    }
  }
  if (module && !clause) {
    addExport(getKeyName(node.getChildOfType("namespace_export")?.firstChild) ?? WILDCARD_NAME, () => module, file);
  }
  if (!module && !clause && !node.getChild("declaration")) exportValue(DEFAULT_EXPORT, node.children.at(-1), file);
}

/** Exports `name` if `declaration` is part of a top-level `export` statement. */
export function exportDeclaration(declaration: SyntaxNode, name: string, file: FactCollector): void {
  const statement = declaration.parent?.type === "ambient_declaration" ? declaration.parent.parent : declaration.parent;
  if (statement?.type !== "export_statement" || statement.parent !== file.root) return;
  const isDefault = /\bexport\s+default\s+$/.test(statement.getTextBefore(declaration).slice(-40));
  addExport(isDefault ? DEFAULT_EXPORT : name, () => name, file);
}

/** Returns the name that `module.exports = …` or `exports.name = …` exports, or undefined for any other `target`. */
export function getExportedName(target: SyntaxNode | undefined): string | undefined {
  if (target?.type !== "member_expression") return undefined;
  const match = target.text.match(/^(?:module\.exports|(?:module\.)?exports\.([\w$]+))$/);
  return match ? match[1] ?? DEFAULT_EXPORT : undefined;
}

export function exportValue(name: string, value: SyntaxNode | undefined, file: FactCollector): void {
  if (value?.type !== "object" || name !== DEFAULT_EXPORT) {
    addExport(name, () => file.getAccessPath(value), file);
    if (name === DEFAULT_EXPORT && value && getLoadedModule(value, file)) exportValue(WILDCARD_NAME, value, file);
    return;
  }
  for (const property of value.children) {
    const key = property.type === "spread_element" ? WILDCARD_NAME : getKeyName(property.firstChild ?? property);
    if (key) {
      exportValue(
        key,
        property.type === "spread_element" ? property.firstChild : property.getChild("value") ?? property,
        file,
      );
    }
  }
}

function addExport(name: string, value: () => AccessPath, file: FactCollector): void {
  file.addAlias(TOP_LEVEL, name, value);
}

/** Returns the access path of the module that `require("…")` or `import("…")` loads; undefined for other nodes. */
export function getLoadedModule(node: SyntaxNode, file: FactCollector): AccessPath | undefined {
  if (node.type === "await_expression") return node.firstChild && getLoadedModule(node.firstChild, file);
  const callee = node.type === "call_expression" ? node.firstChild : undefined;
  if (!callee || callee.firstChild || (callee.type !== "import" && callee.text !== "require")) return undefined;
  const argument = node.getChild("arguments")?.children[0];
  if (argument?.type !== "string") return undefined;
  if (!loadedModules.has(node)) loadedModules.set(node, file.addImport(node, stripQuotes(argument)));
  return loadedModules.get(node);
}

/** Marks the definitions that the file exports, and their public members. */
export function markExported(file: FactCollector): void {
  const exportedPaths = new Set(
    file.links.aliases.filter(([owner]) => owner === TOP_LEVEL).map(([, , accessPath]) => accessPath),
  );
  file.symbols.forEach((symbol, index) => {
    const parent = file.symbols[symbol.parent];
    if (parent) symbol.exported &&= parent.exported;
    else {symbol.exported = exportedPaths.has(symbol.receiver || symbol.name) ||
        exportedPaths.has(DEFINITION_PREFIX + index);}
  });
}
