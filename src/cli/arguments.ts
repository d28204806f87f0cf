import { getErrorMessage, IstokError, UsageError } from "../base/errors.ts";
import { citeCommand, createHint } from "../base/hints.ts";
import { LIMITS } from "../base/limits.ts";
import { GLOBAL_FIELDS, type Globals } from "../ops/fields/global.ts";
import { formatFlag, parseCommandLine } from "../ops/framework/command_line.ts";
import { type Field, OVER_LIMIT } from "../ops/framework/fields.ts";
import { getFrontEndFields, parseInput } from "../ops/framework/input.ts";
import type { Fields, InputOf, Operation } from "../ops/framework/operation.ts";

/** Builds a command's input from `args`, the files that they reference and the environment. */
export function readArguments(name: string, operation: Operation, args: string[]): InputOf<Fields> & Globals {
  const fields: Fields = { ...GLOBAL_FIELDS, ...getFrontEndFields(operation.input, "cli") };
  const hint = `See \`istok ${name} --help\`.`;
  const { values, files } = parseCommandLine(fields, args, hint);
  if (Object.values(files).filter((path) => path === "-").length > 1) {
    throw new UsageError("Only one text can come from standard input.", hint);
  }
  for (const [key, path] of Object.entries(files)) {
    values[key] = readTextFile(path, `${formatFlag(key, fields[key])}-file`);
  }
  for (const [key, { env }] of Object.entries(fields)) {
    if (env) values[key] ??= Deno.env.get(env);
  }
  return parseInput(fields, values, { frontEnd: "cli", formatFieldName, hint }) as InputOf<Fields> & Globals;
}

function formatFieldName(key: string, field: Field<unknown>): string {
  return field.positional ?? formatFlag(key, field);
}

/** Reads at most `LIMITS.textBytes` + 1 bytes, so that an unbounded pipe is also rejected. */
function readTextFile(path: string, flag: string): string {
  const buffer = new Uint8Array(LIMITS.textBytes + 1);
  let size = 0;
  try {
    const source = path === "-" ? Deno.stdin : Deno.openSync(path);
    for (let bytesRead; (bytesRead = source.readSync(buffer.subarray(size)));) size += bytesRead;
  } catch (error) {
    throw new UsageError(
      `Cannot read ${flag} ${path}: ${getErrorMessage(error)}`,
      "Name a text file, or - for standard input.",
    );
  }
  if (size > LIMITS.textBytes) {
    throw new IstokError(
      "limit_exceeded",
      `${flag} ${OVER_LIMIT} 1 MiB.`,
      createHint`Shorten it, or keep it with ${citeCommand("run artifact add")}.`,
    );
  }
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(buffer.subarray(0, size));
  } catch {
    throw new UsageError(
      `Cannot read ${flag} ${path}: it is not UTF-8 text.`,
      "Save it as UTF-8, then repeat the command.",
    );
  }
}
