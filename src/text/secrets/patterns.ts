import type { Span } from "./spans.ts";

const SPACE = 0x20;
const KEY_BLOCK_START = "-----BEGIN ";
const KEY_BLOCK_END = "-----END ";
/** Large enough for an 8192-bit RSA key with a log prefix on every line. */
export const MAX_SECRET_LENGTH = 16 * 1024;

/** Token formats by issuer: the pattern of the prefix and the pattern of the remainder. */
const TOKEN_PATTERNS: [prefix: RegExp, rest: RegExp][] = [
  [/gh[pousr]_/, /[A-Za-z\d]{20,}/], // GitHub
  [/github_pat_/, /\w{22,}/],
  [/gl(?:pat|rt|dt|ptt|cbt)-/, /[\w-]{20,}(?:\.\w{2}\.\w{9})?/], // GitLab
  [/A[KS]IA/, /[A-Z\d]{16}\b/], // AWS
  [/AIza/, /[\w-]{35}/], // Google
  [/ya29\./, /[\w.-]{30,}/],
  [/GOCSPX-/, /[\w-]{24,}/],
  [/sk-(?:ant|pro|svc|adm|or-)/, /(?=[\w-]{0,40}(?:[A-Z\d]|[a-z]{24}))[\w-]{20,}/], // Anthropic, OpenAI, OpenRouter
  [/sk-[A-Za-z\d]/, /(?=[a-z]{0,40}[A-Z\d]|[a-z]{23})[A-Za-z\d]{19,}/],
  [/[sr]k_(?:live|test)_|whsec_/, /[A-Za-z\d]{16,}/], // Stripe
  [/xox[abeprs]-|xapp-/, /\d[A-Za-z\d-]{9,}/], // Slack
  [/npm_|hf_[A-Za-z]|gsk_/, /[A-Za-z\d]{30,}/], // npm, Hugging Face, Groq
  [/pypi-AgE/, /[\w-]{40,}/],
  [/dckr_pat_|dop_v1_|shpat_|lin_api_/, /[\w-]{24,}/], // Docker, DigitalOcean, Shopify, Linear
  [/hvs\./, /[\w-]{90,}/], // Vault
  [/SG\.[\w-]/, /[\w-]{21}\.[\w-]{43}/], // SendGrid
  [/AGE-SECRET-KEY-/, /[A-Z\d]{50,}/],
  [/eyJ[\w-]/, /[\w-]{7,500}\.eyJ[\w-]{4,8000}\.[\w-]{8,}/], // JSON Web Token
];

/** A token starts a word, or follows an ANSI color escape, a `\n` in a string, or a percent-encoded separator. */
const WORD_START = String.raw`(?:(?<![A-Za-z\d])|(?<=\x1b\[[\d;]{0,24}[mK]|\\[nrt]|%[\dA-F]{2}))`;
/** Template placeholders such as `${password}`, `%s` and `<password>` are not secrets. */
const NO_PLACEHOLDER = String.raw`(?!\$\{?[A-Za-z_]+\}?@|[{<*]|[$#]\{|\$\(|%[sv(])`;

/** Secrets identified by preceding text: a literal anchor, and a pattern from the anchor that captures the secret. */
const CONTEXT_PATTERNS: [anchor: RegExp, pattern: string][] = [
  [/:\/\/./, String.raw`://[^\s/:"'\`<>]{0,256}:${NO_PLACEHOLDER}([^\s/"'\`<>]{1,2048})@`],
  [/:\/\/./, String.raw`://(?=[A-Za-z_-]{0,64}\d)([\w-]{20,512})@`],
  [
    /ken=|key=|Key=|ord=|ret=|sig=|ure=/,
    /\w{3}=(?<=[?&][\w-]{0,24}(?:[Tt]oken|(?:api|access)[_-]?[Kk]ey|[Pp]assword|[Ss]ecret|[Ss]ignature)=|[?&]sig=)(?!%[sv(])([\w.~%+/-]{6,})/
      .source,
  ],
  [/earer /, /earer (?<=[Bb]earer )(?=[A-Za-z._~+/-]{0,64}\d)([\w.~+/-]{16,}=*)/.source],
  [/asic |oken /, /\w{4} (?<=[Aa]uthorization["']?[:=] ?["']?(?:[Bb]asic|[Tt]oken) )([\w+/-]{12,}=*)/.source],
  [/api\/webhooks/, /api\/webhooks\/\d{16,20}\/([\w-]{60,})/.source], // Discord
  [/slack\.com/, /slack\.com\/services\/T\w{6,16}\/B\w{6,16}\/(\w{20,})/.source],
];

// Searching for short literals is many times faster than trying each pattern at each offset.
const CANDIDATE = new RegExp(
  [...TOKEN_PATTERNS, ...CONTEXT_PATTERNS].map(([anchor]) => anchor.source).concat(KEY_BLOCK_START).join("|"),
  "g",
);
const SECRET = new RegExp(
  [
    `${WORD_START}(${TOKEN_PATTERNS.map(([prefix, rest]) => `(?:${prefix.source})${rest.source}`).join("|")})`,
    ...CONTEXT_PATTERNS.map(([, pattern]) => pattern),
  ].join("|"),
  "dy",
);

const KEY_HEADER = /-----BEGIN [A-Z\d ]{0,24}PRIVATE KEY(?: BLOCK)?-----/y;
const BASE64_LINES = /^(?:(?:\s|\\[nr])+[A-Za-z\d+/=]{16,})*/;
const KEY_MATERIAL = /[A-Za-z\d+/]{40}|^(?:[A-Za-z\d+/=\s]|\\[nr])*$/;
/** Long base64 anywhere, and short base64 that ends its line or string. */
const KEY_PART =
  /(?<![A-Za-z\d+/\\])(?:[A-Za-z\d+/=]{16,}|[+/]*[A-Za-z\d][A-Za-z\d+/=]*(?=[\r\n\\"']| *$))|(?<=\\[nr])[A-Za-z\d+/=]+/g;

/** Returns the sorted spans of secrets that match a known pattern. Failing matches are bounded, so time is linear. */
export function findSecretsByPattern(text: string): Span[] {
  const spans: Span[] = [];
  CANDIDATE.lastIndex = 0;
  for (let candidate; (candidate = CANDIDATE.exec(text));) {
    SECRET.lastIndex = candidate.index;
    const secret = SECRET.exec(text)?.indices?.findLast((group) => group !== undefined);
    if (secret) spans.push(secret);
    else if (candidate[0] === KEY_BLOCK_START) spans.push(...findPrivateKeySpans(text, candidate.index));
    CANDIDATE.lastIndex = Math.max(candidate.index + 1, spans.at(-1)?.[1] ?? 0);
  }
  return spans;
}

/** Returns the offset of a possible secret that more input could complete or extend, or text.length if none. */
export function findPartialPatternStart(text: string): number {
  const tailStart = Math.max(0, text.length - MAX_SECRET_LENGTH);
  const tail = text.slice(tailStart);
  let wordStart = tail.length;
  while (wordStart > 0 && tail.charCodeAt(wordStart - 1) > SPACE) wordStart--;
  CANDIDATE.lastIndex = Math.max(0, wordStart - "Bearer ".length);
  const anchor = tail.matchAll(CANDIDATE).find((match) => match.index + match[0].length >= wordStart);
  const openBlockStart = tail.indexOf(KEY_BLOCK_START, tail.lastIndexOf(KEY_BLOCK_END));
  return tailStart + Math.min(anchor?.index ?? tail.length, openBlockStart < 0 ? tail.length : openBlockStart);
}

/** Returns no spans for code that only mentions the header and footer, with no key material between them. */
function findPrivateKeySpans(text: string, headerStart: number): Span[] {
  KEY_HEADER.lastIndex = headerStart;
  if (!KEY_HEADER.test(text)) return [];
  const start = KEY_HEADER.lastIndex;
  const rest = text.slice(start, start + MAX_SECRET_LENGTH);
  const markerIndex = rest.indexOf("-----");
  const body = markerIndex >= 0 && rest.startsWith(KEY_BLOCK_END, markerIndex)
    ? rest.slice(0, markerIndex)
    : BASE64_LINES.exec(rest)![0];
  if (!KEY_MATERIAL.test(body)) return [];
  return [...body.matchAll(KEY_PART)].map((part) => [start + part.index, start + part.index + part[0].length]);
}
