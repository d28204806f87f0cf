import type { Rules } from "../parse/rules.ts";

/** Languages of one family can refer to each other's symbols. */
export type Family = "go" | "javascript" | "python" | "rust" | "java" | "c" | "csharp" | "ruby" | "php";

interface LanguageEntry {
  family: Family;
  extensions: string[];
  /** The path of the grammar's WebAssembly file, starting with its npm package name. */
  grammar: string;
  loadRules: () => Promise<{ rules: Rules }>;
}

function createLanguageEntry(
  family: Family,
  extensions: string,
  grammar: string,
  loadRules: LanguageEntry["loadRules"],
): LanguageEntry {
  const [packageName, fileName = packageName] = grammar.split("/");
  const file = `tree-sitter-${packageName}/tree-sitter-${fileName}.wasm`;
  return { family, extensions: extensions.split(" "), grammar: file, loadRules };
}

export const LANGUAGES = {
  go: createLanguageEntry("go", "go", "go", () => import("./go.ts")),
  typescript: createLanguageEntry("javascript", "ts mts cts", "typescript", () => import("./typescript.ts")),
  tsx: createLanguageEntry("javascript", "tsx", "typescript/tsx", () => import("./typescript.ts")),
  javascript: createLanguageEntry("javascript", "js jsx mjs cjs", "javascript", () => import("./javascript.ts")),
  python: createLanguageEntry("python", "py pyi", "python", () => import("./python.ts")),
  rust: createLanguageEntry("rust", "rs", "rust", () => import("./rust.ts")),
  java: createLanguageEntry("java", "java", "java", () => import("./java.ts")),
  c: createLanguageEntry("c", "c", "c", () => import("./c.ts")),
  // A `.h` file may be C or C++, and the C++ grammar parses both.
  cpp: createLanguageEntry("c", "h cc cpp cxx hh hpp hxx", "cpp", () => import("./c.ts")),
  csharp: createLanguageEntry("csharp", "cs", "c-sharp/c_sharp", () => import("./csharp.ts")),
  ruby: createLanguageEntry("ruby", "rb rake", "ruby", () => import("./ruby.ts")),
  php: createLanguageEntry("php", "php", "php", () => import("./php.ts")),
  kotlin: {
    family: "java",
    extensions: ["kt", "kts"],
    grammar: "@tree-sitter-grammars/tree-sitter-kotlin/tree-sitter-kotlin.wasm",
    loadRules: () => import("./kotlin.ts"),
  } satisfies LanguageEntry,
  vue: createLanguageEntry(
    "javascript",
    "vue",
    "typescript",
    async () => ({ rules: (await import("./components.ts")).vueRules }),
  ),
  svelte: createLanguageEntry(
    "javascript",
    "svelte",
    "typescript",
    async () => ({ rules: (await import("./components.ts")).svelteRules }),
  ),
};

export type Language = keyof typeof LANGUAGES;

export const PARSER_RUNTIME = "web-tree-sitter/web-tree-sitter.wasm";

/** The package files that the build stages. */
export const GRAMMAR_FILES: readonly string[] = [
  PARSER_RUNTIME,
  ...new Set(Object.values(LANGUAGES).map(({ grammar }) => grammar)),
];

const LANGUAGE_BY_EXTENSION = new Map(
  Object.entries(LANGUAGES).flatMap(([name, { extensions }]) =>
    extensions.map((extension) => [extension, name as Language])
  ),
);

/** Returns the language for the extension of `path`, or undefined if there is no grammar for it. */
export function detectLanguage(path: string): Language | undefined {
  const dotIndex = path.lastIndexOf(".");
  return dotIndex < 0 ? undefined : LANGUAGE_BY_EXTENSION.get(path.slice(dotIndex + 1).toLowerCase());
}
