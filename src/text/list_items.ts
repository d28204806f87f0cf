import { Lexer, type Token, type Tokens } from "marked";

/** Returns the text of each Markdown list item on one line, without its marker, checkbox and nested lists. */
export function parseListItems(markdown: string): string[] {
  return collectItems(Lexer.lex(markdown.replace(/^\uFEFF/, "")));
}

function collectItems(tokens: Token[]): string[] {
  return tokens.flatMap((token) => token.type === "list" ? (token as Tokens.List).items : []).flatMap((item) => {
    const ownTokens = item.tokens.filter(({ type }) => type !== "list" && type !== "checkbox");
    const text = ownTokens.map((token) => "text" in token ? token.text : "").join(" ");
    const line = text.replace(/^\[[ xX]\]\s/, "").replace(/\s+/g, " ").trim();
    return [...line ? [line] : [], ...collectItems(item.tokens)];
  });
}
