import { classifyName, NAME_SUFFIX, type NameKind } from "./names.ts";
import type { Span, Syntax } from "./spans.ts";
import { isPlaceholder, isRandomValue, isUrl } from "./values.ts";
import { isSecretName } from "./variables.ts";

const MAX_CONTEXT_LENGTH = 128;
const SPACES = String.raw`[ \t]{0,32}`;
const QUOTE = String.raw`(?:\\?["'])`;

/** What stands between a name and its value. */
const SEPARATORS = {
  assignment: String.raw`${QUOTE}?\]?${SPACES}(?:=>|[:?]=|=(?![=~])|:(?!:))${SPACES}`,
  // Kubernetes, ECS and .NET settings: `name: DB_PASSWORD`, then `value: …`.
  pair: String.raw`${QUOTE}?,?\s{1,64}${QUOTE}?value${QUOTE}?${SPACES}[:=]${SPACES}`,
  element: ">",
  // `define('DB_PASSWORD', '…')`
  argument: String.raw`["'], ?(?=["'])`,
  // SQL, netrc, redis.conf, Dockerfiles and `config set` commands.
  space: String.raw`[ \t]{1,32}`,
};
type Separator = keyof typeof SEPARATORS;

/** The text before a name that makes a `space` or `argument` separator an assignment. */
const STATEMENT_PREFIX =
  /(?:\b(?:ENV|set|setenv|SetEnv)[ \t]+(?:\S*[/:])?|\blogin[ \t]+\w\S*\s+|\b(?:WITH|ENCRYPTED|LOGIN|(?:USER|ROLE) \S+) |\b(?:define|[Ss]et[Ee]nv|setProperty|setdefault|putenv)\( ?["'])$/;

/** Matches from the last word of a name to the start of its value. */
export const ASSIGNMENT_ANCHOR = new RegExp(
  String.raw`${NAME_SUFFIX}(?<suffix>_?\d{0,2})(?:${
    Object.entries(SEPARATORS).map(([name, pattern]) => `(?<${name}>${pattern})`).join("|")
  })`,
  "gi",
);
const NAME_CHARACTER = /[\w.-]/;
const QUOTED_VALUE = /[bru]?(\\?["'`])((?:(?!\1)(?:[^\\\r\n]|\\.)){0,2048})\1/dy;
const UNQUOTED_VALUE = /(?:(?!\[\d+m)[^\s"'`\\\p{Cc}]){1,2048}/uy;
const LINE_VALUE = /(?:(?![ \t]#)[^\r\n]){1,2048}/y;
const ELEMENT_VALUE = /[^<\r\n]{1,2048}(?=<\/)/y;
const BLOCK_HEADER = /[|>][-+]?\r?\n(?=([ \t]+))/y;

const IDENTIFIER_PATH = /^[-!&*@$:]{0,2}[A-Za-z_$][\w$]*(?:(?:[?!]?\.|::|->)[A-Za-z_$#][\w$]*)*[?!]?$/;
const EXPRESSION = /^[!&*@$]?[\w$.:?>-]*[([{<]|^[/~]|^![01],|&&|\|\||=>|==./;
const TECHNICAL_TERM = /(?:int|float|bytes|base|utf|sha|md|aes|argon|pbkdf|oauth|ipv|^[uif]|^[a-z]?v)-?\d/i;

interface Assignment {
  name: string;
  kind: NameKind;
  value: string;
  /** `literal` if the syntax rules out an identifier and prose. */
  form: "literal" | "quoted" | "unquoted";
}

/** Returns the spans of the values that `text` gives to secret names, in configuration formats, code and output. */
export function findAssignedSecrets(text: string, syntax: Syntax): Span[] {
  const spans: Span[] = [];
  ASSIGNMENT_ANCHOR.lastIndex = 0;
  for (let anchor; (anchor = ASSIGNMENT_ANCHOR.exec(text));) {
    spans.push(...findValueSpans(text, anchor, syntax));
    ASSIGNMENT_ANCHOR.lastIndex = Math.max(ASSIGNMENT_ANCHOR.lastIndex, spans.at(-1)?.[1] ?? 0);
  }
  return spans;
}

function findValueSpans(text: string, anchor: RegExpExecArray, syntax: Syntax): Span[] {
  const separator = (Object.keys(SEPARATORS) as Separator[]).find((key) => anchor.groups![key] !== undefined)!;
  const operator = anchor.groups![separator];
  const start = anchor.index + anchor[0].length;
  let nameStart = anchor.index;
  while (anchor.index - nameStart < MAX_CONTEXT_LENGTH && NAME_CHARACTER.test(text[nameStart - 1] ?? "")) nameStart--;
  const name = text.slice(nameStart, start - operator.length);
  const prefix = text.slice(Math.max(0, nameStart - MAX_CONTEXT_LENGTH), nameStart);
  const isStatement = separator === "space" || separator === "argument";
  const isDirective = /^(?:requirepass|masterauth)$/.test(name);
  if (isStatement && !isDirective && !STATEMENT_PREFIX.test(prefix)) return [];
  if (separator === "element" && !prefix.endsWith("<")) return [];

  const linePrefix = prefix.slice(prefix.lastIndexOf("\n") + 1);
  const isVariable = /^[A-Z][A-Z\d_]*$/.test(name) &&
    (operator === "=" || separator !== "assignment" || syntax === "config");
  const isConnectionString = operator === "=" && /\w=[^\s,()]*(?:; ?| )$/.test(linePrefix);
  const kind = isConnectionString && /^pwd$/i.test(name) && name !== "PWD"
    ? "password"
    : classifyName(name) ?? (isVariable && isSecretName(name) ? "ambiguous" : undefined);
  // Test runners print `PASS: name`, and shells `PWD=directory`.
  if (!kind || (/^(?:PASS|PWD)$/.test(name) && operator !== "=")) return [];

  const block = matchAt(BLOCK_HEADER, text, start);
  if (block) return kind === "password" && block[1].length > linePrefix.length ? findBlockSpans(text, block) : [];

  const isProperty = operator === "=" && linePrefix === "" && !/^(?:self|this)\./.test(name);
  const isLiteral = syntax !== "text" || isVariable || isConnectionString || isProperty || name.startsWith("-") ||
    separator === "element" || separator === "pair" || isDirective;
  const quoted = matchAt(QUOTED_VALUE, text, start);
  if (quoted) {
    const form = isLiteral || isStatement ? "literal" : "quoted";
    // `"password: " + value + "…"` has the quotes the other way around.
    const isBetweenStrings = /^[\s,;)+]|[\s(+]$/.test(quoted[2]);
    return !isBetweenStrings && isSecret({ name, kind, value: quoted[2], form }, syntax) ? [quoted.indices![2]!] : [];
  }
  const isWholeLine = syntax === "config" && /^[\s#;-]*(?:export )?$/.test(linePrefix) && separator === "assignment";
  const pattern = separator === "element" ? ELEMENT_VALUE : isWholeLine ? LINE_VALUE : UNQUOTED_VALUE;
  const token = matchAt(pattern, text, start)?.[0].trimEnd() ?? "";
  const value = pattern === UNQUOTED_VALUE ? trimDelimiters(token, /[?&]$/.test(prefix), isConnectionString) : token;
  const isCode = syntax === "text" && pattern === UNQUOTED_VALUE &&
    (isExpression(value) ||
      (IDENTIFIER_PATH.test(value) && /^[,)]/.test(token.slice(value.length)) && !/\d.*\d/.test(value)));
  // YAML's tags, anchors, aliases and flow collections.
  if (isCode || (isWholeLine && /^(?:![A-Za-z!]+(?: |$)|[&*][a-z_-]+$|[[{])/.test(value))) return [];
  const isLiteralWord = isLiteral || (isStatement && /\bmachine\s+\S+\s+login\s|\bconfig(?:ure)? set /.test(prefix));
  return isSecret({ name, kind, value, form: isLiteralWord ? "literal" : "unquoted" }, syntax)
    ? [[start, start + value.length]]
    : [];
}

function isSecret({ name, kind, value, form }: Assignment, syntax: Syntax): boolean {
  if (value.length < 4 || !/\p{L}|^\d+$/u.test(value) || isPlaceholder(value) || isUrl(value)) return false;
  if (isRandomValue(value)) {
    return form !== "unquoted" || !TECHNICAL_TERM.test(value) || !IDENTIFIER_PATH.test(value) || value.length >= 20;
  }
  // The name of a variable that holds the secret.
  if (/^[A-Z]+(?:_[A-Z]+)+$/.test(value)) return false;
  const hasDigit = /\d/.test(value) && !TECHNICAL_TERM.test(value);
  if (kind === "ambiguous") {
    return form === "literal" && /[A-Z]_TOKEN$|^--/.test(name) && value.length >= 8 && !/\s/.test(value);
  }
  if (form === "literal") {
    // Translations and labels start with a capital letter, or are in another script.
    const isLabel = /^\p{Lu}?[\p{Ll}\p{Lo}\p{M}]+$/u.test(value) && !/^[a-z]+$/.test(value) ||
      /^[^a-z\s]\S* /.test(value);
    return (syntax === "config" || name === name.toUpperCase() || !isLabel) &&
      (kind === "password" || value.length >= 8 && !/\s/.test(value));
  }
  if (/[^!-~]/.test(value) || value.length < (kind === "password" ? 6 : 8)) return false;
  const hasSymbol = form === "quoted"
    ? /[A-Za-z\d][!#$%&*@^]/.test(value)
    : /[A-Za-z\d][!#$%&*@^]/.test(value) && !IDENTIFIER_PATH.test(value);
  if (hasDigit || hasSymbol) return true;
  const isPassphrase = /^[a-z]+(?:-[a-z]+){2,}$/i.test(value) && !/pass|secret|token|key/i.test(value);
  return kind === "password" && isPassphrase;
}

function isExpression(value: string): boolean {
  if (EXPRESSION.test(value)) return !/^[\w+/]{24,}=*$/.test(value);
  return IDENTIFIER_PATH.test(value) && /^[!&*@$:]|[.>:][A-Za-z_$#]/.test(value) && !isRandomValue(value);
}

/** Removes the punctuation that follows an unquoted value in a sentence, a list, a query or a connection string. */
function trimDelimiters(token: string, isInQuery: boolean, isConnectionString: boolean): string {
  const end = token.search(isInQuery ? /[&#]/ : isConnectionString ? /;/ : /[;&,][A-Za-z_]+=|<\//);
  const value = end < 0 ? token : token.slice(0, end);
  let length = value.length;
  while (length > 0 && ",;.:)]}".includes(value[length - 1])) length--;
  return /[([{]/.test(value) ? value : value.slice(0, length);
}

/** Returns the span of each line of the YAML block scalar that follows `header`. */
function findBlockSpans(text: string, header: RegExpExecArray): Span[] {
  const spans: Span[] = [];
  const indentation = header[1];
  for (let start = header.index + header[0].length; text.startsWith(indentation, start);) {
    const newline = text.indexOf("\n", start);
    const end = newline < 0 ? text.length : newline;
    if (!isPlaceholder(text.slice(start, end).trim())) spans.push([start + indentation.length, end]);
    start = end + 1;
  }
  return spans;
}

function matchAt(pattern: RegExp, text: string, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset;
  return pattern.exec(text);
}
