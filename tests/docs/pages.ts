import { join } from "node:path";
import { Lexer, walkTokens } from "marked";
import { listDirectory } from "../../src/system/fs/files.ts";
import { ROOT } from "../../tasks/support/project.ts";

export const PAGES = [
  "README.md",
  "CHANGELOG.md",
  ...listDirectory(join(ROOT, "docs")).filter((name) => name.endsWith(".md")).map((name) => `docs/${name}`),
];

/** Returns the Markdown tokens of `page` whose type is among `types`, in document order. */
export function readTokens(page, ...types) {
  const tokens = [];
  walkTokens(
    Lexer.lex(Deno.readTextFileSync(join(ROOT, page))),
    (token) => void (types.includes(token.type) && tokens.push(token)),
  );
  return tokens;
}

export function toAnchor(heading) {
  return heading.text.toLowerCase().replace(/[^\w -]/g, "").replaceAll(" ", "-");
}
