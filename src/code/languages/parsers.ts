import { Language as Grammar, Parser } from "web-tree-sitter";
import { MIB } from "../../base/limits.ts";
import { getPackageFileUrl } from "../../system/runtime.ts";
import { buildRuleTables, type RuleTables } from "../parse/fact_collector.ts";
import { TreeCopier } from "../parse/tree_copier.ts";
import { type Language, LANGUAGES, PARSER_RUNTIME } from "./catalog.ts";

interface Allocator {
  _malloc(bytes: number): number;
  _free(address: number): void;
}

/** WebAssembly memory never shrinks, and ambiguous input can grow it by gigabytes. Real code needs far less. */
const MAX_HEAP_BYTES = 256 * MIB;
const PROBE_BYTES = 4 * MIB;

/** The memory that all the parsers of one thread share. */
class ParserHeap {
  constructor(readonly memory: WebAssembly.Memory, readonly allocator: Allocator) {}

  /** Returns a predicate that reports whether the parse that starts now has exceeded the memory limit. */
  createLimitCheck(): () => boolean {
    const limit = Math.max(this.#probeHeapTop(), MAX_HEAP_BYTES);
    return () => this.#probeHeapTop() > limit;
  }

  /** After an earlier file has grown the memory, its size does not reflect usage; a new allocation's address does. */
  #probeHeapTop(): number {
    if (this.memory.buffer.byteLength <= MAX_HEAP_BYTES) return 0;
    const address = this.allocator._malloc(PROBE_BYTES);
    this.allocator._free(address);
    return address;
  }
}

export interface LoadedLanguage {
  parser: Parser;
  heap: ParserHeap;
  copier: TreeCopier;
  rules: RuleTables;
}

/** In pages of 64 KiB: the sizes that web-tree-sitter is built for. */
const MEMORY_PAGES = { initial: 512, maximum: 32768 };

let runtime: Promise<ParserHeap> | undefined;
const loaded = new Map<Language, Promise<LoadedLanguage>>();

/** Loads the grammar of `language` on first use, once per thread. */
export function loadLanguage(language: Language): Promise<LoadedLanguage> {
  if (!loaded.has(language)) loaded.set(language, loadLanguageUncached(language));
  return loaded.get(language)!;
}

/** Discards a parser that crashed and may be in an invalid state, so that the next file gets a new one. */
export function discardParser(language: Language): void {
  loaded.delete(language);
}

async function loadLanguageUncached(language: Language): Promise<LoadedLanguage> {
  const entry = LANGUAGES[language];
  const heap = await (runtime ??= startRuntime());
  const [grammar, { rules }] = await Promise.all([
    Grammar.load(Deno.readFileSync(getPackageFileUrl(entry.grammar))),
    entry.loadRules(),
  ]);
  const parser = new Parser().setLanguage(grammar);
  return { parser, heap, copier: new TreeCopier(grammar, heap.memory), rules: buildRuleTables(rules) };
}

async function startRuntime(): Promise<ParserHeap> {
  const wasmMemory = new WebAssembly.Memory(MEMORY_PAGES);
  const options = { wasmMemory, wasmBinary: Deno.readFileSync(getPackageFileUrl(PARSER_RUNTIME)) };
  await runWithoutNodeGlobals(() => Parser.init(options));
  // Emscripten uses `options` as the module object and adds its exports to it.
  return new ParserHeap(wasmMemory, options as typeof options & Allocator);
}

/** If `process` is defined, web-tree-sitter loads Node's file modules, a needless cost given `wasmBinary`. */
function runWithoutNodeGlobals<Result>(callback: () => Result): Result {
  const process = Object.getOwnPropertyDescriptor(globalThis, "process")!;
  Reflect.deleteProperty(globalThis, "process");
  try {
    return callback();
  } finally {
    Object.defineProperty(globalThis, "process", process);
  }
}
