import { dirname, join } from "node:path";
import { findDirectoryCycles } from "./cycles.ts";

/** A component may import only those of earlier tiers. */
const TIERS = [
  ["base"],
  ["text"],
  ["system"],
  ["store"],
  ["checks"],
  ["domain"],
  ["code"],
  ["sync"],
  ["importers", "reports"],
  ["services"],
  ["views"],
  ["ops"],
  ["mcp", "http", "agents"],
  ["cli"],
  ["main.ts"],
];

const CATALOG = /^src\/ops\/(?:web_)?catalog\.ts$/;
const OPERATION_FILE = /^src\/ops\/(?!framework\/|fields\/)/;

/** Returns the directory of `path` directly under `src`, or its top-level name if it is outside `src`. */
function getComponent(path) {
  const [topLevelName, directory] = path.split("/");
  return topLevelName === "src" ? directory : topLevelName;
}

function getTier(component) {
  return TIERS.findIndex((components) => components.includes(component));
}

function getImportViolation({ path, target, isTypeOnly }) {
  const [from, to] = [getComponent(path), getComponent(target)];
  if (path.startsWith("ui/")) {
    const isAllowed = target.startsWith("ui/") || target.startsWith("src/") && isTypeOnly;
    return isAllowed ? undefined : `ui imports more than types from ${target}`;
  }
  if (from === to || from === "tasks") return undefined;
  // A check runs in any directory, with or without a store.
  if (from === "checks" && to === "store") return `checks may not import ${target}`;
  return getTier(to) >= 0 && getTier(to) < getTier(from) ? undefined : `${from} may not import ${target}`;
}

/** Returns the relative imports of `source`, and the violations that need no other file to detect. */
function analyzeFile(path, source) {
  const component = getComponent(path);
  const imports = [];
  const create = (context) => {
    const reportViolation = (node, message) => message && context.report({ node, message });
    const checkImport = (node, specifier, isTypeOnly) => {
      if (!specifier?.startsWith(".")) return;
      const target = join(dirname(path), specifier);
      imports.push({ path, target, isTypeOnly, isDynamic: node.type === "ImportExpression" });
      reportViolation(node, getImportViolation(imports.at(-1)));
    };
    const checkDeclaration = (node) =>
      checkImport(node, node.source?.value, (node.importKind ?? node.exportKind) === "type");
    const checkFunction = (node) =>
      path.startsWith("src/domain/") && node.async && reportViolation(node, "domain functions must be synchronous");
    return {
      Program: (node) =>
        path.startsWith("src/") && getTier(component) < 0 &&
        reportViolation(node, "this directory is not listed in TIERS"),
      ImportDeclaration: checkDeclaration,
      ExportNamedDeclaration: checkDeclaration,
      ExportAllDeclaration: checkDeclaration,
      ImportExpression: (node) => checkImport(node, node.source.value, false),
      TSImportType: (node) => checkImport(node, node.argument.literal?.value, true),
      FunctionDeclaration: checkFunction,
      FunctionExpression: checkFunction,
      ArrowFunctionExpression: checkFunction,
      TSAnyKeyword: (node) => reportViolation(node, "uses any"),
      MemberExpression: (node) => {
        const isExit = ["Deno", "process"].includes(node.object.name) && node.property.name === "exit";
        if (isExit && !["main.ts", "tasks"].includes(component)) reportViolation(node, "only main.ts exits");
      },
    };
  };
  const violations = Deno.lint.runPlugin({ name: "istok", rules: { architecture: { create } } }, path, source)
    .map(({ range, message }) => `${path}:${source.slice(0, range[0]).split("\n").length}: ${message}`);
  return { imports, violations };
}

function findUncatalogedFiles(paths, imports) {
  const operationPaths = new Set(
    imports.filter(({ path, isDynamic }) => isDynamic && CATALOG.test(path)).map(({ target }) => target),
  );
  return paths.filter((path) => OPERATION_FILE.test(path) && !CATALOG.test(path) && !operationPaths.has(path))
    .map((path) => `${path}: no catalog lists this file as an operation`);
}

/** Returns a message for each violation in `sources`, which maps repository-relative paths to their text. */
export function findViolations(sources) {
  const analyses = Object.entries(sources).map(([path, source]) => analyzeFile(path, source));
  const imports = analyses.flatMap(({ imports }) => imports);
  return [
    ...analyses.flatMap(({ violations }) => violations),
    ...findUncatalogedFiles(Object.keys(sources), imports),
    // An import against the tiers is already reported, and would add every import on its cycle.
    ...findDirectoryCycles(imports.filter((imported) => !getImportViolation(imported))),
  ];
}
