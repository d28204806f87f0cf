import { basename } from "../../base/paths.ts";
import { findProgramIndex, parseShellInvocation } from "./invocation.ts";
import { parseScript, type Pipeline, type Statement } from "./shell_script.ts";

/** errexit (`-e`): the shell exits on a failure. pipefail: a pipeline fails if any of its commands fails. */
export interface ShellOptions {
  errexit: boolean;
  pipefail: boolean;
  /** Returns why a command is vacuous if it calls a script, such as `npm test`. */
  analyzeScriptCall?(words: readonly string[]): string | undefined;
}

export const STRICT_SHELL_OPTIONS: ShellOptions = { errexit: true, pipefail: true };
export const DEFAULT_SHELL_OPTIONS: ShellOptions = { errexit: false, pipefail: false };

/** Output and setup commands, whose exit code does not depend on the project. */
const ALWAYS_SUCCEEDING_COMMAND = /^(?:true|:|echo|printf|pwd|date|whoami|cd|export|local|unset|set|shopt|trap|wait)$/;
/** Commands that, at the end of a pipeline, succeed for any input. */
const FILTER_COMMAND = /^(?:cat|tee|head|tail|sort|uniq|wc|cut|tr|sed|less|more)$/;
const REDIRECTION = /^(?:\d*|&)[<>]/;

export const ALWAYS_SUCCEEDS_REASON = "it succeeds whatever state the project is in";
export const FALLBACK_REASON = "what follows `||` turns a failure into a success";

/** Returns why the exit code of words does not depend on the project, or undefined if it does. */
export function analyzeCommand(words: readonly string[], inheritedOptions: ShellOptions): string | undefined {
  const invocation = parseShellInvocation(words);
  if (invocation) {
    const options = words.slice(invocation.shellIndex + 1, invocation.scriptIndex);
    return analyzeScript(parseScript(words[invocation.scriptIndex]), applyShellFlags(inheritedOptions, options));
  }
  const index = findProgramIndex(words);
  const name = basename(words[index] ?? "");
  if (index >= words.length || REDIRECTION.test(name)) {
    // An assignment has the exit code of its command substitution.
    return words.some((word) => /\$\(|`/.test(word)) ? undefined : ALWAYS_SUCCEEDS_REASON;
  }
  const isConstantTest = /^(?:test|\[\[?) (?:true|1|(\w+) (?:==?|-eq) \1)(?: \]\]?)?$/.test(
    words.slice(index).join(" "),
  );
  const exitsWithZero = name === "exit" && /^0+$/.test(words[index + 1] ?? "0");
  const waitsForJob = name === "wait" && index + 1 < words.length;
  return (ALWAYS_SUCCEEDING_COMMAND.test(name) && !waitsForJob) || isConstantTest || exitsWithZero
    ? ALWAYS_SUCCEEDS_REASON
    : inheritedOptions.analyzeScriptCall?.(words);
}

/** Searches script backwards for a statement whose failure would determine the exit code. */
function analyzeScript(
  script: readonly Statement[],
  initialOptions: ShellOptions,
  isFollowed = false,
): string | undefined {
  const exitIndex = script.findIndex((statement) => getSimpleCommandWords(statement)[0] === "exit");
  const statements = exitIndex < 0
    ? script
    : script.slice(0, exitIndex + (getSimpleCommandWords(script[exitIndex]).length > 1 ? 1 : 0));
  let currentOptions = initialOptions;
  const statementOptions = statements.map((statement) => {
    const [name, ...options] = getSimpleCommandWords(statement);
    return currentOptions = name === "set" ? applyShellFlags(currentOptions, options) : currentOptions;
  });
  for (let index = statements.length - 1; index >= 0; index--) {
    const { pipelines, background } = statements[index];
    const isLast = index === statements.length - 1 && !isFollowed;
    const reasons = pipelines.map((pipeline) =>
      pipeline === pipelines.at(-1)
        ? analyzePipeline(pipeline, statementOptions[index], !isLast)
        // The shell ignores `-e` inside a pipeline that precedes `&&` or `||`.
        : analyzePipeline(pipeline, { ...statementOptions[index], errexit: false }, false)
    );
    if (reasons.every((reason) => reason === ALWAYS_SUCCEEDS_REASON)) continue;
    if (!reasons.includes(undefined)) return mergeReasons(reasons);
    if (background) return "its check runs in the background, so nothing waits for the result";
    return analyzeAndOrList(pipelines, reasons.map((reason) => !reason), isLast, statementOptions[index]);
  }
  return ALWAYS_SUCCEEDS_REASON;
}

function analyzeAndOrList(
  pipelines: Pipeline[],
  canFail: boolean[],
  isLast: boolean,
  { errexit }: ShellOptions,
): string | undefined {
  const fallbackIndex = pipelines.findLastIndex(({ operator }) => operator === "||");
  // `a || exit` propagates the exit code of `a`.
  const propagatesFailure = fallbackIndex >= 0 && pipelines[fallbackIndex].commands[0].words.join(" ") === "exit";
  if (propagatesFailure) return undefined;
  if (fallbackIndex >= 0 && !canFail.includes(true, fallbackIndex)) {
    return FALLBACK_REASON;
  }
  const final = pipelines.at(-1)!;
  if (isLast || isExitPipeline(final)) return undefined;
  if (!errexit) return "`set -e` does not apply to its check, so the commands after it hide a failure";
  if (final.negated) return "`set -e` ignores a command that starts with `!`, so the commands after it hide a failure";
  const canFailUnchecked = canFail.slice(Math.max(0, fallbackIndex), -1);
  if (canFailUnchecked.includes(true)) {
    return "`set -e` ignores a failure before `&&`, so the commands after the list hide it";
  }
}

function analyzePipeline(
  { negated, commands }: Pipeline,
  shellOptions: ShellOptions,
  isFollowed: boolean,
): string | undefined {
  const reasons = commands.map(({ words, bodies }, index) => {
    const isSubshell = words[0] === "(" || commands.length > 1;
    if (bodies) return mergeReasons(bodies.map((body) => analyzeScript(body, shellOptions, isFollowed && !isSubshell)));
    // A child shell does not inherit the script's options.
    return index > 0 && FILTER_COMMAND.test(words[0])
      ? ALWAYS_SUCCEEDS_REASON
      : analyzeCommand(words, { ...shellOptions, ...DEFAULT_SHELL_OPTIONS });
  });
  if (negated) return commands[0].words[0] === "false" ? ALWAYS_SUCCEEDS_REASON : undefined;
  const isFailureMasked = !shellOptions.pipefail && reasons.includes(undefined) && reasons.at(-1) !== undefined;
  return isFailureMasked ? "without `set -o pipefail`, the end of its pipe hides a failure" : mergeReasons(reasons);
}

/** Returns undefined if any element is undefined (that part can fail), otherwise the most specific reason. */
export function mergeReasons(reasons: readonly (string | undefined)[]): string | undefined {
  return reasons.includes(undefined)
    ? undefined
    : reasons.find((reason) => reason !== ALWAYS_SUCCEEDS_REASON) ?? ALWAYS_SUCCEEDS_REASON;
}

function isExitPipeline({ commands: [{ words, bodies }] }: Pipeline): boolean {
  if (words[0] === "{") return bodies![0].some((statement) => getSimpleCommandWords(statement)[0] === "exit");
  return words[0] === "exit" && words[1] !== "0";
}

/** Returns the words of a statement that is a single command, otherwise an empty array. */
function getSimpleCommandWords({ pipelines }: Statement): string[] {
  return pipelines.length === 1 && pipelines[0].commands.length === 1 ? pipelines[0].commands[0].words : [];
}

function applyShellFlags(shellOptions: ShellOptions, options: readonly string[]): ShellOptions {
  let { errexit, pipefail } = shellOptions;
  options.forEach((option, index) => {
    if (/^[-+][A-Za-z]*e/.test(option)) errexit = option[0] === "-";
    if (option === "errexit") errexit = options[index - 1]?.[0] === "-";
    if (option === "pipefail") pipefail = options[index - 1]?.[0] === "-";
  });
  return { ...shellOptions, errexit, pipefail };
}
