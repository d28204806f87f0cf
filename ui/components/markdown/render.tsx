import { decodeXML } from "entities/decode";
import type { MarkedToken, Token, Tokens } from "marked";
import { type ComponentChildren, h, type VNode } from "preact";
import { CodeBlock } from "../code/code_block.tsx";
import { parseMarkdown } from "./parse.ts";

const SAFE_URL_PATTERN = /^(https?:\/\/|mailto:)/i;

/** Returns undefined if parsing or rendering text throws. */
export function renderMarkdown(text: string): ComponentChildren {
  try {
    return renderTokens(parseMarkdown(text));
  } catch {
    return undefined;
  }
}

function renderTokens(tokens: Token[]): ComponentChildren {
  return (tokens as MarkedToken[]).map(renderToken);
}

function renderToken(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case "space":
    case "def":
      return null;
    case "hr":
    case "br":
      return h(token.type, {});
    case "blockquote":
    case "strong":
    case "em":
    case "del":
      return h(token.type, {}, renderTokens(token.tokens));
    case "paragraph":
      return <p>{renderTokens(token.tokens)}</p>;
    case "heading":
      return h(`h${Math.min(6, token.depth + 2)}`, {}, renderTokens(token.tokens));
    case "list":
      return h(token.ordered ? "ol" : "ul", token.ordered ? { start: token.start } : {}, renderTokens(token.items));
    case "list_item":
      return <li>{renderTokens(token.tokens)}</li>;
    case "checkbox":
      return (
        <input
          type="checkbox"
          checked={token.checked}
          disabled
          aria-label={token.checked ? "Done" : "Not done"}
        />
      );
    case "code":
      return <CodeBlock code={token.text} language={token.lang} />;
    case "codespan":
      return <code>{token.text}</code>;
    case "table":
      return renderTable(token);
    case "link":
      return renderLink(token, renderTokens(token.tokens));
    // An image is rendered as a link, so that the page makes no cross-origin request.
    case "image":
      return renderLink(token, token.raw);
    case "html":
      return token.block ? <p class="verbatim">{token.raw.trimEnd()}</p> : token.raw;
    case "escape":
      return token.text;
    case "text":
      return token.tokens ? renderTokens(token.tokens) : decodeXML(token.raw);
  }
}

function renderLink({ href, raw }: Tokens.Link | Tokens.Image, content: ComponentChildren): ComponentChildren {
  if (!SAFE_URL_PATTERN.test(href)) return raw;
  return <a href={decodeXML(href)} target="_blank" rel="noopener noreferrer">{content}</a>;
}

function renderTable({ header, rows }: Tokens.Table): VNode {
  const renderRow = (cells: Tokens.TableCell[]): VNode =>
    h(
      "tr",
      {},
      cells.map(({ header, align, tokens }) =>
        h(header ? "th" : "td", { style: { textAlign: align } }, renderTokens(tokens))
      ),
    );
  return (
    <table tabIndex={0}>
      <thead>{renderRow(header)}</thead>
      <tbody>{rows.map(renderRow)}</tbody>
    </table>
  );
}
