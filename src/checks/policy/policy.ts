import { quoteShellArgument } from "../../base/command_syntax.ts";
import { basename } from "../../base/paths.ts";
import type { CheckoutFiles } from "../results/checkout_files.ts";
import { parseShellInvocation } from "./invocation.ts";
import { MAX_SCRIPT_DEPTH, resolveScriptCall } from "./scripts.ts";
import {
  ALWAYS_SUCCEEDS_REASON,
  analyzeCommand,
  DEFAULT_SHELL_OPTIONS,
  mergeReasons,
  type ShellOptions,
  STRICT_SHELL_OPTIONS,
} from "./vacuous.ts";

const STRICT_OPTIONS = ["-e", "-o", "pipefail"];
/** Shells that may lack `pipefail` and whose scripts bash can run. */
const POSIX_SHELL = /^(?:sh|dash|ash)$/;

/** Returns the argv to execute. Scripts run with `-e -o pipefail`, so that failures set the exit code. */
export function buildExecutionArgv(argv: readonly string[], shell: boolean): string[] {
  const args = expandShellArgv(argv, shell);
  const invocation = parseShellInvocation(args);
  if (!invocation) return args;
  const { shellIndex, scriptIndex } = invocation;
  const wrappers = args.slice(0, shellIndex).filter((arg) => basename(arg) !== "busybox");
  const program = POSIX_SHELL.test(basename(args[shellIndex])) ? "bash" : args[shellIndex];
  // bash requires long options to precede short options.
  const shortOptionsIndex = args.findIndex((arg, index) =>
    index > shellIndex && index < scriptIndex && /^[-+]\w/.test(arg)
  );
  const longOptions = args.slice(shellIndex + 1, shortOptionsIndex);
  return [...wrappers, program, ...longOptions, ...STRICT_OPTIONS, ...args.slice(shortOptionsIndex)];
}

/** Returns why argv is vacuous as a validation, as a clause to follow "because", or undefined if it can fail. */
export function findVacuousReason(argv: readonly string[], shell: boolean): string | undefined {
  return analyzeCommand(expandShellArgv(argv, shell), STRICT_SHELL_OPTIONS);
}

/** Returns why argv is vacuous only through the package scripts or make targets that it calls in files.directory. */
export function findVacuousScriptReason(
  argv: readonly string[],
  shell: boolean,
  files: CheckoutFiles,
): string | undefined {
  const createAnalyzer = (directory: string, depth: number) => (words: readonly string[]): string | undefined => {
    const call = depth < MAX_SCRIPT_DEPTH ? resolveScriptCall(words, directory, files) : undefined;
    return call && mergeReasons(call.scripts.map(({ text, directory, lifecycleTexts }) => {
      const [reason, ...lifecycleReasons] = [text, ...lifecycleTexts].map((script) =>
        analyze(["sh", "-c", script], DEFAULT_SHELL_OPTIONS, directory, depth + 1)
      );
      return reason === ALWAYS_SUCCEEDS_REASON ? mergeReasons([reason, ...lifecycleReasons]) : reason;
    }));
  };
  const analyze = (
    words: readonly string[],
    options: ShellOptions,
    directory: string,
    depth: number,
  ): string | undefined =>
    // After `cd`, a script name refers to another package.
    analyzeCommand(
      words,
      words.some((word) => /\b(?:cd|pushd)\s/.test(word))
        ? options
        : { ...options, analyzeScriptCall: createAnalyzer(directory, depth) },
    );
  if (findVacuousReason(argv, shell)) return undefined;
  return analyze(expandShellArgv(argv, shell), STRICT_SHELL_OPTIONS, files.directory, 0);
}

/** Formats argv as a shell command line. */
export function formatCommand(argv: readonly string[], shell: boolean): string {
  return isScript(argv, shell) ? argv.join(" ") : argv.map(quoteShellArgument).join(" ");
}

export function expandShellArgv(argv: readonly string[], shell: boolean): string[] {
  return isScript(argv, shell) ? ["bash", "-c", argv.join(" ")] : [...argv];
}

/** False if argv already invokes a shell: joining `--shell -- sh -c 'a | b'` would truncate its script. */
function isScript(argv: readonly string[], shell: boolean): boolean {
  return shell && !parseShellInvocation(argv);
}
