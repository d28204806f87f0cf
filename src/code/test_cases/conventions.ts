import type { Family } from "../languages/catalog.ts";
import type { SyntaxNode } from "../parse/syntax_node.ts";
import type { Range } from "./tokens.ts";

/** The declaration of a test or of a group of tests. */
export interface Declaration extends Range {
  kind: "test" | "suite";
  nameNode: SyntaxNode;
  body: SyntaxNode | undefined;
  /** The text that can skip or focus it: decorators, attributes, the callee and its options. */
  modifiers: string;
}

/** How the test frameworks of one language declare, skip and embed tests. */
export interface TestConventions {
  readDeclaration(node: SyntaxNode): Declaration | undefined;
  /** Matches modifiers, or a statement, that disable a test whatever the environment. */
  skip: RegExp;
  /** Matches modifiers, or a statement, that can disable a test. */
  conditionalSkip: RegExp;
  focus?: RegExp;
  /** Returns the range of a top-level node, with its attributes, if only test builds evaluate it. */
  findEmbeddedTests?(node: SyntaxNode): Range | undefined;
}

const JAVASCRIPT_CALLEE =
  /^(?:(?:t|tap|Deno|QUnit|\w*[tT]est|context|ctx)\.)?(?:[xf]?(?:it|test|specify|step)|([xf]?(?:describe|suite|context)))(?![\w$])/;
const JAVASCRIPT_FUNCTION = /^(?:arrow_function|function_expression|generator_function)$/;

const JAVASCRIPT: TestConventions = {
  readDeclaration(node) {
    const callee = node.type === "call_expression" ? node.getChild("function") : undefined;
    const match = callee && JAVASCRIPT_CALLEE.exec(callee.source.slice(callee.start, callee.end));
    // In `test.each(rows)(name, body)`, only the outer call declares the test.
    if (!match || node.field === "function") return undefined;
    const [first, ...rest] = node.getChild("arguments")?.children ?? [];
    const properties = first?.type === "object" ? first.children : [];
    const nameNode = properties.find((property) => property.getChild("key")?.text === "name")?.getChild("value") ??
      first;
    const method = properties.find(({ type }) => type === "method_definition");
    const callback = method ??
      [first, ...rest, ...properties.map((property) => property.getChild("value"))].find((argument) =>
        JAVASCRIPT_FUNCTION.test(argument?.type ?? "")
      );
    const isHook = /\.(?:before|after|use|extend|setTimeout)\w*$/.test(callee.text);
    const isNamed = /string$/.test(nameNode?.type ?? "");
    // `test.skip(condition, reason)` is a statement of the enclosing test.
    if (isHook || !nameNode || (!callback && !isNamed)) return undefined;
    const options = [...properties, ...rest.filter(({ type }) => type === "object").flatMap(({ children }) => children)]
      .filter((property) => /^(?:skip|todo|only|ignore|expectFailure)\b/.test(property.text));
    const isPending = !callback && rest.length === 0;
    return {
      kind: match[1] || /\.describe\b/.test(callee.text) ? "suite" : "test",
      start: node.start,
      end: node.end,
      nameNode: nameNode === callback ? callback.getChild("name") ?? callee : nameNode,
      body: callback?.getChild("body"),
      modifiers: [
        callee.text.replace(/(each|for)\b[^]*/, "$1") + (isPending ? ".todo" : ""),
        ...options.map(({ text }) => text),
      ].join(" "),
    };
  },
  skip:
    /^x(?:it|test|specify|describe|suite|context)\b|^[\w.]+\.(?:skip|todo|ignore|fixme|failing|fails)(?![\w(])|\b(?:skip|todo|ignore|expectFailure)\s*:\s*(?:true|["'`1])|\.skipIf\(true\)|\.runIf\(false\)|^(?:return )?\w+\.(?:skip|todo)\((?:\)|["'`]|true)|^return;?$/,
  conditionalSkip: /\b(?:skip|todo|ignore|fixme|expectFailure)(?:If)?\b|\.(?:runIf|if)\(/,
  focus: /^f(?:it|describe)\b|\.only\b|\bonly\s*:\s*true/,
  findEmbeddedTests: (node) => /^(?:if \(import\.meta\.vitest\)|Deno\.test\()/.test(node.text) ? node : undefined,
};

const PYTHON: TestConventions = {
  readDeclaration(node) {
    const isClass = node.type === "class_definition";
    const nameNode = isClass || node.type === "function_definition" ? node.getChild("name") : undefined;
    if (!nameNode || !(isClass || nameNode.text.startsWith("test")) || hasFunctionAncestor(node)) return undefined;
    const outer = node.parent?.type === "decorated_definition" ? node.parent : node;
    const modifiers = outer.getTextBefore(node).replace(/^\s+/gm, "");
    if (/^@(?:pytest\.)?fixture\b/m.test(modifiers)) return undefined;
    const { start, end } = outer;
    return { kind: isClass ? "suite" : "test", start, end, nameNode, body: node.getChild("body"), modifiers };
  },
  skip:
    /^@(?:[\w.]+\.)?(?:skip\b|expectedFailure\b|xfail(?:$|\(\s*(?:\)|reason|strict|True))|skip[iI]f\(\s*(?:True|1)\b|skipUnless\(\s*False\b)|^(?:pytest\.(?:skip|xfail)|self\.skipTest|raise (?:unittest\.)?SkipTest)\b|^pytestmark\s*=\s*\[?\s*pytest\.mark\.(?:skip|xfail)\b|^__test__\s*=\s*False|^return$/m,
  conditionalSkip: /skip|xfail/i,
};

const GO: TestConventions = {
  readDeclaration(node) {
    const { start, end } = node;
    if (node.type === "call_expression" && node.getChild("function")?.text.endsWith(".Run")) {
      const [nameNode, callback] = node.getChild("arguments")!.children;
      return callback?.type === "func_literal" && nameNode.type.endsWith("string_literal")
        ? { kind: "test", start, end, nameNode, body: callback.getChild("body"), modifiers: "" }
        : undefined;
    }
    const nameNode = /^(?:function|method)_declaration$/.test(node.type) ? node.getChild("name") : undefined;
    return nameNode && /^(?:Test(?!Main$)|Example|Fuzz)(?![a-z])/.test(nameNode.text)
      ? { kind: "test", start, end, nameNode, body: node.getChild("body"), modifiers: "" }
      : undefined;
  },
  skip: /^[\w.()]+\.Skip(?:f|Now)?\(|^return$|^\/\/go:build ignore$/,
  conditionalSkip: /\.Skip(?:f|Now)?\(|^\/\/go:build/,
};

const RUST_TEST_ATTRIBUTE = /#\[(?:\w+::)*(?:test|rstest|test_case|quickcheck|wasm_bindgen_test)\b/;

const RUST: TestConventions = {
  readDeclaration(node) {
    if (node.type !== "function_item" && node.type !== "mod_item") return undefined;
    const start = findAttributesStart(node);
    const modifiers = node.source.slice(start, node.start);
    const kind = node.type === "mod_item" ? "suite" : RUST_TEST_ATTRIBUTE.test(modifiers) ? "test" : undefined;
    return kind &&
      { kind, start, end: node.end, nameNode: node.getChild("name")!, body: node.getChild("body"), modifiers };
  },
  skip: /#\[ignore\b|#\[cfg\((?:any\(\)|false)\)\]|^return;$/,
  conditionalSkip: /#!?\[cfg(?:_attr)?\((?!test\))/,
  findEmbeddedTests(node) {
    if (node.type === "attribute_item" || node.type.endsWith("comment")) return undefined;
    const start = findAttributesStart(node);
    const attributes = node.source.slice(start, node.start).replace(/\/\/.*/g, "");
    return /#\[cfg\((?:test\)|all\((?:[^()]*, *)?test\b)/.test(attributes) || RUST_TEST_ATTRIBUTE.test(attributes)
      ? { start, end: node.end }
      : undefined;
  },
};

const RUBY: TestConventions = {
  readDeclaration(node) {
    const { start, end } = node;
    if (node.type === "method" && node.getChild("name")?.text.startsWith("test_")) {
      return { kind: "test", start, end, nameNode: node.getChild("name")!, body: node.getChild("body"), modifiers: "" };
    }
    const modifiers = node.type === "call" ? node.getChild("method")?.text ?? "" : "";
    const match = /^[xf]?(?:it|specify|test|scenario|(describe|context))$/.exec(modifiers);
    const nameNode = node.getChild("arguments")?.firstChild;
    const body = node.getChild("block")?.getChild("body");
    return match && nameNode ? { kind: match[1] ? "suite" : "test", start, end, nameNode, body, modifiers } : undefined;
  },
  skip: /^x(?:it|specify|scenario|describe|context)$|^(?:skip|pending)\b(?!.*\b(?:if|unless)\b)/,
  conditionalSkip: /\b(?:skip|pending)\b/,
  focus: /^f(?:it|describe|context)$/,
};

/** JUnit, TestNG, xUnit, NUnit, MSTest and PHPUnit. */
const ANNOTATED_METHODS: TestConventions = {
  readDeclaration(node) {
    const isClass = node.type === "class_declaration";
    const nameNode = isClass || node.type === "method_declaration" ? node.getChild("name") : undefined;
    if (!nameNode) return undefined;
    const modifiers = node.getTextBefore(nameNode);
    const isTest = /[@[](?:\w*Test(?:Method|Case)?|Fact|Theory)\b/.test(modifiers) || /^test[A-Z_]/.test(nameNode.text);
    const { start, end } = node;
    return isClass || isTest
      ? { kind: isClass ? "suite" : "test", start, end, nameNode, body: node.getChild("body"), modifiers }
      : undefined;
  },
  skip:
    /[@[, ](?:Disabled|Ignore)\b|\bSkip\s*=|\benabled\s*=\s*false|^\$this->markTest(?:Skipped|Incomplete)|^return;$/,
  conditionalSkip: /@(?:Dis|En)abled\w+|\b[aA]ssume|markTest(?:Skipped|Incomplete)/,
};

/** GoogleTest, whose `TEST(Suite, Name) {}` parses as a function definition. */
const GOOGLE_TEST: TestConventions = {
  readDeclaration(node) {
    const declarator = node.type === "function_definition" ? node.getChild("declarator") : undefined;
    const nameNode = /^TEST(?:_[FP])?\(/.test(declarator?.text ?? "") &&
      declarator!.getChild("parameters")?.children[1];
    const { start, end } = node;
    return nameNode
      ? { kind: "test", start, end, nameNode, body: node.getChild("body"), modifiers: declarator!.text }
      : undefined;
  },
  skip: /\bDISABLED_|^GTEST_SKIP\(|^return;$/,
  conditionalSkip: /GTEST_SKIP\(/,
};

/** The test files of any other family are compared as a whole. */
export const TEST_CONVENTIONS: Partial<Record<Family, TestConventions>> = {
  javascript: JAVASCRIPT,
  python: PYTHON,
  go: GO,
  rust: RUST,
  ruby: RUBY,
  java: ANNOTATED_METHODS,
  csharp: ANNOTATED_METHODS,
  php: ANNOTATED_METHODS,
  c: GOOGLE_TEST,
};

export function hasFunctionAncestor({ parent }: SyntaxNode): boolean {
  return !!parent && (/function|method|func_literal|lambda/.test(parent.type) || hasFunctionAncestor(parent));
}

const attributeStartsByParent = new WeakMap<SyntaxNode, Map<SyntaxNode, number>>();

/** In Rust's grammar, the attributes of an item are its preceding siblings. */
function findAttributesStart(item: SyntaxNode): number {
  return attributeStartsByParent.getOrInsertComputed(item.parent!, ({ children }) => {
    const starts = new Map<SyntaxNode, number>();
    let start: number | undefined;
    for (const child of children) {
      if (child.type === "attribute_item") start ??= child.start;
      else if (!child.type.endsWith("comment")) {
        starts.set(child, start ?? child.start);
        start = undefined;
      }
    }
    return starts;
  }).get(item)!;
}
