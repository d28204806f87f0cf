import { basename } from "../../../base/paths.ts";
import type { CommandSpec } from "../../../checks/command.ts";
import { expandCommand, type ExpandedCommand } from "../../../checks/policy/expansion.ts";
import { findProgramIndex } from "../../../checks/policy/invocation.ts";
import { expandShellArgv } from "../../../checks/policy/policy.ts";
import { CheckoutFiles } from "../../../checks/results/checkout_files.ts";

const SHELL = /^(?:(?:ba|z|da)?sh|source|\.)$/;
const INTERPRETER = /^(?:node|tsx|ts-node|bun|deno|python[\d.]*|ruby|perl|php)$/;
/** With these options, an interpreter's operand is a module name, a program text or a file to inspect. */
const NON_EXECUTING_OPTION = /^(?:-[cemp]|--check|--eval|check|lint|fmt)$/;
const RUNNER_PATH = /(?<![a-z])(?:tests?|checks?|specs?|lint|verify|ci|run|runner|harness|scripts?)(?![a-z])/i;
const TEXT_TOOL = /^(?:[ef]?grep|rg|cmp|diff|cat|awk|sed|git|test|\[)$/;

/** Returns the changed paths that one of specs executes directly, and the test runners that its scripts execute. */
export function findExecutedPaths(specs: CommandSpec[], checkout: string, changedPaths: string[]): Set<string> {
  const executedPaths = specs.flatMap((spec) => {
    const { commands, source } = expandSpec(spec, checkout);
    // Script files and makefiles are not parsed, so their lines are only split into words.
    const scriptCommands = source.split(/[\n;&|]/).map((line) => line.replace(/["'@]/g, "").trim().split(/\s+/));
    const findPaths = (words: string[]): string[] => [findExecutedPath(words) ?? []].flat();
    // A script also starts the program under test, which is source.
    return [
      ...commands.flatMap(findPaths),
      ...scriptCommands.flatMap(findPaths).filter((path) => RUNNER_PATH.test(path)),
    ];
  }).map((path) => path.replace(`${checkout}/`, "").replace(/^(?:\.{1,2}\/)+/, ""));
  // The directory of a nested script is unknown, so a path matches by its suffix.
  return new Set(changedPaths.filter((path) => executedPaths.some((executed) => `/${path}`.endsWith(`/${executed}`))));
}

/** Tests whether spec passes one of sourcePaths to a program that only inspects text, such as grep. */
export function isTextInspection(spec: CommandSpec, checkout: string, sourcePaths: string[]): boolean {
  const names = new Set(sourcePaths.map(basename));
  return expandSpec(spec, checkout).commands.some(([program = "", ...args]) =>
    TEXT_TOOL.test(basename(program)) && args.some((arg) => names.has(basename(arg)))
  );
}

function expandSpec({ argv, shell, cwd }: CommandSpec, checkout: string): ExpandedCommand {
  const files = new CheckoutFiles(checkout, cwd === "." ? checkout : `${checkout}/${cwd}`);
  return expandCommand(expandShellArgv(argv, shell), files);
}

function findExecutedPath(words: string[]): string | undefined {
  const [program = "", ...args] = words.slice(findProgramIndex(words));
  const isShell = SHELL.test(basename(program));
  if (!isShell && !INTERPRETER.test(basename(program))) return program.includes("/") ? program : undefined;
  const index = args.findIndex((arg) => !arg.startsWith("-") && /[./]/.test(arg));
  return isShell || !args.slice(0, index).some((arg) => NON_EXECUTING_OPTION.test(arg)) ? args[index] : undefined;
}
