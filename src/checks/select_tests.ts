import { quoteShellArgument } from "../base/command_syntax.ts";
import { isWithinDirectory } from "../base/paths.ts";
import { statIfPresent } from "../system/fs/files.ts";
import { type CommandSpec, ENV_ASSIGNMENT_PATTERN, resolveWorkingDirectory } from "./command.ts";
import { findProgramIndex, parseShellInvocation } from "./policy/invocation.ts";
import { expandShellArgv } from "./policy/policy.ts";
import { MAX_SCRIPT_DEPTH, resolveScriptCall } from "./policy/scripts.ts";
import { parseScript } from "./policy/shell_script.ts";
import { CheckoutFiles } from "./results/checkout_files.ts";
import { findInvocation } from "./runners/catalog.ts";

/** Expansions and redirections, whose meaning would be lost if the words of a script were executed directly. */
const SHELL_SYNTAX = /[$`<>~]/;

/**
 * Returns a command that runs the tests in testFiles the way that spec does, and as few others as the runner allows.
 * Returns undefined unless spec resolves to exactly one call of a known runner, so a script that also builds runs whole.
 *
 * testFiles are relative to checkout, and must be files whose tests spec runs: take them from its TestResults. The
 * command holds no path of checkout, so it can run in a copy.
 */
export function selectTests(
  spec: CommandSpec,
  checkout: string,
  testFiles: readonly string[],
): CommandSpec | undefined {
  const files = new CheckoutFiles(checkout, resolveWorkingDirectory(checkout, spec.cwd));
  let words = expandShellArgv(spec.argv, spec.shell);
  let directory = files.directory;
  let usesPackageBinaries = false;
  const assignments: string[] = [];
  for (let depth = 0; depth < MAX_SCRIPT_DEPTH; depth++) {
    const shell = parseShellInvocation(words);
    const call = shell ? undefined : resolveScriptCall(words, directory, files);
    if (!shell && !call) break;
    if (call && (call.kind === "workspace" || call.scripts[0].lifecycleTexts.length > 0)) return undefined;
    const scriptWords = parseSimpleCommand(shell ? words[shell.scriptIndex] : call!.scripts[0].text);
    const wrappers = words.slice(0, findProgramIndex(words));
    if (!scriptWords || wrappers.some((word) => !ENV_ASSIGNMENT_PATTERN.test(word) && word !== "env")) return undefined;
    assignments.push(...wrappers.filter((word) => word !== "env"));
    words = [...scriptWords, ...call?.args ?? []];
    directory = call?.scripts[0].directory ?? directory;
    usesPackageBinaries ||= call?.kind === "package";
  }

  const invocation = findInvocation(words);
  const paths = testFiles.map((file) => `${checkout}/${file}`);
  const ancestors = files.listAncestors(directory);
  // Yarn's Plug'n'Play has no node_modules/.bin.
  const usesPlugAndPlay = usesPackageBinaries && ancestors.some((ancestor) => statIfPresent(`${ancestor}/.pnp.cjs`));
  if (!invocation || ancestors.length === 0 || usesPlugAndPlay) return undefined;
  if (paths.length === 0 || !paths.every((path) => isWithinDirectory(directory, path))) return undefined;
  const relativePaths = [...new Set(paths)].map((path) => `./${path.slice(directory.length + 1)}`);
  const args = invocation.runner.selectTests?.(invocation.args, relativePaths, directory);
  if (!args) return undefined;

  const command = [...assignments, ...invocation.prefix, ...args];
  const binaryDirectories = ancestors.map((_, index) => `$PWD/${"../".repeat(index)}node_modules/.bin:`).join("");
  const argv = usesPackageBinaries
    ? ["sh", "-c", `PATH="${binaryDirectories}$PATH" exec env ${command.map(quoteShellArgument).join(" ")}`]
    : ENV_ASSIGNMENT_PATTERN.test(command[0])
    ? ["env", ...command]
    : command;
  return { ...spec, argv, shell: false, cwd: directory.slice(checkout.length + 1) || "." };
}

/** Returns the words of script if it is one command that needs no shell. */
function parseSimpleCommand(script: string): string[] | undefined {
  const statements = parseScript(script);
  const pipelines = statements.flatMap((statement) => statement.pipelines);
  const commands = pipelines.flatMap((pipeline) => pipeline.commands);
  const isSimple = commands.length === 1 && !commands[0].bodies && !pipelines[0].negated && !statements[0].background;
  return isSimple && !SHELL_SYNTAX.test(script) ? commands[0].words : undefined;
}
