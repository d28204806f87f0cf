import { MIB } from "../../base/limits.ts";
import { detectLanguage, LANGUAGES } from "../languages/catalog.ts";
import { parseSyntaxTree } from "../languages/parse_outline.ts";
import type { SyntaxNode } from "../parse/syntax_node.ts";
import { type Declaration, hasFunctionAncestor, TEST_CONVENTIONS, type TestConventions } from "./conventions.ts";
import { type Range, selectTokens, type Token, tokenizeTree } from "./tokens.ts";

export interface TestCase extends Range {
  name: string;
  /** False if the name is computed at run time, in which case `name` is its source text. */
  isNameStatic: boolean;
  /** The names of the enclosing suites and tests, outermost first. */
  ancestors: string[];
  /** The tokens of the declaration, without its name and its nested tests. */
  tokens: Token[];
  /** True if it, an ancestor or the file is disabled whatever the environment. */
  isSkipped: boolean;
  /** The text of the modifiers and statements that can skip it, including inherited ones. */
  skipConditions: string;
  isFocused: boolean;
  /** False if its body is empty, or only `pass`. */
  hasStatements: boolean;
}

export interface Assertion extends Range {
  tokens: Token[];
}

/** The parts of one version of a file that verification compares. */
export interface FileSyntax {
  text: string;
  tokens: Token[];
  cases: TestCase[];
  imports: Range[];
  /** The headers and the names of suites, which are not part of any test's logic. */
  suiteNames: Range[];
  assertions: Assertion[];
  /** The top-level items that only test builds evaluate, such as Rust's `#[cfg(test)]` modules. */
  embeddedTests: Range[];
  /** The examples in comments and docstrings that a runner can execute. */
  doctests: string[];
  /** The names of the functions, types, methods and variables that are defined outside any function. */
  definitions: string[];
}

const MAX_PARSED_LENGTH = 2 * MIB;
const IMPORT_TYPE = /^(?:import_(?:from_)?(?:statement|declaration)|use_declaration|using_directive|preproc_include)$/;
const REQUIRE_STATEMENT = /^(?:const|let|var)\s[^=]*=\s*(?:require|await import)\([^()]*\)[\w.]*;?$/;
const DEFINITION_TYPE =
  /function|method|class|struct|enum|trait|interface|type_(?:spec|alias|item)|const|variable_declarator/;
const ASSERTION_START =
  /^(?:(?:await|return|with)\s+)?(?:\$this->|self\.|\w+\.(?=assert))?(?:(?:debug_)?assert|Assert|ASSERT_|EXPECT_|expect|require\.[A-Z]|pytest\.(?:raises|warns)|(?:strict|deep|deepStrict)?[eE]qual\(|t\.(?:is|not|ok|same|true|false|throws|rejects|match|\w*[eE]qual|strictSame)\w*\(|[^\n]*\.should\b)/;
const GO_FAILURE_BLOCK = /^\{\s*\w+\.(?:Error|Fatal|Fail)/;
const DOCTEST = /^\s*>>> [^]*?(?=\n\s*\n|"""|'''|$(?![^]))|^\s*(?:\/\/[/!])?\s*```[^]*?```/gm;

/** A component's tree omits its markup, and Kotlin's has other node types than the conventions of its family expect. */
const UNSUPPORTED_LANGUAGES = new Set(["vue", "svelte", "kotlin"]);

/** Returns undefined if the language of path is not supported, or if text is too large to parse. */
export async function parseFileSyntax(path: string, text: string): Promise<FileSyntax | undefined> {
  const language = detectLanguage(path);
  if (!language || UNSUPPORTED_LANGUAGES.has(language)) return undefined;
  const root = text.length <= MAX_PARSED_LENGTH ? await parseSyntaxTree(language, text) : undefined;
  if (!root) return undefined;
  const { family } = LANGUAGES[language];
  const conventions = TEST_CONVENTIONS[family];
  const { tokens, comments } = tokenizeTree(root, family === "python");
  const syntax: FileSyntax = {
    text,
    tokens,
    cases: [],
    imports: [],
    suiteNames: [],
    assertions: [],
    embeddedTests: root.children.flatMap((node) => conventions?.findEmbeddedTests?.(node) ?? []),
    doctests: family === "python" || family === "rust" ? comments.join("\n").match(DOCTEST) ?? [] : [],
    definitions: [],
  };
  const declarations: Declaration[] = [];
  for (let node: SyntaxNode | undefined = root; node; node = node.getNextInPreorder(root)) {
    const declaration = conventions?.readDeclaration(node);
    if (declaration) declarations.push(declaration);
    if (IMPORT_TYPE.test(node.type) || (node.parent === root && REQUIRE_STATEMENT.test(node.text))) {
      syntax.imports.push(toRange(node));
    }
    if (isDefinitionName(node) && !hasFunctionAncestor(node.parent!)) syntax.definitions.push(node.text);
    const assertion = findAssertionRange(node);
    if (assertion && assertion.start >= (syntax.assertions.at(-1)?.end ?? 0)) {
      syntax.assertions.push({ ...assertion, tokens: selectTokens(tokens, assertion) });
    }
  }
  if (conventions) syntax.cases = buildTestCases(root, declarations, tokens, conventions);
  syntax.suiteNames = declarations.filter(({ kind }) => kind === "suite").map(({ nameNode }) => toRange(nameNode));
  return syntax;
}

function isDefinitionName({ field, type, parent }: SyntaxNode): boolean {
  if (field === "name") return DEFINITION_TYPE.test(parent!.type);
  const isAssigned = field === "left" || field === "key" || (field === "property" && parent!.field === "left");
  const owner = field === "property" ? parent!.parent : parent;
  return isAssigned && type.endsWith("identifier") && /^(?:assignment|pair)/.test(owner!.type);
}

function findAssertionRange(node: SyntaxNode): Range | undefined {
  const { type, start, source } = node;
  if (type === "if_statement") {
    const block = node.getChild("consequence");
    return block && GO_FAILURE_BLOCK.test(block.text) ? { start, end: block.start } : undefined;
  }
  const isStatement = type.endsWith("_statement") || node.field === "body" && type === "call_expression" ||
    /^(?:block|body_statement)$/.test(node.parent?.type ?? "") && /^(?:macro_invocation|call)$/.test(type);
  return isStatement && ASSERTION_START.test(source.slice(start, Math.min(node.end, start + 200)))
    ? toRange(node)
    : undefined;
}

type SkipState = Pick<TestCase, "isSkipped" | "skipConditions" | "isFocused">;

/** declarations must be in pre-order. */
function buildTestCases(
  root: SyntaxNode,
  declarations: Declaration[],
  tokens: Token[],
  conventions: TestConventions,
): TestCase[] {
  const declarationStarts = new Set(declarations.map(({ start }) => start));
  const computeSkipState = (inherited: SkipState | undefined, modifiers: string, body?: SyntaxNode): SkipState => {
    const statements = listStatements(body).filter(({ start, type }) =>
      !declarationStarts.has(start) &&
      !/function|method|class|decorated|_item$|import/.test(type.replace("inner_attribute_item", ""))
    );
    // A bare `return` disables a test only if statements follow it.
    const texts = statements.filter((node) => node.nextSibling || !/^return;?$/.test(node.text)).map(({ text }) =>
      text
    );
    return {
      isSkipped: !!inherited?.isSkipped ||
        [modifiers, ...texts.map((text) => text.split("\n", 1)[0])].some((text) => conventions.skip.test(text)),
      skipConditions: (inherited?.skipConditions ?? "") +
        [modifiers, ...texts].filter((text) => conventions.conditionalSkip.test(text)).join("").replace(/\s/g, ""),
      isFocused: !!inherited?.isFocused || !!conventions.focus?.test(modifiers),
    };
  };
  const buildConstraint = /^\/\/go:build .*/m.exec(root.source)?.[0] ?? "";
  const fileState = computeSkipState(undefined, buildConstraint, root);
  const entries: { declaration: Declaration; testCase: TestCase; children: Range[] }[] = [];
  const ancestors: typeof entries = [];
  for (const declaration of declarations) {
    const { start, end, nameNode, modifiers, body } = declaration;
    while (ancestors.length > 0 && ancestors.at(-1)!.declaration.end <= start) ancestors.pop();
    const parent = ancestors.at(-1);
    parent?.children.push(declaration);
    const quotedName = /^(["'`])((?:(?!\1)[^\\]|\\.)*)\1$/.exec(nameNode.text)?.[2].replace(/\\(["'`\\])/g, "$1");
    const testCase: TestCase = {
      start,
      end,
      name: quotedName ?? nameNode.text,
      isNameStatic: quotedName === undefined
        ? nameNode.parent!.type !== "arguments"
        : !/\$\{|#\{/.test(quotedName) && !/\.(?:each|for)\b/.test(modifiers),
      ancestors: ancestors.map(({ testCase }) => testCase.name),
      tokens: [],
      hasStatements: !body || selectTokens(tokens, body).some(({ kind, text }) => kind === "word" && text !== "pass"),
      ...computeSkipState(parent?.testCase ?? fileState, modifiers, body),
    };
    ancestors.push({ declaration, testCase, children: [] });
    entries.push(ancestors.at(-1)!);
  }
  return entries.filter(({ declaration }) => declaration.kind === "test").map((
    { declaration, testCase, children },
  ) => ({
    ...testCase,
    tokens: selectTokens(tokens, declaration, [declaration.nameNode, ...children]),
  }));
}

function listStatements(body: SyntaxNode | undefined): SyntaxNode[] {
  return (body?.getChildOfType("statement_list") ?? body)?.children.filter(({ type }) => !type.endsWith("comment")) ??
    [];
}

function toRange({ start, end }: Range): Range {
  return { start, end };
}
