/** The options of a runner, as far as needed to tell an option's value from a positional argument. */
export interface OptionSyntax {
  /** Matches the options that take the next argument as their value. */
  valueOptions: RegExp;
  /** Matches the options that take no value. */
  flags: RegExp;
}

/** Returns args without positional arguments, or undefined if an unknown option precedes one that may be its value. */
export function removePositionalArguments(args: readonly string[], syntax: OptionSyntax): string[] | undefined {
  const options: string[] = [];
  for (let index = 0; index < args.length; index++) {
    const arg = args[index];
    if (arg === "--") return undefined;
    if (!arg.startsWith("-")) continue;
    options.push(arg);
    if (arg.includes("=") || args[index + 1] === undefined) continue;
    if (syntax.valueOptions.test(arg)) options.push(args[++index]);
    else if (!args[index + 1].startsWith("-") && !arg.startsWith("--no-") && !syntax.flags.test(arg)) return undefined;
  }
  return options;
}

/** Returns a selectTests function for a runner that takes test files as positional arguments. */
export function createFileSelector(
  syntax: OptionSyntax,
  buildArgs: (options: string[], files: readonly string[]) => string[] = (options, files) => [...options, ...files],
): (args: readonly string[], files: readonly string[]) => string[] | undefined {
  return (args, files) => {
    const options = removePositionalArguments(args, syntax);
    return options && buildArgs(options, files);
  };
}
