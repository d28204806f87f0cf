import { getOrCompute, removeDuplicates, traverseBreadthFirst, traversePostOrder } from "./model/collections.ts";
import type { Graph } from "./graph.ts";
import { getParentSymbol, type GraphSymbol, isCallable, isType } from "./model/source_file.ts";
import { extractSymbols, type Value } from "./model/values.ts";

/** The type hierarchy: the extends, implements and overrides relations. */
export class Hierarchy {
  readonly #graph: Graph;
  readonly #linearizations = new Map<GraphSymbol, GraphSymbol[]>();
  readonly #methodSets = new Map<GraphSymbol, Map<string, GraphSymbol>>();

  constructor(graph: Graph) {
    this.#graph = graph;
  }

  /** Returns `type` followed by its supertypes, in member lookup order. */
  getLinearization(type: GraphSymbol): GraphSymbol[] {
    return getOrCompute(this.#linearizations, type, () => {
      // Prevents infinite recursion: resolving a base may look up a member of `type` itself.
      this.#linearizations.set(type, [type]);
      if (type.file.family === "python") return this.#computeResolutionOrder(type);
      return [...traverseBreadthFirst([type], (next) => this.#resolveBases(next))];
    });
  }

  hasExternalBase(type: GraphSymbol): boolean {
    return this.#resolveBaseValues(type).some(({ kind }) => kind === "external");
  }

  /** Finds the types that declare `method`, which may be defined outside the type's body. */
  findDeclaringTypes(method: GraphSymbol): GraphSymbol[] {
    const types = method.receiver
      ? extractSymbols(this.#graph.resolver.resolve(method.file, method.receiver))
      : [getParentSymbol(method)];
    return types.filter((type) => type !== undefined).filter(isType);
  }

  /** Whether a value of `type` is assignable to `supertype`. */
  isSubtype(type: GraphSymbol, supertype: GraphSymbol): boolean {
    return type.file.family === "go"
      ? this.satisfiesInterface(type, supertype)
      : this.getLinearization(type).includes(supertype);
  }

  /** Go's rule: `type` has every method of `interfaceType`, with the same parameter and result types. */
  satisfiesInterface(type: GraphSymbol, interfaceType: GraphSymbol): boolean {
    if (interfaceType.kind !== "interface" || interfaceType === type) return false;
    const required = [...this.getMethodSet(interfaceType).values()];
    const provided = this.getMethodSet(type);
    return required.length > 0 && required.every((method) => {
      const implementation = provided.get(method.name);
      return implementation?.signature === method.signature &&
        (method.exported || this.#isSamePackage(implementation, method));
    });
  }

  /** Returns the methods of `type` by name, including inherited and embedded methods. */
  getMethodSet(type: GraphSymbol): Map<string, GraphSymbol> {
    return getOrCompute(this.#methodSets, type, () => {
      const methods = this.getLinearization(type).flatMap((owner) => this.listMembers(owner)).filter(isCallable);
      return new Map(methods.toReversed().map((method) => [method.name, method]));
    });
  }

  listMembers(type: GraphSymbol): GraphSymbol[] {
    const packageFiles = this.#graph.getModuleSystem(type.file)?.listPackageFiles?.(type.file) ?? [type.file];
    return [...type.file.listMembers(type.index), ...packageFiles.flatMap((file) => file.listMembers(type.name))];
  }

  /** Finds the Go interfaces that `type` satisfies implicitly. */
  findInterfaces(type: GraphSymbol): GraphSymbol[] {
    if (type.file.family !== "go" || type.kind === "interface") return [];
    const declaringTypes = [...this.getMethodSet(type).keys()].flatMap((name) => this.#findTypesDeclaringMethod(name));
    const filterSatisfied = (candidates: GraphSymbol[]): GraphSymbol[] =>
      candidates.filter((it) => this.satisfiesInterface(type, it));
    return [
      ...traverseBreadthFirst(
        filterSatisfied(removeDuplicates(declaringTypes)),
        (interfaceType) => filterSatisfied(this.#findEmbeddingTypes(interfaceType)),
      ),
    ];
  }

  /** Finds the Go types that satisfy `interfaceType`. */
  findImplementers(interfaceType: GraphSymbol): GraphSymbol[] {
    if (interfaceType.file.family !== "go" || interfaceType.kind !== "interface") return [];
    const [smallestCandidateSet = []] = [...this.getMethodSet(interfaceType).keys()].map((name) =>
      this.#findTypesDeclaringMethod(name)
    )
      .sort((left, right) => left.length - right.length);
    return [...traverseBreadthFirst(smallestCandidateSet, (type) => this.#findEmbeddingTypes(type))]
      .filter((type) => type.kind !== "interface" && this.satisfiesInterface(type, interfaceType));
  }

  /** Finds the methods that `method` overrides or implements. */
  findOverriddenMethods(method: GraphSymbol): GraphSymbol[] {
    return this.#findSameNameMethods(method).filter((other) => this.#isOverrideOf(method, other));
  }

  findOverridingMethods(method: GraphSymbol): GraphSymbol[] {
    return this.#findSameNameMethods(method).filter((other) => this.#isOverrideOf(other, method));
  }

  #isOverrideOf(method: GraphSymbol, other: GraphSymbol): boolean {
    return this.findDeclaringTypes(method).some((type) =>
      this.findDeclaringTypes(other).some((base) => base !== type && this.isSubtype(type, base))
    ) &&
      !(method.file.family === "go" && !method.receiver);
  }

  #findSameNameMethods(method: GraphSymbol): GraphSymbol[] {
    if (method.kind !== "method") return [];
    return this.#graph.findDefinitions(method.name)
      .filter((other) => other !== method && other.kind === "method" && other.file.family === method.file.family);
  }

  #findTypesDeclaringMethod(methodName: string): GraphSymbol[] {
    return this.#graph.findDefinitions(methodName).filter(({ kind, file }) => kind === "method" && file.family === "go")
      .flatMap((method) => this.findDeclaringTypes(method));
  }

  #findEmbeddingTypes(type: GraphSymbol): GraphSymbol[] {
    return this.#graph.findFilesByNames("used", [type.name]).flatMap((file) =>
      file.links.bases.filter(([, , accessPath]) => accessPath.endsWith(type.name))
        .flatMap(([owner]) => file.symbols[owner] ?? []).filter((owner) => this.#resolveBases(owner).includes(type))
    );
  }

  #isSamePackage(left: GraphSymbol, right: GraphSymbol): boolean {
    return this.#graph.getModuleSystem(left.file)?.listPackageFiles?.(left.file).includes(right.file) ?? false;
  }

  #resolveBaseValues({ file, index }: GraphSymbol): Value[] {
    return file.listBases(index).flatMap((accessPath) => this.#graph.resolver.resolveCallee(file, accessPath));
  }

  #resolveBases(type: GraphSymbol): GraphSymbol[] {
    return extractSymbols(this.#resolveBaseValues(type)).filter((base) =>
      base !== type && (isType(base) || isCallable(base))
    );
  }

  /** Depth-first order that keeps each class's last occurrence, so a shared base follows all its subclasses. */
  #computeResolutionOrder(type: GraphSymbol): GraphSymbol[] {
    return traversePostOrder(type, (next) => this.#resolveBases(next).toReversed()).reverse();
  }
}
