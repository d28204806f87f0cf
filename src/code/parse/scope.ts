import { findPartitionPoint } from "../../base/binary_search.ts";
import { type AccessPath, UNKNOWN } from "./access_path.ts";

/** An access path may depend on names that are declared later, so it can be computed after the traversal. */
export type LazyAccessPath = AccessPath | (() => AccessPath);

export interface Binding {
  /** The source offset from which the binding is visible. */
  from: number;
  value: LazyAccessPath;
  /** True for a variable or parameter, whose uses are not symbol references; false for an import or definition. */
  isVariable: boolean;
}

export interface ScopeOptions {
  /** Whether names are visible in the entire scope, even before their declaration. */
  hoists?: boolean;
  /** Whether the scope's names are invisible to nested scopes. */
  isHiddenFromNested?: boolean;
  /** Whether the scope receives function-scoped declarations. */
  isFunction?: boolean;
  /** Code before this offset, such as a default argument, belongs to the enclosing scope. */
  start?: number;
}

export class Scope {
  #bindings: Map<string, Binding[]> | undefined;
  #nonlocalNames: Set<string> | undefined;

  constructor(readonly parent: Scope | undefined, readonly end: number, readonly options: ScopeOptions) {}

  /** The scope of the innermost enclosing function, or the file scope. */
  get functionScope(): Scope {
    return this.options.isFunction || !this.parent ? this : this.parent.functionScope;
  }

  /** Makes later assignments to `name` in this scope create no binding. */
  declareNonlocal(name: string): void {
    (this.#nonlocalNames ??= new Set()).add(name);
  }

  bind(name: string, binding: Binding): void {
    if (this.#nonlocalNames?.has(name)) return;
    this.#bindings ??= new Map();
    const existing = this.#bindings.get(name);
    if (existing) existing.push(binding);
    else this.#bindings.set(name, [binding]);
  }

  has(name: string): boolean {
    return this.#bindings?.has(name) ?? false;
  }

  /** Finds the binding of `name` at `offset`. Undefined means a top-level name, which is resolved at query time. */
  find(name: string, offset: number, isNested: boolean = false): Binding | undefined {
    const bindings = this.#bindings?.get(name);
    if (!this.parent) return bindings?.length === 1 ? bindings[0] : undefined;
    const { hoists, isHiddenFromNested, start = 0 } = this.options;
    if (offset < start) return this.parent.find(name, offset, isNested);
    if (bindings && !(isHiddenFromNested && isNested)) {
      const count = findPartitionPoint(bindings, ({ from }) => from <= offset);
      if (count > 0 || hoists) return bindings[Math.max(count - 1, 0)];
    }
    return this.parent.find(name, offset, true);
  }
}

export function evaluateBinding(binding: Binding): AccessPath {
  const { value } = binding;
  if (typeof value === "string") return value;
  // Breaks cycles: a value that depends on itself evaluates to this placeholder.
  binding.value = UNKNOWN;
  return binding.value = value();
}
