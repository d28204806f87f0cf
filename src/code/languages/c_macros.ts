/** Matches the macro in `class DB_EXPORT Pool {`, which would otherwise be parsed as the class name. */
const EXPORT_MACRO = /\b((?:class|struct) )([A-Z][A-Z\d_]+)(?= (?!final\b)\w+(?: final)?\s{0,8}[:{])/g;
/** Matches the words before the name in an unindented function header, if there are at least two. */
const FUNCTION_PREFIX =
  /^(?:(?:__\w+\([\w, ]{0,40}\)|[A-Za-z_]\w*)(?:[ \t*]+\n?|\n)){2,8}(?=[A-Za-z_][\w:]*[ \t]*\()/gm;
/** Matches annotations between a function's parameters and its body, such as `__releases(lock)`. */
const FUNCTION_SUFFIX = /\)((?:\s{1,20}__\w+(?:\([^()\n]{0,80}\))?){1,4})(?=\s{0,20}\{)/g;
const WORD = /(?:(?:struct|union|enum|class)\s+)?\w+(?:\([^)]*\))?/g;
const QUALIFIER =
  /^(?:static|extern|inline|const|constexpr|consteval|volatile|virtual|explicit|friend|typedef|typename|restrict)$/;
const BUILT_IN_TYPE =
  /^(?:void|char|short|int|long|float|double|signed|unsigned|bool|auto)$|^(?:struct|union|enum|class)\s/;
const NON_DECLARATION = /\b(?:return|else|do|case|goto|new|delete|throw|operator|template|using|namespace)\b/;

function replaceWithSpaces(text: string): string {
  return text.replace(/[^\n]/g, " ");
}

/** Keeps the qualifiers and one type in `prefix`. Any other word is a macro, as in `void __sched schedule(void)`. */
function stripPrefixMacros(prefix: string): string {
  const words = prefix.match(WORD)!.filter((word) => !QUALIFIER.test(word));
  if (words.length < 2 || NON_DECLARATION.test(prefix)) return prefix;
  const type = words.find((word) => BUILT_IN_TYPE.test(word)) ?? words.find((word) => word.endsWith("_t")) ??
    words.findLast((word) => !word.startsWith("__") && /[a-z]/.test(word)) ?? words[0];
  return prefix.replace(
    WORD,
    (word) => word === type || QUALIFIER.test(word) || BUILT_IN_TYPE.test(word) ? word : replaceWithSpaces(word),
  );
}

/** Replaces attribute macros, which the grammar takes for names, with spaces. */
export function stripAttributeMacros(text: string): string {
  return text.replace(EXPORT_MACRO, (_, keyword, macro) => keyword + replaceWithSpaces(macro))
    .replace(FUNCTION_PREFIX, stripPrefixMacros)
    .replace(FUNCTION_SUFFIX, (_, macros) => `)${replaceWithSpaces(macros)}`);
}
