/** Resolves commands such as `npm test`, `deno task test` and `make test` to the scripts that they run. */
import { parse as parseJsonc } from "jsonc-parser";
import { basename, dirname } from "../../base/paths.ts";
import { readTextIfPresent } from "../../system/fs/files.ts";
import { type CheckoutFiles, resolvePath } from "../results/checkout_files.ts";
import { findProgramIndex } from "./invocation.ts";

export interface Script {
  text: string;
  directory: string;
  /** The `pre` and `post` scripts, which the package manager runs too. */
  lifecycleTexts: string[];
}

export interface ScriptCall {
  name: string;
  /** One for each package that defines the script. A filter is not evaluated, so this may be a superset. */
  scripts: Script[];
  /** The arguments that are appended to the script. */
  args: string[];
  kind: "package" | "workspace" | "make";
}

export const MAX_SCRIPT_DEPTH = 8;
export const MAKEFILE_NAMES = ["GNUmakefile", "makefile", "Makefile"];
const DIRECTORY_OPTION = /^(?:--prefix|--dir|--cwd|--directory|-C)$/;
const WORKSPACE_OPTION = /^(?:-r|--recursive|-ws|--workspaces|-w|--workspace|-F|--filter)$/;
const VALUE_OPTION = /^(?:--prefix|--dir|--cwd|--directory|-C|--workspace|-F|--filter|--loglevel|--reporter)$/;
/** Subcommands that take precedence over a script of the same name. */
const BUILT_IN_COMMANDS: Record<string, RegExp> = {
  pnpm: /^(?:audit|exec|dlx|install|outdated|pack|publish)$/,
  yarn: /^(?:audit|check|exec|dlx|install|pack|workspaces?)$/,
  bun: /^(?:audit|build|install|test|x)$/,
};

/** Returns undefined if words does not call a script, or if its text cannot be determined. */
export function resolveScriptCall(
  words: readonly string[],
  directory: string,
  files: CheckoutFiles,
): ScriptCall | undefined {
  const [path = "", ...args] = words.slice(findProgramIndex(words));
  const program = basename(path);
  if (!/^(?:npm|pnpm|yarn|bun|node|deno|turbo|make)$/.test(program)) return undefined;

  let isWorkspace = program === "turbo";
  let name: string | undefined;
  let hasRunCommand = false;
  const scriptArgs: string[] = [];
  for (let index = 0; index < args.length; index++) {
    const arg = args[index];
    // npm parses options up to `--`; the others pass on everything after the script name.
    if (arg === "--" || (name && !/^(?:npm|turbo|make)$/.test(program))) {
      scriptArgs.push(...args.slice(arg === "--" ? index + 1 : index));
      break;
    } else if (arg === "--run" && program === "node") hasRunCommand = true;
    else if (arg.startsWith("-")) {
      const [option, inlineValue] = arg.split("=");
      const takesValue = VALUE_OPTION.test(option) || (option === "-w" && program === "npm");
      const value = inlineValue ?? (takesValue ? args[++index] : undefined);
      if (DIRECTORY_OPTION.test(option)) directory = resolvePath(directory, value ?? ".");
      else if (program === "make" && !/^-(?:s|j\d*)$/.test(option)) return undefined;
      else isWorkspace ||= WORKSPACE_OPTION.test(option) && !(option === "-w" && program === "pnpm");
    } else if (name) scriptArgs.push(arg);
    else if (!hasRunCommand && (program === "deno" ? /^task$/ : /^run(?:-script)?$/).test(arg) && program !== "make") {
      hasRunCommand = true;
    } else name = program === "npm" && arg === "t" && !hasRunCommand ? "test" : arg;
  }
  if (!name || (/^(?:make|turbo)$/.test(program) && scriptArgs.length > 0)) return undefined;
  if (program === "make") return resolveMakeTarget(name, directory);
  const isBuiltIn = program === "npm"
    ? name !== "test"
    : /^(?:node|deno)$/.test(program) || BUILT_IN_COMMANDS[program]?.test(name);
  if (!hasRunCommand && isBuiltIn) return undefined;

  const manifestNames = program === "deno" ? ["deno.json", "deno.jsonc", "package.json"] : ["package.json"];
  const manifests = isWorkspace
    ? files.listManifests(...manifestNames).filter((manifest) => dirname(manifest) !== directory)
    : files.listAncestors(directory)
      .map((ancestor) => manifestNames.map((file) => `${ancestor}/${file}`).filter(readTextIfPresent))
      .find((paths) => paths.length > 0) ?? [];
  const scripts = manifests.flatMap((manifest) => loadScript(manifest, name) ?? []);
  if (scripts.length === 0 && args.includes("--if-present")) scripts.push({ text: "", directory, lifecycleTexts: [] });
  if (scripts.length === 0) return undefined;
  return isWorkspace
    ? { name, scripts, args: scriptArgs, kind: "workspace" }
    : { name, scripts: scripts.slice(0, 1), args: scriptArgs, kind: "package" };
}

function loadScript(manifestPath: string, name: string): Script | undefined {
  const manifest = parseJsonc(readTextIfPresent(manifestPath) ?? "");
  const scripts: Record<string, unknown> = manifest?.scripts ?? manifest?.tasks ?? {};
  const task = scripts[name] as { command?: unknown; dependencies?: unknown } | string | undefined;
  const text = typeof task === "string" ? task : task?.command;
  if (typeof text !== "string") return undefined;
  const dependencies = typeof task === "object" && Array.isArray(task.dependencies) ? task.dependencies : [];
  const lifecycleTexts = [
    scripts[`pre${name}`],
    scripts[`post${name}`],
    ...dependencies.map((task) => `deno task ${task}`),
  ];
  return {
    text,
    directory: dirname(manifestPath),
    lifecycleTexts: lifecycleTexts.filter((text) => typeof text === "string"),
  };
}

/** Resolves only a rule without prerequisites or variables, in a makefile that does not configure its shell. */
function resolveMakeTarget(name: string, directory: string): ScriptCall | undefined {
  const makefile = MAKEFILE_NAMES.map((file) => readTextIfPresent(`${directory}/${file}`)).find(Boolean) ?? "";
  if (/^(?:-?include|export|if\w*|SHELL|\.SHELLFLAGS|\.ONESHELL)\b/m.test(makefile)) return undefined;
  const rulePattern = new RegExp(
    String.raw`^(?:[^\s#].* )?${RegExp.escape(name)}(?: .*)?:(.*)((?:\n(?:[\t#].*)?$)*)`,
    "gm",
  );
  const rules = [...makefile.replace(/\\?\r?\n/g, (end) => end[0] === "\\" ? " " : "\n").matchAll(rulePattern)];
  if (rules.length !== 1 || rules[0][1].replace(/#.*/, "").trim() || rules[0][2].includes("$")) return undefined;
  const lines = rules[0][2].split("\n").filter((line) => /^\t[@\s]*[^#@\s]/.test(line)).map((line) => {
    const [, flags, command] = /^([\s@+-]*)(.*)/.exec(line)!;
    return flags.includes("-") ? `${command} || true` : command;
  });
  const text = lines.length === 1 ? lines[0] : lines.map((line) => `(${line}\n)`).join(" && ");
  return { name, scripts: [{ text, directory, lifecycleTexts: [] }], args: [], kind: "make" };
}
