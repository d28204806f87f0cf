import { type AST, getStaticTOMLValue, ParseError, parseTOML } from "toml-eslint-parser";
import { isObject } from "../../sync/input/json.ts";
import { ConfigEditor, getValueAtPath, type KeyPath } from "./config_editor.ts";

interface Definition {
  path: KeyPath;
  node: AST.TOMLTable | AST.TOMLKeyValue;
}

const hasPrefix = (path: KeyPath, prefix: KeyPath): boolean => prefix.every((key, depth) => path[depth] === key);

/** Edits TOML tables in header, dotted-key or inline syntax. New keys must be bare keys. */
export class TomlEditor extends ConfigEditor {
  get(path: KeyPath): unknown {
    return structuredClone(getValueAtPath(getStaticTOMLValue(this.#program), path));
  }

  set(path: KeyPath, value: unknown): void {
    const pairs = this.#definitions.filter((definition): definition is Definition & { node: AST.TOMLKeyValue } =>
      definition.node.type === "TOMLKeyValue"
    );
    const closest = pairs.findLast((pair) => hasPrefix(path, pair.path));
    const sibling = pairs.findLast((pair) =>
      pair.path.length === path.length && hasPrefix(pair.path, path.slice(0, -1))
    );
    if (closest?.path.length === path.length) return this.splice(...closest.node.value.range, formatValue(value));
    if (closest) return this.#addInlineKey(closest.node.value, path.slice(closest.path.length), value);
    if (isObject(value)) return this.#addTable(path, value);
    if (!sibling) return this.#addTable(path.slice(0, -1), { [path.at(-1)!]: value });
    const [start] = sibling.node.range;
    const pair = formatKeyValue(path.slice(-sibling.node.key.keys.length), value);
    this.splice(start, start, `${pair}\n${this.getIndentation(start)}`);
  }

  remove(path: KeyPath): void {
    for (let found; (found = this.#definitions.find((definition) => hasPrefix(definition.path, path)));) {
      const { range: [start, end], parent, type } = found.node;
      if (parent.type === "TOMLInlineTable") {
        const index = parent.body.indexOf(found.node as AST.TOMLKeyValue);
        const [previous, next] = [parent.body[index - 1], parent.body[index + 1]];
        if (next) this.splice(start, next.range[0], "");
        else if (previous) this.splice(previous.range[1], end, "");
        else this.splice(...parent.range, "{}");
      } else {
        // Removing a table also removes the blank line before it.
        const blankLine = type === "TOMLTable" && /\n(\r?\n)$/.exec(this.text.slice(0, start))?.[1];
        this.deleteRange(start - (blankLine || "").length, end);
      }
    }
  }

  get #program(): AST.TOMLProgram {
    try {
      return parseTOML(this.source, { tomlVersion: "latest" });
    } catch (error) {
      throw error instanceof ParseError
        ? this.createSyntaxError(`it is not valid TOML (${error.message})`, error.index)
        : error;
    }
  }

  /** All table headers and key-value pairs, in pre-order. */
  get #definitions(): Definition[] {
    const collectDefinitions = (nodes: Definition["node"][], parentPath: KeyPath): Definition[] =>
      nodes.flatMap((node) => {
        const path = node.type === "TOMLTable" ? node.resolvedKey : [...parentPath, ...getStaticTOMLValue(node.key)];
        const container = node.type === "TOMLTable" ? node : node.value;
        return [{ path, node }, ...collectDefinitions("body" in container ? container.body : [], path)];
      });
    return collectDefinitions(this.#program.body[0].body, []);
  }

  #addTable(path: KeyPath, table: Record<string, unknown>): void {
    const separator = this.source.trim() === "" ? "" : this.text.endsWith("\n") ? "\n" : "\n\n";
    const pairs = Object.entries(table).map(([key, value]) => `${formatKeyValue([key], value)}\n`);
    this.splice(this.text.length, this.text.length, `${separator}[${path.join(".")}]\n${pairs.join("")}`);
  }

  #addInlineKey(table: AST.TOMLContentNode, keys: KeyPath, value: unknown): void {
    if (table.type !== "TOMLInlineTable") throw this.createSyntaxError("a table was expected", table.range[0]);
    const last = table.body.at(-1);
    const position = last ? last.range[1] : table.range[0] + 1;
    this.splice(position, position, `${last ? ", " : ""}${formatKeyValue(keys, value)}`);
  }
}

function formatKeyValue(keys: KeyPath, value: unknown): string {
  return `${keys.join(".")} = ${formatValue(value)}`;
}

function formatValue(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(formatValue).join(", ")}]`;
  if (isObject(value)) {
    return `{ ${Object.entries(value).map(([key, inner]) => formatKeyValue([key], inner)).join(", ")} }`;
  }
  // TOML basic strings use JSON's escapes, except that U+007F must be escaped too.
  return JSON.stringify(value).replaceAll("\x7f", "\\u007f");
}
