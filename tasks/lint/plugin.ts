/** The naming rules that `deno lint` enforces. */
import { EXTERNAL_KEYS, RETIRED_CONSTANT_PREFIXES, RETIRED_WORDS } from "./retired_words.ts";
import { CONVENTIONAL_NAME, CONVENTIONAL_PREFIXES, VERBS } from "./verbs.ts";

type NameNode = Deno.lint.Identifier | Deno.lint.PrivateIdentifier;

/** Splits a camelCase, PascalCase or snake_case name into lowercase words. */
function splitName(name: string): string[] {
  return (name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g) ?? []).map((word) => word.toLowerCase());
}

function describeRetiredWord(name: string): string | undefined {
  const word = splitName(name).find((word) => RETIRED_WORDS.has(word));
  if (word) return `${name} contains the retired word "${word}": use ${RETIRED_WORDS.get(word)}`;
  const prefix = name.split("_")[0];
  const standardPrefix = RETIRED_CONSTANT_PREFIXES.get(prefix);
  return standardPrefix && `${name} starts with ${prefix}: use ${standardPrefix}`;
}

/** Whether `node` is a property name that is defined outside the source. */
function isExternalKey(node: NameNode): boolean {
  const parent = node.parent as { key?: Deno.lint.Node; property?: Deno.lint.Node; computed?: boolean };
  return EXTERNAL_KEYS.has(node.name) && !parent.computed && (parent.key ?? parent.property) === node;
}

/** Lists the names that `program` imports from packages, which choose their own vocabulary. */
function listPackageImports(program: Deno.lint.Program): string[] {
  return program.body.flatMap((node) =>
    node.type === "ImportDeclaration" && !node.source.value.startsWith(".")
      ? node.specifiers.flatMap((it) => it.type === "ImportSpecifier" && "name" in it.imported ? it.imported.name : [])
      : []
  );
}

/** Whether `name` is a verb followed by a noun, or follows a convention. Components exist only in TSX files. */
function isValidFunctionName(name: string, filename: string): boolean {
  if (/^[A-Z]/.test(name)) return filename.endsWith(".tsx");
  if (CONVENTIONAL_NAME.test(name)) return true;
  const [firstWord, ...otherWords] = splitName(name);
  return otherWords.length > 0 && (VERBS.has(firstWord) || CONVENTIONAL_PREFIXES.has(firstWord));
}

function listDeclaredFunctions(declaration: Deno.lint.Node | null): Deno.lint.Identifier[] {
  if (declaration?.type === "FunctionDeclaration") return declaration.id ? [declaration.id] : [];
  if (declaration?.type !== "VariableDeclaration") return [];
  return declaration.declarations.flatMap(({ id, init }) =>
    id.type === "Identifier" && init?.type.endsWith("FunctionExpression") ? [id] : []
  );
}

export default {
  name: "istok",
  rules: {
    "no-retired-words": {
      create(context): Deno.lint.LintVisitor {
        const reportedOffsets = new Set<number>();
        const packageImports = new Set(listPackageImports(context.sourceCode.ast));
        const checkName = (node: NameNode): void => {
          const message = describeRetiredWord(node.name);
          if (!message || isExternalKey(node) || packageImports.has(node.name)) return;
          // A shorthand property or an import is two nodes at one offset.
          if (reportedOffsets.has(node.range[0])) return;
          reportedOffsets.add(node.range[0]);
          context.report({ node, message });
        };
        return { Identifier: checkName, PrivateIdentifier: checkName };
      },
    },
    "verb-noun-functions": {
      create(context): Deno.lint.LintVisitor {
        const checkExport = ({ declaration }: { declaration: Deno.lint.Node | null }): void => {
          for (const node of listDeclaredFunctions(declaration)) {
            if (isValidFunctionName(node.name, context.filename)) continue;
            context.report({
              node,
              message: `Exported function ${node.name} must be named with a verb and a noun, such as getStatus`,
              hint: "If the name starts with a verb, add that verb to tasks/lint/verbs.ts.",
            });
          }
        };
        return { ExportNamedDeclaration: checkExport, ExportDefaultDeclaration: checkExport };
      },
    },
  },
} satisfies Deno.lint.Plugin;
