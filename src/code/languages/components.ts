import type { AccessPath } from "../parse/access_path.ts";
import type { FactCollector } from "../parse/fact_collector.ts";
import type { Rules } from "../parse/rules.ts";
import type { SyntaxNode } from "../parse/syntax_node.ts";
import { ComponentSource } from "./component_source.ts";
import { rules as typescript } from "./typescript.ts";

/** Matches an interpolation, or a directive with its name and its value in either kind of quotes. */
const VUE_EXPRESSION = /\{\{((?:(?!\{\{)[^])*?)\}\}|(?<=\s)((?:v-|[:@])[\w:.[\]-]{1,100})=(?:"([^"]*)"|'([^']*)')/dg;
const VUE_LOOP_VARIABLES = /^[^]*?\s(?:in|of)\s/;
const SVELTE_DIRECTIVE = /(?<=\s(?:use|transition|in|out|animate):)[\w.]+/g;
/** Matches the keyword before the expression in a tag. A tag that starts with another sigil has no expression. */
const SVELTE_KEYWORD =
  /^\s*(?:#(?:if|each|await|key)\s|:else\s+if\s|@(?:html|render|attach)\s|@const\s[^=]*=|\.\.\.|(?![#:/@\s]))/;

function extractVueCode(text: string): string {
  const source = new ComponentSource(text);
  for (const match of source.template.matchAll(VUE_EXPRESSION)) {
    const [start, end] = (match.indices![1] ?? match.indices![3] ?? match.indices![4])!;
    const directive = match[2] ?? "";
    if (directive.startsWith("v-slot")) continue;
    const prefix = directive === "v-for" ? text.slice(start, end).match(VUE_LOOP_VARIABLES)?.[0] : "";
    source.addExpression(start + (prefix?.length ?? 0), end);
  }
  return source.toString();
}

function extractSvelteCode(text: string): string {
  const source = new ComponentSource(text);
  const { template } = source;
  for (const { index, 0: name } of template.matchAll(SVELTE_DIRECTIVE)) source.addName(index, index + name.length);
  for (let start = template.indexOf("{"); start >= 0;) {
    const end = source.findClosingBrace(start);
    // Svelte rejects a component with an unclosed brace.
    if (end === undefined) break;
    const content = template.slice(start + 1, end);
    const keyword = content.match(SVELTE_KEYWORD)?.[0];
    if (keyword !== undefined) {
      const bindingOffset = /#(?:each|await)/.test(keyword) ? content.search(/\s(?:as|then|catch)(?:\s|$)/) : -1;
      source.addExpression(start + 1 + keyword.length, bindingOffset < 0 ? end : start + 1 + bindingOffset);
    }
    start = template.indexOf("{", end);
  }
  return source.toString();
}

/** `<price-tag>` refers to `PriceTag`. */
function getTagPath(node: SyntaxNode, file: FactCollector): AccessPath {
  const { text } = node;
  const name = text.includes("-") ? text.replace(/(?:^|-)(\w)/g, (_, letter) => letter.toUpperCase()) : text;
  return file.lookUpName(name, node);
}

export const vueRules: Rules = {
  ...typescript,
  accessPaths: { ...typescript.accessPaths, identifier: getTagPath },
  preprocess: extractVueCode,
};

export const svelteRules: Rules = {
  ...typescript,
  accessPaths: {
    ...typescript.accessPaths,
    // `$count` is the value of the store `count`.
    identifier: (node, file) => {
      const store = node.text.match(/^\$(\w+)$/)?.[1];
      return store && node.scope?.find(store, node.start) ? file.lookUpName(store, node) : getTagPath(node, file);
    },
  },
  preprocess: extractSvelteCode,
};
