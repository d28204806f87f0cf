import { hasPlaceholderMarker, isOrdinaryValue, isRandomValue, isUrl, MIN_SECRET_LENGTH } from "./values.ts";

const SECRET_WORD =
  /(?:TOKEN|SECRETS?|PASSWORD|PASSWD|PASSPHRASE|APIKEY|CREDENTIALS?)(?:_|\d|$)|(?:^|_)(?:KEY|PASS|PW|SALT|PEPPER|AUTH|AUTHORIZATION|PAT|JWT|CREDS|COOKIE|DSN|WEBHOOK)(?:_|\d|$)|_PWD$/;
/** Names of settings that relate to a secret but contain none: `TOKEN_FILE`, `AUTH_METHOD`, `GIT_CONFIG_KEY_0`. */
const NON_SECRET_SETTING =
  /_(?:FILE|PATH|DIR|SOCK|NAME|USER|USERNAME|TYPE|METHOD|MODE|PROVIDER|HOST|DOMAIN|ENDPOINT|TTL|TIMEOUT|LIMIT|ENABLED)$|^GIT_CONFIG_KEY_|(?:^|_)(?:PUBLIC|CACHE|SORT|PRIMARY|PARTITION)_KEY$|^NPM_PACKAGE_/;

const URL_PASSWORD = /^[\w+.-]+:\/\/[^\s/:@]*:([^\s/]+)@/;

/** Names of values that look generated but are public. */
const PUBLIC_NAME =
  /(?:^|_)(?:PUBLIC|PUBLISHABLE|ID|UUID|SHA|HASH|COMMIT|REVISION|VERSION|TAG|IMAGE|BUCKET|REGION|MODEL|EMAIL)(?:_|$)/;
const STRONG_PASSWORD = /^(?=.*[a-z])(?=.*[A-Z])(?=.*\d)(?=.*[!#%&*^])[^\s/:]{10,}$/;
const DOTENV_ENTRY =
  /^[ \t]*(?:#[ \t]*)?(?:export[ \t]+)?([A-Za-z_][\w.-]*)[ \t]*(?:=|: )[ \t]*(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|`([^`]*)`|(.*))/gm;

/** Converts `clientSecret`, `db.password` or `x-api-key` to upper snake case. */
export function normalizeName(name: string): string {
  return name.replace(/([a-z])([A-Z])/g, "$1_$2").replace(/[.-]/g, "_").toUpperCase();
}

export function isSecretName(variable: string): boolean {
  const name = normalizeName(variable);
  return SECRET_WORD.test(name) && !NON_SECRET_SETTING.test(name);
}

/** Returns the values of the variables in `env` with secret names, and the passwords in any variable's URL. */
export function extractSecretValues(env: Record<string, string>): string[] {
  const values = Object.entries(env).flatMap(([name, value]) => {
    const urlPassword = URL_PASSWORD.exec(value)?.[1] ?? "";
    const isPublicUrl = isUrl(value) && !/WEBHOOK|DSN/i.test(name) && !/[@?]/.test(value);
    const decodedPassword = urlPassword &&
      new URLSearchParams(`p=${urlPassword.replace(/[+&]/g, encodeURIComponent)}`).get("p")!;
    return [isSecretName(name) && !isPublicUrl ? value.trim() : "", urlPassword, decodedPassword];
  });
  return [...new Set(values.filter(shouldMask))];
}

/**
 * Returns the secrets in the text of a `.env` file, commented-out entries included: those that `extractSecretValues`
 * finds, and generated values under any name. Of a template such as `.env.example`, only generated values.
 */
export function extractDotenvSecrets(text: string, isTemplate: boolean): string[] {
  const entries = text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n").matchAll(DOTENV_ENTRY)
    .flatMap(([, name, doubleQuoted, singleQuoted, backquoted, unquoted]) => {
      // Parsers differ on escapes, and on whether `#` starts a comment without a space before it.
      const values = doubleQuoted !== undefined
        ? [doubleQuoted, doubleQuoted.replace(/\\(.)/g, (_, character) => character === "n" ? "\n" : character)]
        : unquoted !== undefined
        ? [unquoted.split(/\s#/)[0], unquoted.split("#")[0]]
        : [singleQuoted ?? backquoted];
      return values.map((value) => ({ name, value: value.trim() }));
    }).toArray();
  // A development password is often also the name of the user or the database.
  const publicValues = new Set(
    entries.filter(({ name }) => /(?:USER|NAME|DB|DATABASE|HOST)$/i.test(name)).map(({ value }) => value),
  );
  const secrets = entries.flatMap(({ name, value }) => {
    const isPublic = PUBLIC_NAME.test(normalizeName(name)) || NON_SECRET_SETTING.test(normalizeName(name));
    const isGenerated = !isPublic && (isRandomValue(value) || STRONG_PASSWORD.test(value)) && shouldMask(value);
    return [...extractSecretValues({ [name]: value }), ...isGenerated ? [value] : []];
  });
  return [...new Set(secrets)].filter((value) =>
    !hasPlaceholderMarker(value) && (isTemplate ? isRandomValue(value) : !publicValues.has(value))
  );
}

/** A weak value such as `admin123` is a placeholder in source code, but in a variable it is the password in use. */
function shouldMask(value: string): boolean {
  return value.length >= MIN_SECRET_LENGTH && !isOrdinaryValue(value);
}
