import { KIB } from "../../base/limits.ts";
import { basename } from "../../base/paths.ts";
import { readTextIfPresent, statIfPresent } from "../../system/fs/files.ts";
import { type CheckoutFiles, resolvePath } from "../results/checkout_files.ts";
import { findProgramIndex, parseShellInvocation } from "./invocation.ts";
import { MAKEFILE_NAMES, MAX_SCRIPT_DEPTH, resolveScriptCall } from "./scripts.ts";
import { parseScript, type Statement } from "./shell_script.ts";

const MAX_SOURCE_BYTES = 256 * KIB;

export interface ExpandedCommand {
  /** The words of each simple command that may run, after shell scripts and package scripts are resolved. */
  commands: string[][];
  /** The text of the command and of the scripts and makefiles that it uses, for heuristic searches. */
  source: string;
}

export function expandCommand(argv: readonly string[], files: CheckoutFiles): ExpandedCommand {
  const commands: string[][] = [];
  const sources = new Set([argv.join(" ")]);
  const visitedScripts = new Set<string>();

  const visitStatements = (statements: Statement[], directory: string, depth: number): void => {
    for (
      const { words, bodies } of statements.flatMap(({ pipelines }) => pipelines).flatMap(({ commands }) => commands)
    ) {
      if (words[0] === "cd") directory = resolvePath(directory, words[1] ?? ".");
      // The parser omits conditions, so `if` and `while` stay in the list as unknown commands.
      if (!bodies || /^\w/.test(words[0])) visitCommand(words, directory, depth);
      for (const body of bodies ?? []) visitStatements(body, directory, depth);
    }
  };
  const visitCommand = (words: readonly string[], directory: string, depth: number): void => {
    const shell = depth < MAX_SCRIPT_DEPTH ? parseShellInvocation(words) : undefined;
    if (shell) return visitStatements(parseScript(words[shell.scriptIndex]), directory, depth + 1);
    const call = depth < MAX_SCRIPT_DEPTH ? resolveScriptCall(words, directory, files) : undefined;
    if (!call) {
      commands.push([...words]);
      return listScriptFiles(words, directory).forEach((path) => sources.add(readTextIfPresent(path) ?? ""));
    }
    for (const script of call.scripts) {
      for (const text of [[script.text, ...call.args].join(" "), ...script.lifecycleTexts]) {
        const key = `${script.directory} ${text}`;
        if (visitedScripts.has(key)) continue;
        visitedScripts.add(key);
        sources.add(text);
        visitStatements(parseScript(text), script.directory, depth + 1);
      }
    }
  };
  visitCommand(argv, files.directory, 0);
  return { commands, source: [...sources].join("\n") };
}

function listScriptFiles(words: readonly string[], directory: string): string[] {
  const [program = "", firstArg = ""] = words.slice(findProgramIndex(words));
  const name = basename(program);
  const paths = name === "make"
    ? MAKEFILE_NAMES
    : name === "just"
    ? ["justfile", "Justfile"]
    : /sh$/.test(name)
    ? [program, firstArg]
    : [program];
  return paths.map((path) => resolvePath(directory, path)).filter((path) => {
    const stat = statIfPresent(path);
    return stat?.isFile && stat.size <= MAX_SOURCE_BYTES;
  });
}
