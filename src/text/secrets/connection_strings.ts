import type { Span } from "./spans.ts";
import { isPlaceholder } from "./values.ts";

/** Passwords that have neither a name nor a URL scheme before them. Each pattern captures the password. */
const PASSWORD_PATTERN = new RegExp(
  [
    /(?:IDENTIFIED|identified(?<=(?:['"`]|user \w{1,64}) identified)) (?:(?:WITH|with) \w+ )?(?:BY|by) ["']([^"'\n]{1,256})["']/, // SQL
    /@(?:tcp|unix)\((?<=\w:([^\s:"'`]{1,256})@\w+\()/, // Go's MySQL driver
    /(?:oracle:thin:|sqlplus )\w+\/([^\s@"']{1,256})@/, // Oracle
  ].map(({ source }) => source).join("|"),
  "dg",
);

/** Every match of PASSWORD_PATTERN has one of these. A search for a string with a rare first character is fastest. */
const LITERALS = ["FIED ", "fied ", "@tcp(", "@unix(", ":thin:", "qlplus "];

/** Matches the start of a text that PASSWORD_PATTERN may match once it is complete. */
export const CONNECTION_ANCHOR = /identified |oracle:thin:|sqlplus |\w:[^\s:]{1,256}$/i;

export function findConnectionSecrets(text: string): Span[] {
  if (!LITERALS.some((literal) => text.includes(literal))) return [];
  const spans: Span[] = [];
  for (let match; (match = PASSWORD_PATTERN.exec(text));) {
    const span = match.indices!.findLast((group) => group !== undefined)!;
    if (!isPlaceholder(text.slice(...span))) spans.push(span);
  }
  return spans;
}
