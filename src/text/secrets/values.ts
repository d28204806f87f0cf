import { MASK } from "./spans.ts";

/** A shorter value occurs by chance, so it is masked only where its context identifies it. */
export const MIN_SECRET_LENGTH = 6;

const GENERIC_WORDS = new Set(
  `a an the my our some any no not new old other another first second current good bad wrong valid invalid correct random
  is to be me it of in set change changeme changeit replace default top user username admin root guest db database app api
  access auth client private jwt session password passwd pass pwd pw passphrase secret secrets token key apikey value string
  str text foo bar baz foobar abc xyz dev development local localhost production staging test testing postgres postgresql
  mysql redis mongo rabbitmq minioadmin true false yes on off null nil none undefined empty unset enabled disabled required
  optional hidden masked redacted filtered include omit same origin always never auto prompt`.split(/\s+/),
);
const PLACEHOLDER_MARKER =
  /^(?:your|example|sample|dummy|fake|mock|placeholder|todo|insert|enter|replace|change[-_ ]?(?:me|this))(?![a-z])|[-_ ]here$|x{5}|\*{3}|\.{3}|…/i;
const REFERENCE =
  /^(?:\$[A-Z_][A-Z_\d]*|\$[a-z_]+|\$\d|%\w+%|%[sv]|<.*>|\[.*\]|\{.*\}|__\w+__|@\w+@)$|[$#%]\{|[$%]\(|\{\{|<%|^\$env:|^(?:ENC[[(]|op:\/\/|vault:|arn:|env[:(])/;
const PATH = /^(?:~|\.{1,2})?\/[\w@. /-]*$/;
/** Base64 keys may start with a slash too. */
const RANDOM_BASE64 = /^(?=.*[a-z])(?=(?:[^A-Z]*[A-Z]){6})[A-Za-z\d/]{32,}$/;
const URL_PREFIX = /^[a-z][\w+.-]*:\/\//;

/** Whether `value` refers to a secret or stands for one: `${PASSWORD}`, `<token>`, `your-api-key`, `changeme`, a path. */
export function isPlaceholder(value: string): boolean {
  if (isOrdinaryValue(value)) return true;
  if (PATH.test(value)) return false;
  if (hasPlaceholderMarker(value)) return true;
  const words = splitCamelCase(value);
  return /^[a-z][a-z _.-]*\d*$/.test(words) && words.match(/[a-z]+/g)!.every((word) => GENERIC_WORDS.has(word));
}

/** Whether `value` is a reference, a number, a path or one common word, which masking would hide all over a log. */
export function isOrdinaryValue(value: string): boolean {
  if (value.includes(MASK) || REFERENCE.test(value) || /^(?:\d{1,7}|(.)\1*|[^\p{L}\d]*)$/u.test(value)) return true;
  return PATH.test(value) ? !RANDOM_BASE64.test(value) : GENERIC_WORDS.has(value.toLowerCase()) || value === "example";
}

/** Whether `value` says that it is to be replaced, as `your-api-key` does. */
export function hasPlaceholderMarker(value: string): boolean {
  return PLACEHOLDER_MARKER.test(splitCamelCase(value)) || PLACEHOLDER_MARKER.test(value);
}

function splitCamelCase(value: string): string {
  return value.replace(/([a-z])([A-Z])/g, "$1 $2").toLowerCase();
}

export function isUrl(value: string): boolean {
  return URL_PREFIX.test(value);
}

/** Whether `value` looks generated. Identifiers and words seldom have two separate digit groups or few letters per word. */
export function isRandomValue(value: string): boolean {
  if (value.length < 12 || /\s/.test(value) || isUrl(value)) return false;
  if (/\d[A-Za-z+/]{1,32}\d/.test(value) || /^(?=.*[a-z])(?=.*[A-Z]).*\d.*[!#$%&*?@^].*\d/.test(value)) return true;
  return value.length >= 20 && (value.match(/[a-z][A-Z]/g)?.length ?? 0) * 5 >= value.length;
}

/** Returns `secret` and the forms in which programs print it: in JSON, a URL, XML, a shell word, base64 and raw bytes. */
export function listEncodings(secret: string): string[] {
  const escapeJson = (text: string): string => JSON.stringify(text).slice(1, -1);
  const bytes = new TextEncoder().encode(secret);
  const urlEncoded = encodeURIComponent(secret.toWellFormed());
  const encodings = [
    secret,
    escapeJson(secret),
    escapeJson(escapeJson(secret)),
    // Go's JSON encoder also escapes HTML's special characters.
    escapeJson(secret).replace(/[&<>]/g, (character) => `\\u00${character.charCodeAt(0).toString(16)}`),
    urlEncoded,
    new URLSearchParams({ "": secret }).toString().slice(1),
    secret.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;").replaceAll('"', "&quot;"),
    secret.replaceAll("'", "'\\''"),
    bytes.toBase64({ omitPadding: true }),
    Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""),
  ];
  return [...new Set(encodings)];
}
