import { createScanner, getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { ConfigEditor, type KeyPath } from "./config_editor.ts";

const getEndOffset = (node: Node): number => node.offset + node.length;

/** Edits JSON, with or without comments and trailing commas. */
export class JsonEditor extends ConfigEditor {
  #parsed: { text: string; root: Node | undefined } | undefined;

  get(path: KeyPath): unknown {
    const node = this.#findPathNodes(path)[path.length];
    // The parser's objects have a null prototype, so they would fail a deep comparison with plain objects.
    return node && structuredClone(getNodeValue(node));
  }

  set(path: KeyPath, value: unknown): void {
    if (!this.#root) {
      const { length } = this.text;
      this.splice(length, length, /(^|\n)\s*$/.test(this.source) ? "{}\n" : "\n{}\n");
    }
    const pathNodes = this.#findPathNodes(path);
    const node = pathNodes.at(-1)!;
    const [key, ...remainingKeys] = path.slice(pathNodes.length - 1);
    const nestValue = (keys: KeyPath): unknown =>
      keys.reduceRight((inner, key) => typeof key === "number" ? [inner] : { [key]: inner }, value);
    if (key === undefined || node.type === "null") {
      const text = this.#serializeValue(
        nestValue(path.slice(pathNodes.length - 1)),
        this.getIndentation(node.offset),
        node,
      );
      return this.splice(node.offset, getEndOffset(node), text);
    }
    const expected = typeof key === "number" ? "array" : "object";
    if (node.type !== expected) throw this.createSyntaxError(`an ${expected} was expected`, node.offset);
    this.#appendMember(node, typeof key === "number" ? "" : `${JSON.stringify(key)}: `, nestValue(remainingKeys));
  }

  /** Removes the value at `path`, and any parent object or array that becomes empty. */
  remove(path: KeyPath): void {
    const node = this.#findPathNodes(path)[path.length];
    if (!node) return;
    const member = node.parent!.type === "property" ? node.parent! : node;
    const siblings = member.parent!.children!;
    const previous = siblings[siblings.indexOf(member) - 1];
    const comma = this.#findCommaAfter(member);
    if (comma !== undefined) this.splice(comma, comma + 1, "");
    this.deleteRange(member.offset, getEndOffset(member));
    const danglingComma = comma === undefined && previous && this.#findCommaAfter(previous);
    if (danglingComma) this.splice(danglingComma, danglingComma + 1, "");
    const container = this.#findPathNodes(path.slice(0, -1)).at(-1)!;
    if (this.text.slice(container.offset + 1, getEndOffset(container) - 1).trim()) return;
    if (path.length > 1) this.remove(path.slice(0, -1));
    else this.splice(container.offset + 1, getEndOffset(container) - 1, "");
  }

  get #root(): Node | undefined {
    if (this.#parsed?.text === this.text) return this.#parsed.root;
    const errors: ParseError[] = [];
    const root = parseTree(this.source, errors, { allowTrailingComma: true, allowEmptyContent: true });
    if (errors.length > 0) {
      throw this.createSyntaxError(`it is not valid JSON (${printParseErrorCode(errors[0].error)})`, errors[0].offset);
    }
    if (root && root.type !== "object") throw this.createSyntaxError("an object was expected", root.offset);
    this.#parsed = { text: this.text, root };
    return root;
  }

  /** Returns the existing nodes along `path`, root first. The last duplicate key wins, as in the agents' parsers. */
  #findPathNodes(path: KeyPath): Node[] {
    const pathNodes: Node[] = [];
    for (let node = this.#root; node;) {
      const key = path[pathNodes.push(node) - 1];
      if (node.type === "array") node = typeof key === "number" ? node.children![key] : undefined;
      else node = node.children?.findLast(({ children }) => children![0].value === key)?.children?.[1];
    }
    return pathNodes;
  }

  /** Appends a member to `container`, after any comments and in the container's formatting. */
  #appendMember(container: Node, keyPrefix: string, value: unknown): void {
    const last = container.children!.at(-1);
    const closeOffset = getEndOffset(container) - 1;
    const position = this.text.slice(0, closeOffset).trimEnd().length;
    const outerIndentation = this.getIndentation(container.offset);
    const isMultiline = !this.#isSingleLine(container);
    const isLastOnOwnLine = last && this.text.slice(container.offset, last.offset).includes("\n");
    const indentation = isLastOnOwnLine ? this.getIndentation(last.offset) : outerIndentation + this.#indentation;
    const trailingComma = last && this.#findCommaAfter(last) !== undefined;
    const member = keyPrefix + this.#serializeValue(value, indentation, container) + (trailingComma ? "," : "");
    const closing = isMultiline && position === closeOffset ? `\n${outerIndentation}` : "";
    this.splice(position, position, (isMultiline ? `\n${indentation}` : last ? " " : "") + member + closing);
    if (last && !trailingComma) this.splice(getEndOffset(last), getEndOffset(last), ",");
  }

  #serializeValue(value: unknown, indentation: string, parentNode: Node): string {
    if (this.#isSingleLine(parentNode) && parentNode.type !== "null") return JSON.stringify(value);
    return JSON.stringify(value, null, this.#indentation).replaceAll("\n", `\n${indentation}`);
  }

  /** Returns true if `node` spans one line. An empty container inherits the result of its parent. */
  #isSingleLine(node: Node): boolean {
    const text = this.text.slice(node.offset, getEndOffset(node));
    if (text.length > 2) return !text.includes("\n");
    return !!node.parent && this.#isSingleLine(node.parent.parent ?? node.parent);
  }

  get #indentation(): string {
    const [first] = this.#root!.children!;
    return (first && this.getIndentation(first.offset)) || "  ";
  }

  #findCommaAfter(node: Node): number | undefined {
    const scanner = createScanner(this.source, true);
    scanner.setPosition(getEndOffset(node));
    scanner.scan();
    return this.text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
  }
}
