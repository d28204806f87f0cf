import { createSummaryParser, type Runner } from "./runner.ts";
import { removePositionalArguments } from "./arguments.ts";

const OPTION_SYNTAX = {
  valueOptions:
    /^(?:-[fgnrRstu]|--(?:config|exclude|extension|file|fgrep|grep|ignore|import|loader|node-option|reporter|require|retries|slow|timeout|ui))$/,
  flags: /^(?:-[bcp]|--(?:bail|check-leaks|colors?|exit|forbid-only|full-trace|parallel|recursive|sort))$/,
};

export const mocha: Runner = {
  name: "mocha",
  commandPattern: /^_?mocha/,
  hasHook: true,
  allowsFocusedTests: true,
  linePattern: /^ {2}\d+ (?:passing \(\d+\w+\)|pending|failing)$/,
  createParser: createSummaryParser(),
  selectTests(args, files) {
    const options = removePositionalArguments(args, OPTION_SYNTAX);
    // All files share one process, so a file that is listed by name may set up the others.
    const hasSetupFile = args.some((arg) =>
      !options?.includes(arg) && /(?:setup|helper|bootstrap|init)[^/*]*$/i.test(arg)
    );
    return options && !hasSetupFile ? [...options, ...files] : undefined;
  },
};
