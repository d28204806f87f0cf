import { type AccessPath, STEP } from "../../parse/access_path.ts";
import { stripExtension } from "../model/paths.ts";
import type { SourceFile } from "../model/source_file.ts";
import type { ModuleContext } from "./module_system.ts";

const STANDARD_NAMESPACES: Record<string, RegExp> = { rust: /^std$/, c: /^std$/, java: /^(?:javax?|kotlin)$/ };

/** Tells, for languages matched by name, whether a name comes from a dependency or the standard library. */
export class ForeignNames {
  readonly #graph: ModuleContext;
  #rustRoots: Set<string> | undefined;

  constructor(graph: ModuleContext) {
    this.#graph = graph;
  }

  /** Whether `accessPath` starts in a foreign namespace, or with a name that `file` imports from one. */
  isForeignPath(file: SourceFile, accessPath: AccessPath): boolean {
    const segments = accessPath.split(".");
    // The enclosing type is not part of what the source spells.
    const start = segments[1] === STEP.inside || segments[1] === STEP.value ? 2 : 0;
    const head = segments[start];
    // An `#include` imports no names.
    const imports = file.family === "c" ? [] : file.links.imports.filter(({ names }) => names?.includes(head));
    if (imports.length > 0 && !file.symbols.some(({ name }) => name === head)) {
      return imports.every(({ specifier }) => this.isForeignSpecifier(file, specifier));
    }
    const qualifiedName = [head];
    for (let index = start + 1; segments[index] === STEP.namespace; index += 2) qualifiedName.push(segments[index + 1]);
    if (qualifiedName.length > 1 && STANDARD_NAMESPACES[file.family]?.test(head)) return this.#isUndeclared(file, head);
    return qualifiedName.length > 2 && file.family === "rust" && this.isForeignSpecifier(file, qualifiedName.join("/"));
  }

  isForeignSpecifier(file: SourceFile, specifier: string): boolean {
    const segments = specifier.split("/");
    if (file.family === "rust") {
      return segments[0] === "std" || (!this.#getRustRoots().has(segments[0]) && this.#isUndeclared(file, segments[0]));
    }
    return !this.#graph.findDefinitions(segments.at(-1)!).some(({ file: { family, links } }) =>
      family === file.family && (!links.packageName || specifier.startsWith(`${links.packageName}/`))
    );
  }

  /** C++ projects specialize templates in `namespace std`, which does not make that namespace theirs. */
  #isUndeclared(file: SourceFile, name: string): boolean {
    return name === "std" || !this.#graph.findDefinitions(name).some((symbol) => symbol.file.family === file.family);
  }

  /** Returns the names with which a path into the checkout can start: keywords, modules and Cargo packages. */
  #getRustRoots(): Set<string> {
    const { index } = this.#graph;
    return this.#rustRoots ??= new Set([
      ..."crate self super Self".split(" "),
      ...index.files.keys().filter((path) => path.endsWith(".rs")).flatMap((path) => stripExtension(path).split("/")),
      ...this.#graph.listPathsByBasename("Cargo.toml").flatMap((path) =>
        // A dependency with a `path` may rename a package of the checkout.
        Array.from(
          index.readText(path).matchAll(/^name\s*=\s*["']([\w-]+)|^([\w-]+)\s*=.*\bpath\s*=/gm),
          (match) => match[1] ?? match[2],
        )
      ),
    ].map((name) => name.replaceAll("-", "_")));
  }
}
