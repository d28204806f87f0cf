/** Matches a comment, or a `script` or `style` element with its tag name and content. */
const RAW_ELEMENT =
  /<!--[^]*?(?:-->|$)|<(script|style)(?=[\s>])(?:"[^"]*"|'[^']*'|[^<>"']){0,2000}>([^]*?)(?:<\/\1\s*>|$)/dgi;
/** Components have a capitalized or hyphenated tag name. */
const COMPONENT_TAG = /<([A-Z][\w.]*|[a-z]\w*(?:-\w+)+)(?=[\s/>])/g;
const MAX_EXPRESSION_LENGTH = 4000;

/**
 * The TypeScript in a single-file component. It starts with the script blocks, and spaces in place of all other
 * text, so every character keeps its offset. The template's expressions are then added as statements.
 */
export class ComponentSource {
  /** The component with spaces in place of scripts, styles and comments. */
  readonly template: string;
  readonly #characters: string[];

  constructor(readonly text: string) {
    this.#characters = text.replace(/[^\n]/g, " ").split("");
    this.template = text.replace(RAW_ELEMENT, (element) => " ".repeat(element.length));
    for (const match of text.matchAll(RAW_ELEMENT)) {
      if (match[1]?.toLowerCase() !== "script") continue;
      const [start, end] = match.indices![2]!;
      const isData = /\btype=["'][^"']*(?:json|importmap)/.test(text.slice(match.index, start));
      if (!isData) this.addStatement(start, end);
    }
    for (const { index, 0: tag } of this.template.matchAll(COMPONENT_TAG)) {
      this.addName(index + 1, index + tag.length);
    }
  }

  /** Keeps the text from `start` to `end`, and replaces one character on each side with a semicolon. */
  addStatement(start: number, end: number): void {
    for (let offset = start; offset < end; offset++) this.#characters[offset] = this.text[offset];
    this.#setCharacter(start - 1, ";");
    this.#setCharacter(end, ";");
  }

  /** Like `addStatement`, for a name that may be in kebab case. */
  addName(start: number, end: number): void {
    this.addStatement(start, end);
    for (let offset = start; offset < end; offset++) if (this.text[offset] === "-") this.#characters[offset] = "_";
  }

  /** Like `addStatement`, but puts an object literal in parentheses, as it would otherwise be parsed as a block. */
  addExpression(start: number, end: number): void {
    if (end - start > MAX_EXPRESSION_LENGTH) return;
    this.addStatement(start, end);
    if (!/^\s*\{/.test(this.text.slice(start, end))) return;
    this.#setCharacter(start - 2, ";");
    this.#setCharacter(start - 1, "(");
    this.#setCharacter(end, ")");
    this.#setCharacter(end + 1, ";");
  }

  /** Returns the offset of the brace that closes the one at `start` in the template, or undefined. */
  findClosingBrace(start: number): number | undefined {
    const tokens = this.template.slice(start, start + MAX_EXPRESSION_LENGTH)
      .matchAll(/"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|[{}]/g);
    let depth = 0;
    for (const { index, 0: token } of tokens) {
      depth += Number(token === "{") - Number(token === "}");
      if (depth === 0) return start + index;
    }
    return undefined;
  }

  toString(): string {
    return this.#characters.join("");
  }

  #setCharacter(offset: number, character: string): void {
    if (offset < this.#characters.length) this.#characters[offset] = character;
  }
}
