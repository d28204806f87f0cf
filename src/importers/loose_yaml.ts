/** Parses the YAML of Backlog.md's files, which people and agents edit by hand and often leave unquoted. */
import { FAILSAFE_SCHEMA, load, YAMLException } from "js-yaml";
import { isObject } from "../sync/input/json.ts";

/** A YAML writer emits an alias for a shared list. The limit keeps nested aliases from expanding exponentially. */
const MAX_ALIASES = 12;

const ENTRY_START = /^(?=[\w-]+[ \t]*:)/m;
const ENTRY = /^([\w-]+)[ \t]*:(.*)/s;
const LIST_FIELD = /^(?:labels|dependencies|tags|statuses|subtasks)$/i;
const CONFLICT_MARKER = /^(?:<{7}|>{7})(?: |$)/m;
const NULL = /^(\w+:) +(?:null|~) *$/gim;
/** A title on one line that is neither quoted nor a block. YAML would take its `#12` as a comment, `[WIP]` as a list. */
const PLAIN_TITLE = /^(title: +)([^\s'"|>#].*?)(?: +#(?: .*)?)?[ \t]*$(?!\s*\n[ \t]+[^\s#])/gim;
const FLOW_ITEM = /\s*("(?:[^"\\]|\\.)*"|'(?:[^']|'')*'|[^,]+?)\s*(?:,|$)/g;

/** Every scalar is a string, since an ID such as 7.10 is not the number 7.1. Throws the first YAMLException. */
export function parseLooseYaml(text: string): unknown {
  const yaml = text.replace(/\r\n?/g, "\n").replace(NULL, "$1")
    .replace(PLAIN_TITLE, (_match, key, title) => key + JSON.stringify(title));
  if (!/^[ \t]*[^\s#]/m.test(yaml)) return {};
  try {
    return parseYaml(yaml);
  } catch (error) {
    const entries = error instanceof YAMLException && !CONFLICT_MARKER.test(yaml) && parseEachEntry(yaml);
    if (!entries) throw error;
    return entries;
  }
}

function parseYaml(yaml: string): unknown {
  const value = load(yaml, { schema: FAILSAFE_SCHEMA, maxAliases: MAX_ALIASES });
  try {
    JSON.stringify(value);
  } catch {
    throw new YAMLException("an alias refers to itself");
  }
  return value;
}

/** Returns undefined if an entry has no evident meaning, or if a key has two different values. */
function parseEachEntry(yaml: string): Record<string, unknown> | undefined {
  const entries = new Map<string, unknown>();
  for (const entryText of yaml.replace(/^#.*\n/gm, "").split(ENTRY_START).filter((text) => text.trim())) {
    const [, key, rawValue] = ENTRY.exec(entryText) ?? [];
    if (!key) return undefined;
    const parsed = tryParseYaml(`${key}: ${rawValue}`);
    const value = isObject(parsed) ? parsed[key] : parseUnquotedValue(key, rawValue.trim());
    const isContradiction = entries.has(key) && JSON.stringify(entries.get(key)) !== JSON.stringify(value);
    if (value === undefined || isContradiction) return undefined;
    entries.set(key, value);
  }
  return Object.fromEntries(entries);
}

function parseUnquotedValue(key: string, text: string): string | string[] | undefined {
  const lines = text.split("\n").map((line) => line.trim()).filter((line) => line && !line.startsWith("# "));
  const joinedText = lines.join(" ").replace(/(?<=[\]'"]) +# .*$/, "");
  if (/^title$/i.test(key)) return unquote(joinedText);
  if (lines.every((line) => line.startsWith("- "))) return lines.map((line) => unquote(line.slice(2)));
  if (/^\[.*\]$/.test(joinedText)) {
    return joinedText.slice(1, -1).matchAll(FLOW_ITEM).map(([, item]) => unquote(item)).toArray();
  }
  return LIST_FIELD.test(key) ? undefined : unquote(joinedText);
}

/** Removes the quotes around `text`, also if it has unescaped quotes inside. */
function unquote(text: string): string {
  if (!/^(['"]).*\1$/.test(text)) return text.replace(/(?<=^@\S+) +# .*$/, "");
  const value = tryParseYaml(text);
  if (typeof value === "string") return value;
  return text.startsWith("'") ? text.slice(1, -1).replaceAll("''", "'") : text.slice(1, -1);
}

function tryParseYaml(yaml: string): unknown {
  try {
    return parseYaml(yaml);
  } catch {
    return undefined;
  }
}
