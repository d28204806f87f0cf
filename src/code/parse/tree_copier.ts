import type { Language as Grammar, Tree } from "web-tree-sitter";
import { SyntaxNode } from "./syntax_node.ts";

/*
 * A tree cursor makes several calls into WebAssembly for each node, which costs over half as much as the parse.
 * Reading the parser's memory directly is many times cheaper. The offsets are those of tree-sitter's `subtree.h` and
 * `parser.h` on wasm32. tree_copier_test.ts compares the result with the cursor's for every grammar, so an upgrade
 * that changes the offsets fails the test.
 */
const SUBTREE_BYTES = 8;
const INLINE = { symbol: 1, padding: 6, size: 7 };
const HEAP = { padding: 4, size: 16, childCount: 36, symbol: 40, flags: 44, production: 68 };
const FLAG = { visible: 1, named: 2, extra: 4 };
const GRAMMAR = { aliasesPerProduction: 36, fieldSlices: 64, fieldEntries: 68, symbolFlags: 72, aliases: 84 };

/** Converts one grammar's trees to `SyntaxNode`s. */
export class TreeCopier {
  #memory: DataView;
  readonly #tables: Record<keyof typeof GRAMMAR, number>;
  /** Nodes whose children are not copied yet, and for each its subtree address and its offset including padding. */
  readonly #pendingNodes: SyntaxNode[] = [];
  readonly #pendingLocations: number[] = [];
  #lastChild: SyntaxNode | undefined;

  constructor(readonly grammar: Grammar, readonly wasmMemory: WebAssembly.Memory) {
    const memory = this.#memory = new DataView(wasmMemory.buffer);
    const address = (grammar as unknown as [number])[0];
    const readPointer = (offset: number): number => memory.getUint32(address + offset, true);
    this.#tables = {
      aliasesPerProduction: memory.getUint16(address + GRAMMAR.aliasesPerProduction, true),
      fieldSlices: readPointer(GRAMMAR.fieldSlices),
      fieldEntries: readPointer(GRAMMAR.fieldEntries),
      symbolFlags: readPointer(GRAMMAR.symbolFlags),
      aliases: readPointer(GRAMMAR.aliases),
    };
  }

  copy({ rootNode }: Tree, source: string): SyntaxNode {
    // Growing the memory replaces its buffer.
    this.#memory = new DataView(this.wasmMemory.buffer);
    const root = new SyntaxNode(source, rootNode.type, "", 0, source.length, undefined);
    this.#pendingNodes.push(root);
    this.#pendingLocations.push(this.#memory.getUint32(rootNode.id, true), 0);
    for (let node; (node = this.#pendingNodes.pop());) {
      const offset = this.#pendingLocations.pop()!;
      this.#copyChildren(node, this.#pendingLocations.pop()!, offset, "");
      this.#lastChild = undefined;
    }
    return root;
  }

  /** The children of a hidden node, such as a repetition, are attached to `parent` and inherit its field name. */
  #copyChildren(parent: SyntaxNode, subtree: number, offset: number, outerField: string): void {
    const memory = this.#memory;
    const { aliases, aliasesPerProduction, symbolFlags } = this.#tables;
    const production = memory.getUint16(subtree + HEAP.production, true);
    const count = memory.getUint32(subtree + HEAP.childCount, true);
    for (let slot = subtree - count * SUBTREE_BYTES, childIndex = 0; slot < subtree; slot += SUBTREE_BYTES) {
      // A small leaf is stored inline in its slot, marked by the lowest bit. Any other slot contains an address.
      const word = memory.getUint32(slot, true);
      const isInline = (word & 1) === 1;
      const paddedStart = offset;
      const start = offset +
        (isInline ? memory.getUint8(slot + INLINE.padding) : memory.getUint32(word + HEAP.padding, true));
      offset = start + (isInline ? memory.getUint8(slot + INLINE.size) : memory.getUint32(word + HEAP.size, true));
      const flags = isInline ? word >>> 1 : memory.getUint8(word + HEAP.flags);
      const hasChildren = !isInline && memory.getUint32(word + HEAP.childCount, true) > 0;
      const isExtra = (flags & FLAG.extra) !== 0;
      if (!isExtra) childIndex++;
      const alias = production === 0 || isExtra
        ? 0
        : memory.getUint16(aliases + (production * aliasesPerProduction + childIndex - 1) * 2, true);
      const isVisible = alias !== 0 || (flags & FLAG.visible) !== 0;
      const isNamed = alias !== 0 ? memory.getUint8(symbolFlags + alias * 3 + 1) !== 0 : (flags & FLAG.named) !== 0;
      if (isVisible ? !isNamed : !hasChildren) continue;

      const field = isExtra ? "" : this.#getFieldName(production, childIndex - 1) ?? outerField;
      if (!isVisible) {
        this.#copyChildren(parent, word, paddedStart, field);
        continue;
      }
      const symbol = alias ||
        (isInline ? memory.getUint8(slot + INLINE.symbol) : memory.getUint16(word + HEAP.symbol, true));
      // The parser's offsets are UTF-16 byte offsets.
      const node = new SyntaxNode(
        parent.source,
        this.grammar.types[symbol] ?? "ERROR",
        field,
        start >> 1,
        offset >> 1,
        parent,
      );
      if (this.#lastChild) this.#lastChild.nextSibling = node;
      else parent.firstChild = node;
      this.#lastChild = node;
      if (!hasChildren) continue;
      this.#pendingNodes.push(node);
      this.#pendingLocations.push(word, paddedStart);
    }
  }

  #getFieldName(production: number, childIndex: number): string | undefined {
    if (production === 0) return undefined;
    const memory = this.#memory;
    const slice = this.#tables.fieldSlices + production * 4;
    const first = this.#tables.fieldEntries + memory.getUint16(slice, true) * 4;
    const end = first + memory.getUint16(slice + 2, true) * 4;
    for (let entry = first; entry < end; entry += 4) {
      const isDirectField = memory.getUint8(entry + 2) === childIndex && memory.getUint8(entry + 3) === 0;
      if (isDirectField) return this.grammar.fields[memory.getUint16(entry, true)]!;
    }
    return undefined;
  }
}
