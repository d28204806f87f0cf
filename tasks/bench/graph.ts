/** Scores `graph callers` against the calls that the TypeScript compiler resolves, call site by call site. */
import { createRequire } from "node:module";
import { join, relative, resolve } from "node:path";
import { arch, platform } from "node:process";
import * as ts from "typescript/ast";
import { API, type Project, SymbolFlags } from "typescript/async";
import { getGraph, type Graph } from "../../src/code/graph/graph.ts";
import { findCallers } from "../../src/code/graph/queries/callers.ts";
import { withFreshIndex } from "../../src/code/index/location.ts";
import { statIfPresent } from "../../src/system/fs/files.ts";

interface Target {
  group: "exported functions" | "methods";
  /** The name argument passed to `graph callers`. */
  query: string;
  /** The expected call sites, each as `path:line`. */
  calls: Set<string>;
}

/** Returns the path of tsc. The library searches a `node_modules` directory, which Deno's cache does not have. */
function resolveCompilerBinary(): string {
  const require = createRequire(import.meta.resolve("typescript/package.json"));
  return join(require.resolve(`@typescript/typescript-${platform}-${arch}/package.json`), "../lib/tsc");
}

async function loadProject(compiler: API, root: string): Promise<Project> {
  const config = `${root}/tsconfig.json`;
  if (!statIfPresent(config)) throw new Error(`${root} has no tsconfig.json.`);
  return (await compiler.createSnapshot({ openProjects: [config] })).getConfiguredProject(config)!;
}

function collectNodes(node: ts.Node, nodes: ts.Node[] = []): ts.Node[] {
  nodes.push(node);
  node.forEachChild((child) => void collectNodes(child, nodes));
  return nodes;
}

function getCallee(node: ts.Node): ts.Node | undefined {
  if (ts.isJsxOpeningLikeElement(node)) return node.tagName;
  if (ts.isTaggedTemplateExpression(node)) return node.tag;
  return ts.isCallExpression(node) || ts.isNewExpression(node) || ts.isDecorator(node) ? node.expression : undefined;
}

function describeDeclaration(declaration: ts.Node): { group: Target["group"]; name: string } | undefined {
  if (ts.isMethodDeclaration(declaration) && ts.isClassDeclaration(declaration.parent) && declaration.parent.name) {
    const name = `${declaration.parent.name.text}.${declaration.name.getText()}`;
    return ts.isIdentifier(declaration.name) ? { group: "methods", name } : undefined;
  }
  if (!ts.isFunctionDeclaration(declaration) && !ts.isVariableDeclaration(declaration)) return undefined;
  const isFunction = ts.isFunctionDeclaration(declaration) || ts.isFunctionLike(declaration.initializer);
  const isExported = (ts.getCombinedModifierFlags(declaration) & ts.ModifierFlags.Export) !== 0;
  const name = declaration.name?.getText();
  return isFunction && isExported && name ? { group: "exported functions", name } : undefined;
}

async function collectTargets(root: string, graph: Graph): Promise<Target[]> {
  await using compiler = new API({ cwd: root, tsserverPath: resolveCompilerBinary() });
  const { program, checker } = await loadProject(compiler, root);
  const getRelativePath = (node: ts.Node): string => relative(root, node.getSourceFile().fileName);
  const targets = new Map<string, Target>();
  const getOrCreateTarget = (declaration: ts.Node): Target | undefined => {
    const description = graph.has(getRelativePath(declaration)) ? describeDeclaration(declaration) : undefined;
    const query = `${getRelativePath(declaration)}:${description?.name}`;
    if (description && !targets.has(query)) targets.set(query, { group: description.group, query, calls: new Set() });
    return targets.get(query);
  };

  for (const name of (await program.getSourceFileNames()).filter((it) => graph.has(relative(root, it)))) {
    const file = (await program.getSourceFile(name))!;
    for (const node of collectNodes(file)) {
      if (describeDeclaration(node)) getOrCreateTarget(node);
      const callee = getCallee(node);
      const calleeSymbol = callee && await checker.getSymbolAtLocation(callee);
      if (!calleeSymbol) continue;
      const symbol = calleeSymbol.flags & SymbolFlags.Alias
        ? await checker.getAliasedSymbol(calleeSymbol)
        : calleeSymbol;
      const callSite = `${getRelativePath(file)}:${file.getLineAndCharacterOfPosition(callee.end).line + 1}`;
      for (const declaration of symbol.declarations) {
        getOrCreateTarget((await declaration.resolve())!)?.calls.add(callSite);
      }
    }
  }
  return [...targets.values()];
}

function scoreTargets(graph: Graph, targets: Target[], isVerbose: boolean): Record<string, string | number> {
  let [expected, reported, correct] = [0, 0, 0];
  for (const { query, calls } of targets) {
    const { callers } = findCallers(graph, query, { maxDepth: 1, limit: Infinity, offset: 0 });
    // Calls with `via` are excluded: the compiler attributes them only to the base class or interface method.
    const reportedSites = new Set(callers.filter(({ via }) => !via).map(({ path, line }) => `${path}:${line}`));
    expected += calls.size;
    reported += reportedSites.size;
    correct += reportedSites.intersection(calls).size;
    if (!isVerbose) continue;
    for (const callSite of calls.difference(reportedSites)) console.log(`missed ${query} at ${callSite}`);
    for (const callSite of reportedSites.difference(calls)) console.log(`extra  ${query} at ${callSite}`);
  }
  const formatPercentage = (total: number): string => total === 0 ? "-" : `${(100 * correct / total).toFixed(1)}%`;
  return {
    symbols: targets.length,
    calls: expected,
    precision: formatPercentage(reported),
    recall: formatPercentage(expected),
  };
}

const [repository] = Deno.args.filter((argument) => !argument.startsWith("--"));
if (!repository) throw new Error("Usage: deno task bench:graph REPO [--verbose]");
const checkout = Deno.realPathSync(resolve(Deno.env.get("INIT_CWD") ?? ".", repository));
const tempDirectory = Deno.makeTempDirSync({ prefix: "istok-bench-" });
try {
  await withFreshIndex(
    { directory: `${tempDirectory}/index`, checkout, scanCache: `${tempDirectory}/scans` },
    async (index) => {
      const graph = getGraph(index);
      const groups = Map.groupBy(await collectTargets(checkout, graph), ({ group }) => group);
      const rows = [...groups].map((
        [group, targets],
      ) => [group, scoreTargets(graph, targets, Deno.args.includes("--verbose"))]);
      console.table(Object.fromEntries(rows));
    },
  );
} finally {
  Deno.removeSync(tempDirectory, { recursive: true });
}
