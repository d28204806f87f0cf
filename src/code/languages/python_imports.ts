import { type AccessPath, appendAccessStep } from "../parse/access_path.ts";
import type { FactCollector } from "../parse/fact_collector.ts";
import { TOP_LEVEL, WILDCARD_NAME } from "../parse/facts.ts";
import type { SyntaxNode } from "../parse/syntax_node.ts";

export function readPublicNames(list: SyntaxNode | undefined, file: FactCollector): void {
  const items = list?.type === "list" || list?.type === "tuple" ? list.children : undefined;
  const isSetOnce = list?.source.indexOf("__all__") === list?.source.lastIndexOf("__all__");
  if (isSetOnce && items?.every(({ type }) => type === "string")) file.links.publicNames = items.map(getStringContent);
}

export function getStringContent(string: SyntaxNode): string {
  return string.getChildOfType("string_content")?.text ?? "";
}

function bindImport(name: string, accessPath: AccessPath, node: SyntaxNode, file: FactCollector): void {
  if (name !== WILDCARD_NAME) file.bindSymbol(name, accessPath, node.start);
  if (!file.scope.parent) file.addAlias(TOP_LEVEL, name, accessPath);
}

export function visitImport(node: SyntaxNode, file: FactCollector): void {
  file.skipDescendants(node);
  for (const item of node.getChildren("name")) {
    const specifier = (item.getChild("name") ?? item).text;
    const alias = item.getChild("alias")?.text;
    const accessPath = file.addImport(node, specifier);
    const topLevelName = specifier.split(".")[0];
    bindImport(
      alias ?? topLevelName,
      alias || topLevelName === specifier ? accessPath : file.addImport(node, topLevelName),
      node,
      file,
    );
  }
}

export function visitImportFrom(node: SyntaxNode, file: FactCollector): void {
  file.skipDescendants(node);
  const items = node.getChildren("name");
  const names = items.map((item) => (item.getChild("name") ?? item).text);
  const module = file.addImport(node, node.getChild("module_name")?.text.replace(/\s/g, "") ?? "", { names });
  if (node.getChildOfType("wildcard_import")) bindImport(WILDCARD_NAME, module, node, file);
  items.forEach((item, index) =>
    bindImport(item.getChild("alias")?.text ?? names[index], appendAccessStep(module, names[index]), node, file)
  );
}
