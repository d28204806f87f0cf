import { normalizeName } from "./variables.ts";

/**
 * How much a name says about its value. A `password` may be any string. A `credential` is issued by a program, so it is
 * not a word. An `ambiguous` name, such as `token` in a lexer, is more often something else.
 */
export type NameKind = "password" | "credential" | "ambiguous";

/** Matches the last word of every name that `classifyName` accepts. */
export const NAME_SUFFIX = "(?:pass(?:word|wd|phrase)?|pwd|secret|token|key(?:_base)?|credentials?|auth)";

const PASSWORD_NAME =
  /(?:PASSWORD|PASSWD|PASSPHRASE|SECRET|SECRET_?KEY(?:_BASE)?|(?:STORE|KEY|REQUIRE|SSH|PG)PASS|MASTERAUTH|_PWD|(?:DB|DATABASE|SQL|PG|POSTGRES|REDIS|MONGO|RABBITMQ|SMTP|MAIL|FTP|LDAP|PROXY|AUTH|ADMIN|ROOT|USER|DEFAULT)_?PASS)$/;
const CREDENTIAL_NAME =
  /(?:(?:API|ACCESS|PRIVATE|ACCOUNT|SIGNING|ENCRYPTION|MASTER|LICENSE|SUBSCRIPTION|AUTH|APP)_?KEY|(?:API|ACCESS|AUTH|REFRESH|BEARER|SESSION|PRIVATE|BOT)_?TOKEN|CREDENTIALS?|(?:^|_)PASS|^PWD)$/;
const AMBIGUOUS_NAME = /(?:TOKEN|(?:^|_)AUTH)$/;
/** Names of switches and references: `show_password`, `existingSecret`, `--no-password`. */
const NON_SECRET_NAME =
  /(?:^|_)(?:NO|IS|HAS|USE|ASK|PROMPT|SHOW|HIDE|RESET|FORGOT|CHANGE|ENTER|REQUIRE|ALLOW|EMPTY|EXISTING|PULL|TLS)_[A-Z]+$/;

export function classifyName(name: string): NameKind | undefined {
  const normalizedName = normalizeName(name).replace(/_?\d+$/, "");
  if (NON_SECRET_NAME.test(normalizedName)) return undefined;
  if (PASSWORD_NAME.test(normalizedName)) return "password";
  if (CREDENTIAL_NAME.test(normalizedName)) return "credential";
  return AMBIGUOUS_NAME.test(normalizedName) ? "ambiguous" : undefined;
}
