import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import wrap from "wrap-ansi";
import { KIB } from "../../base/limits.ts";
import { indentLines } from "../../views/layout.ts";
import type { Style } from "../../views/style.ts";
import { renderTable } from "./table.ts";

/** Longer sources are not rendered, because parsing takes quadratic time on some inputs. */
const MAX_SOURCE_LENGTH = 32 * KIB;
const MIN_WIDTH = 20;
const CJK_PATTERN = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/u;

/** Renders the Markdown `source` as styled, wrapped text. HTML is passed through unchanged. */
export function renderMarkdown(source: string, paint: Style["colorize"], fullWidth: number): string {
  if (source.length > MAX_SOURCE_LENGTH) return source.trim();
  try {
    return renderBlocks(Lexer.lex(source), fullWidth);
  } catch {
    // Thousands of nested quotes or lists overflow the stack.
    return source.trim();
  }

  function renderBlocks(tokens: Token[], width: number, separator: string = "\n\n"): string {
    return tokens.map((token) => renderBlock(token as MarkedToken, Math.max(MIN_WIDTH, width))).filter(Boolean).join(
      separator,
    );
  }

  function renderBlock(token: MarkedToken, width: number): string {
    switch (token.type) {
      case "heading":
        return paint("strong", renderInline(token.tokens));
      case "code":
        return indentLines(token.text.replace(/.+/g, (line) => paint("accent", line)));
      case "blockquote":
        return renderBlocks(token.tokens, width - 2).replace(/^/gm, paint("quiet", "│ "));
      case "list":
        return token.items.map((item, index) => {
          const marker = item.task
            ? (item.checked ? "☑" : "☐")
            : token.ordered
            ? `${Number(token.start) + index}.`
            : "•";
          const indentation = " ".repeat(marker.length + 1);
          return `${marker} ${
            indentLines(renderBlocks(item.tokens, width - indentation.length, "\n"), indentation).trimStart()
          }`;
        }).join("\n");
      case "table": {
        const renderCells = (row: Tokens.TableCell[]): string[] => row.map((cell) => renderInline(cell.tokens));
        return renderTable(
          renderCells(token.header).map((cell) => paint("strong", cell)),
          token.rows.map(renderCells),
          Infinity,
        );
      }
      case "hr":
        return paint("quiet", "─".repeat(width));
      case "checkbox":
        return "";
      case "paragraph":
      case "text":
        // Chinese and Japanese have no spaces, so they are hard-wrapped. Other long words, such as URLs, are not split.
        return wrap(token.tokens ? renderInline(token.tokens) : token.text, width, {
          hard: CJK_PATTERN.test(token.text),
        });
      default:
        return token.raw.trim();
    }
  }

  function renderInline(tokens: Token[]): string {
    return (tokens as MarkedToken[]).map((token) => {
      if (token.type === "strong" || token.type === "em") return paint("strong", renderInline(token.tokens));
      if (token.type === "codespan") return paint("accent", token.text);
      if (token.type === "escape") return token.text;
      if (token.type === "br") return "\n";
      if (token.type === "checkbox") return "";
      if (token.type !== "link" || token.text === token.href) return token.raw;
      return `${renderInline(token.tokens)} ${paint("quiet", `(${token.href})`)}`;
    }).join("");
  }
}
