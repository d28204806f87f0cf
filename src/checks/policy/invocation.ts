import { basename } from "../../base/paths.ts";

const SHELLS = /^(?:sh|bash|dash|ash|zsh|ksh)$/;
const ASSIGNMENT = /^[A-Za-z_]\w*\+?=/;

/** Maps each program that executes its remaining arguments to a pattern for its options that take a value. */
const WRAPPERS = new Map<string, RegExp | undefined>([
  ["env", /^(?:-[uCP]|--unset|--chdir)$/],
  ["timeout", /^(?:-[sk]|--signal|--kill-after)$/],
  ["nice", /^(?:-n|--adjustment)$/],
  ["time", /^-[fo]$/],
  ["stdbuf", /^-[ioe]$/],
  ...["nohup", "command", "builtin", "exec", "busybox"].map((name) => [name, undefined] as const),
]);

/** Returns the index of the program in args, skipping assignments and wrappers such as `env A=1` or `timeout 60`. */
export function findProgramIndex(args: readonly string[]): number {
  let index = 0;
  while (true) {
    while (ASSIGNMENT.test(args[index] ?? "")) index++;
    const name = basename(args[index] ?? "");
    if (!WRAPPERS.has(name) || (name === "command" && /^-v$/i.test(args[index + 1]))) return index;
    for (index++; args[index]?.startsWith("-"); index++) if (WRAPPERS.get(name)?.test(args[index])) index++;
    if (name === "timeout") index++;
  }
}

export interface ShellInvocation {
  shellIndex: number;
  scriptIndex: number;
}

/** Returns the shell and script indexes if args is a literal `sh -c SCRIPT`, in any option syntax. */
export function parseShellInvocation(args: readonly string[]): ShellInvocation | undefined {
  const shellIndex = findProgramIndex(args);
  if (!SHELLS.test(basename(args[shellIndex] ?? ""))) return undefined;
  let hasScript = false;
  let index = shellIndex + 1;
  for (; /^[-+]/.test(args[index] ?? ""); index++) {
    hasScript ||= /^-[A-Za-z]*c/.test(args[index]);
    if (/^[-+][A-Za-z]*[oO]|^--(?:rcfile|init-file)$/.test(args[index])) index++;
  }
  return hasScript && index < args.length ? { shellIndex, scriptIndex: index } : undefined;
}
