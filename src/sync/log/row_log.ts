import type { MergeRule, SharedTable, Values } from "../rows/shared_table.ts";
import { isJsonEqual } from "../rows/table.ts";
import { type Change, compareText } from "./change.ts";
import { renderMentions, type TaskNumbering } from "./mentions.ts";

/** A field with its `with` fields, or one key of a map: the unit that one change wins. */
export interface Register {
  field: string;
  key?: string;
  rule: MergeRule;
}

/**
 * The changes of one row, and the values that they add up to. The result depends only on the set of changes, not on
 * the order in which they arrived.
 */
export class RowLog {
  /** In topological order. */
  readonly changes: Change[];
  /** For each change, a bit set of its ancestors' indexes in `changes`. */
  #ancestors: Map<Change, bigint> | undefined;
  #bits: Map<string, bigint> | undefined;
  #cachedValues: Values | undefined;

  constructor(
    readonly table: SharedTable,
    readonly rowId: string,
    changes: Change[],
    readonly numbering: TaskNumbering,
  ) {
    this.changes = changes.sort(compareCausally);
  }

  get hasRoot(): boolean {
    return this.changes.length > 0 && !this.changes[0].parents;
  }

  /** Adds `change`, or replaces the change that has its ID. */
  setChange(change: Change): void {
    const index = this.changes.findIndex(({ id }) => id === change.id);
    this.changes[index < 0 ? this.changes.length : index] = change;
    this.changes.sort(compareCausally);
    this.#ancestors = this.#cachedValues = undefined;
  }

  filterChanges(predicate: (change: Change) => boolean): RowLog {
    return new RowLog(this.table, this.rowId, this.changes.filter(predicate), this.numbering);
  }

  isAncestor(ancestor: Change, descendant: Change): boolean {
    return !!(this.#getAncestors(descendant) & this.#getBit(ancestor));
  }

  /** Returns the changes that are no other change's parent. */
  listHeads(): Change[] {
    const parentIds = new Set(this.changes.flatMap(({ parents = [] }) => parents));
    return this.changes.filter(({ id }) => !parentIds.has(id));
  }

  /** Returns the row's merged fields. */
  computeValues(): Readonly<Values> {
    // The numbers of mentioned tasks can change while the changes stay the same.
    if (this.changes.some(({ mentions }) => mentions)) return this.#foldChanges();
    return this.#cachedValues ??= this.#foldChanges();
  }

  #foldChanges(): Values {
    if (this.changes.length === 1) return this.getValues(this.changes[0]);
    const values: Values = {};
    for (const [field, rule] of this.table.rules) {
      if (rule.type === "counter") values[field] = this.#computeCounter(field);
      else if (rule.type === "set") values[field] = this.#computeSet({ field, rule });
      else if (rule.type === "map") values[field] = this.#computeMap(field, rule);
      else Object.assign(values, this.getRegisterValues({ field, rule }, this.listLiveWrites({ field, rule })[0]));
    }
    return values;
  }

  /** Returns the fields that `change` writes, with defaults for the others. */
  getValues(change: Change): Values {
    const written = renderMentions(this.table, change, this.numbering);
    const values: Values = {};
    for (const field in this.table.fields) {
      values[field] = field in written ? written[field] : this.table.defaults[field];
    }
    return values;
  }

  /** Returns the part of the values of `change` that belongs to `register`. */
  getRegisterValues({ field, key, rule }: Register, change: Change): Values {
    const values = this.getValues(change);
    if (key !== undefined) return { [field]: { [key]: (values[field] as Values)[key] } };
    return Object.fromEntries([field, ...rule.with ?? []].map((name) => [name, values[name]]));
  }

  /** Returns the registers of the fields that are neither sets nor counters. */
  listRegisters(): Register[] {
    return [...this.table.rules].flatMap(([field, rule]): Register[] =>
      rule.type === "map" ? this.#listKeyRegisters(field, rule) : rule.type ? [] : [{ field, rule }]
    );
  }

  /** Returns the writes to `register` that no other write supersedes. The winner is first. */
  listLiveWrites(register: Register): Change[] {
    const writes = this.#listWrites(register);
    if (writes.length < 2) return writes;
    const superseded = this.#findSuperseded(register, writes);
    const getRank = (change: Change): number => register.rule.rank?.(this.getValues(change)) ?? 0;
    return writes.filter((change) => !(superseded & this.#getBit(change)))
      .sort((a, b) => getRank(b) - getRank(a) || compareText(b.at, a.at) || compareText(b.id, a.id));
  }

  #listWrites({ field, key }: Register): Change[] {
    return this.changes.filter(({ parents, values }) =>
      key === undefined ? !parents || field in values : Object.hasOwn(values[field] ?? {}, key)
    );
  }

  #listKeyRegisters(field: string, rule: MergeRule): Register[] {
    const keys = new Set(this.changes.flatMap(({ values }) => Object.keys(values[field] ?? {})));
    return [...keys].map((key) => ({ field, key, rule }));
  }

  /**
   * Returns the bit set of the changes that `writes` supersede in `register`: their ancestors, and outdated roots.
   * A row has several roots if it reached several stores before it had a log. Its history then orders them.
   */
  #findSuperseded(register: Register, writes: Change[]): bigint {
    const ancestors = writes.reduce((bits, change) => bits | this.#getAncestors(change), 0n);
    const roots = this.changes.filter(({ parents }) => !parents);
    if (roots.length < 2) return ancestors;
    const getHistory = (root: Change): Set<string> => new Set(root.history?.[register.field]);
    const isOutdatedBy = (root: Change, other: Change): boolean => {
      const isOverwritten = !!(ancestors & this.#getBit(other));
      const [history, otherHistory] = [getHistory(root), getHistory(other)];
      if (!(isOverwritten || writes.includes(other)) || !history.isSubsetOf(otherHistory)) return false;
      return history.size < otherHistory.size ||
        (isOverwritten && isJsonEqual(this.getRegisterValues(register, root), this.getRegisterValues(register, other)));
    };
    return roots.filter((root) => roots.some((other) => isOutdatedBy(root, other)))
      .reduce((bits, root) => bits | this.#getBit(root), ancestors);
  }

  #computeCounter(field: string): number {
    let [initial, increments] = [0, 0];
    for (const { parents, values } of this.changes) {
      if (parents) increments += Number(values[field] ?? 0);
      else initial = Math.max(initial, Number(values[field]));
    }
    return initial + increments;
  }

  /** An element is in the set if some change added it and no write that supersedes that change lacks it. */
  #computeSet(register: Register): string[] {
    const { field } = register;
    const getElements = ({ values }: Change): string[] => values[field] as string[] | undefined ?? [];
    const liveWrites = this.listLiveWrites(register);
    if (liveWrites.length === 1) return getElements(liveWrites[0]);
    const writes = this.#listWrites(register);
    return [...new Set(liveWrites.flatMap(getElements))].filter((element) => {
      const removed = this.#findSuperseded(register, writes.filter((write) => !getElements(write).includes(element)));
      return writes.some((write) =>
        (write.parents ? write.added?.[field] : getElements(write))?.includes(element) &&
        !(removed & this.#getBit(write))
      );
    });
  }

  #computeMap(field: string, rule: MergeRule): Values {
    const entries = this.#listKeyRegisters(field, rule)
      .map((register) => [register.key, (this.listLiveWrites(register)[0].values[field] as Values)[register.key!]]);
    return Object.fromEntries(entries.filter(([, value]) => value !== null));
  }

  #getBit(change: Change): bigint {
    this.#getAncestors(change);
    return this.#bits!.get(change.id)!;
  }

  /** A parent that is absent, or that does not precede its child, is ignored, so the graph has no cycle. */
  #getAncestors(change: Change): bigint {
    if (!this.#ancestors) {
      this.#ancestors = new Map();
      this.#bits = new Map();
      const closures = new Map<string, bigint>();
      for (const [index, current] of this.changes.entries()) {
        const ancestors = (current.parents ?? []).reduce((bits, id) => bits | (closures.get(id) ?? 0n), 0n);
        const bit = 1n << BigInt(index);
        this.#bits.set(current.id, bit);
        this.#ancestors.set(current, ancestors);
        closures.set(current.id, ancestors | bit);
      }
    }
    return this.#ancestors.get(change)!;
  }
}

function compareCausally(a: Change, b: Change): number {
  return (a.depth ?? 0) - (b.depth ?? 0) || compareText(a.id, b.id);
}
