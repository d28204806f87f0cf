import { type AccessPath, getLastSegment } from "../parse/access_path.ts";
import { getOrCompute, removeDuplicates } from "./model/collections.ts";
import type { Graph } from "./graph.ts";
import { type GraphSymbol, isConstructor, type SourceFile } from "./model/source_file.ts";

/** Finds which of the `targets` methods a call may dispatch to at run time, through a base class or an interface. */
export class DispatchResolver {
  readonly #graph: Graph;
  readonly #methods: Map<string, GraphSymbol[]>;
  /** Methods by name, then by receiver type. Generated code can have thousands of methods with the same name. */
  readonly #byReceiver = new Map<string, Map<GraphSymbol, GraphSymbol[]>>();

  constructor(graph: Graph, targets: GraphSymbol[]) {
    this.#graph = graph;
    this.#methods = Map.groupBy(targets.filter((it) => it.kind === "method" && !isConstructor(it)), ({ name }) => name);
  }

  findTargets(file: SourceFile, accessPath: AccessPath): GraphSymbol[] {
    const methods = this.#methods.get(getLastSegment(accessPath));
    if (!methods) return [];
    const { resolver, hierarchy } = this.#graph;
    const byReceiver = getOrCompute(
      this.#byReceiver,
      getLastSegment(accessPath),
      () => this.#groupBySupertype(methods),
    );
    const findImplementations = (interfaceType: GraphSymbol): GraphSymbol[] =>
      interfaceType.file.family === "go" && interfaceType.kind === "interface"
        ? methods.filter((method) =>
          hierarchy.findDeclaringTypes(method).some((type) => hierarchy.satisfiesInterface(type, interfaceType))
        )
        : [];
    const receivers = resolver.resolveInstanceTypes(
      file,
      accessPath.slice(0, Math.max(accessPath.lastIndexOf("."), 0)),
    );
    return removeDuplicates(receivers.flatMap((declared) => getOrCompute(byReceiver, declared, findImplementations)));
  }

  /** Excludes Go methods: Go types do not declare their interfaces, and embedding does not create a subtype. */
  #groupBySupertype(methods: GraphSymbol[]): Map<GraphSymbol, GraphSymbol[]> {
    const { hierarchy } = this.#graph;
    const table = new Map<GraphSymbol, GraphSymbol[]>();
    for (const method of methods.filter(({ file }) => file.family !== "go")) {
      for (
        const supertype of hierarchy.findDeclaringTypes(method).flatMap((type) => hierarchy.getLinearization(type))
      ) {
        getOrCompute(table, supertype, () => []).push(method);
      }
    }
    return table;
  }
}
