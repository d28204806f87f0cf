import { Lexer, type Token, Tokenizer, type Tokens } from "marked";

const MAX_TEXT_LENGTH = 64 * 1024;
const MAX_SCANNED_CHARACTERS = 4_000_000;

/** Limits inline tokenization: each step may scan the rest of the paragraph, which takes quadratic time. */
class BoundedTokenizer extends Tokenizer {
  #scannedCharacters = 0;

  override inlineText(remainingText: string): Tokens.Text | undefined {
    if ((this.#scannedCharacters += remainingText.length) > MAX_SCANNED_CHARACTERS) {
      throw new RangeError("Parsing text exceeded MAX_SCANNED_CHARACTERS.");
    }
    return super.inlineText(remainingText);
  }
}

/** Throws RangeError if text exceeds MAX_TEXT_LENGTH or MAX_SCANNED_CHARACTERS, or is nested too deeply. */
export function parseMarkdown(text: string): Token[] {
  if (text.length > MAX_TEXT_LENGTH) throw new RangeError("text.length exceeds MAX_TEXT_LENGTH.");
  return Lexer.lex(text, { gfm: true, breaks: true, tokenizer: new BoundedTokenizer() });
}
