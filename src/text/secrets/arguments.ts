import { classifyName, NAME_SUFFIX } from "./names.ts";
import type { Span, Syntax } from "./spans.ts";
import { isPlaceholder } from "./values.ts";

/** The short password flag of each program. `position` restricts its value to the same or the next argument. */
const PASSWORD_FLAGS: [program: string, flag: string, position?: "same" | "next"][] = [
  ["mysql[a-z]{0,8}|mariadb(?:-[a-z]{1,8})?|7z[az]?|unrar", "-p", "same"],
  [
    "sshpass|mongo(?:sh|dump|restore|export|import)?|cqlsh|cypher-shell|(?:docker|podman|buildah|skopeo|registry|az|oc|cf) login",
    "-p",
  ],
  ["(?:redis|valkey)-cli", "-a"],
  ["sqlcmd|bcp|mosquitto_[ps]ub|ipmitool|(?:un)?zip", "-P"],
  ["ldap(?:search|add|modify|delete|whoami|passwd)", "-w"],
  ["ssh-keygen", "-N"],
  ["openssl", "-k", "next"],
];
const PROGRAMS = PASSWORD_FLAGS.map(([program, flag, position]) => ({
  pattern: new RegExp(`(?:^|[ /])(?:${program})$`),
  flag,
  position,
}));
const USER_FLAG = /^(?:-[uUa]|-[sSLfkiv]{1,6}u|--(?:proxy-)?user|--auth|--basic-auth|--creds)$/;
/** Programs for which `-u A:B` is a user and a group, or a refspec. */
const OWNER_PROGRAM = /(?:^|\/)(?:docker|podman|docker-compose|git|chroot)$/;
/** Words that follow the name of a flag in a sentence. */
const PROSE_WORD =
  /^(?:[a-z]{1,5}|option|switch|argument|parameter|instead|before|without|because|cannot|should|[a-z]+(?:s|ed|ing|ly)|[A-Z_]+|[A-Z][a-z]+)$/;

/** Matches the program or flag from which a command line in a text is read. */
export const COMMAND_ANCHOR = new RegExp(
  String.raw`(?<![\w?-])(?:(?:${
    PASSWORD_FLAGS.map(([program]) => program).join("|")
  }) |--?[a-z-]{0,32}${NAME_SUFFIX}["']?,? |` +
    String.raw`(?:-[sSLfkiv]{0,6}[uUa]|--[a-z-]{0,6}(?:user|auth|creds))["']?,?[ =]?["']?[\w.@\\-]{0,64}[:%])`,
  "g",
);
/** Matches the start of every flag that `findSecretArguments` acts on. It is ten times as fast as COMMAND_ANCHOR. */
const SECRET_FLAG = new RegExp(
  String.raw`-(?<!\w-)(?:${
    PASSWORD_FLAGS.map(([, flag]) => flag[1]).join("|")
  }|[sSLfkiv]{0,6}[uU]|-[a-z]|[\w.-]{0,256}?${NAME_SUFFIX})`,
  "i",
);
const SHELL_WORD = /(?:[ \t]|\\\r?\n)*(?:'([^'\n]*)'|"([^"\n]*)"|([^\s`|;\p{Cc}]+)),?/duy;
const MAX_COMMAND_LENGTH = 2048;

/** Returns the secrets in `args`. Each is the rest of the argument at `index`, from `offset`. */
export function findSecretArguments(args: readonly string[], syntax: Syntax): { index: number; offset: number }[] {
  const secrets: { index: number; offset: number }[] = [];
  let program: typeof PROGRAMS[number] | undefined;
  let hasOwnerFlag = false;
  for (const [index, arg] of args.entries()) {
    const addSecret = (valueIndex: number, offset: number): void => {
      if (!isPlaceholder(args[valueIndex].slice(offset))) secrets.push({ index: valueIndex, offset });
    };
    if (!arg.startsWith("-")) {
      program = PROGRAMS.find(({ pattern }) => pattern.test(`${args[index - 1] ?? ""} ${arg}`)) ?? program;
      hasOwnerFlag = OWNER_PROGRAM.test(arg) || (hasOwnerFlag && arg !== "curl");
      if (arg.startsWith("pass:") && /^-pass/.test(args[index - 1] ?? "")) addSecret(index, "pass:".length);
      continue;
    }
    const isProgramFlag = !!program &&
      (program.position === "next" ? arg === program.flag : arg.startsWith(program.flag));
    const flag = isProgramFlag ? program!.flag : /^-u[^=]*:/.test(arg) ? "-u" : arg.split("=", 1)[0];
    const isAttached = flag.length < arg.length;
    const [valueIndex, offset] = isAttached ? [index, flag.length + Number(arg[flag.length] === "=")] : [index + 1, 0];
    const value = args[valueIndex]?.slice(offset);
    const isProse = syntax === "text" && !isAttached && PROSE_WORD.test(value ?? "");
    if (!value || (!isAttached && (value.startsWith("-") || isProse))) continue;
    if (isProgramFlag) {
      if (isAttached || program!.position !== "same") addSecret(valueIndex, offset);
      // A later `-p` belongs to the command that sshpass starts.
      program = undefined;
    } else if (USER_FLAG.test(flag) && /[:%]/.test(value)) {
      const [, user, password] = /^([\w.@\\-]*)[:%](?!\/\/|:)(.+)$/s.exec(value) ?? [];
      const isGroup = password === user || /^\+\d+$/.test(password) ||
        ((hasOwnerFlag || flag === "-a") && /^[a-z_-]+$/.test(password));
      if (password && !isGroup) addSecret(valueIndex, offset + user.length + 1);
    } else if (!value.startsWith("pass:")) {
      const kind = classifyName(flag);
      if (kind === "password" || (kind && (value.length >= 8 || /\d/.test(value)))) addSecret(valueIndex, offset);
    }
  }
  return secrets;
}

/** Returns the spans of the secret arguments of the command lines in `text`. */
export function findCommandSecrets(text: string, syntax: Syntax): Span[] {
  if (!SECRET_FLAG.test(text)) return [];
  const spans: Span[] = [];
  COMMAND_ANCHOR.lastIndex = 0;
  for (let anchor; (anchor = COMMAND_ANCHOR.exec(text));) {
    const words = splitWords(text, anchor.index);
    const args = words.map(([start, end]) => text.slice(start, end));
    for (const { index, offset } of findSecretArguments(args, syntax === "command" ? syntax : "text")) {
      spans.push([words[index][0] + offset, words[index][1]]);
    }
    COMMAND_ANCHOR.lastIndex = Math.max(COMMAND_ANCHOR.lastIndex, words.at(-1)?.[1] ?? 0);
  }
  return spans;
}

/** Returns the spans of the words from `start` to the end of the command, without their quotes. */
function splitWords(text: string, start: number): Span[] {
  const line = text.slice(start, start + MAX_COMMAND_LENGTH);
  const words: Span[] = [];
  SHELL_WORD.lastIndex = 0;
  for (let match; (match = SHELL_WORD.exec(line)) && match[3] !== "&&";) {
    const [wordStart, wordEnd] = match.indices!.findLast((group) => group !== undefined)!;
    // An unquoted word ends with the string literal or the sentence that contains the command.
    const length = match[3]?.search(/(?<![=:]|^-\w)["']|\\[nr"]|[.,)]$/) ?? -1;
    words.push([start + wordStart, start + (length < 0 ? wordEnd : wordStart + length)]);
  }
  return words;
}
