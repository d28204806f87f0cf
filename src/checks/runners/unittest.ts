import { type Runner, sumCountsAfter, sumCountsBefore } from "./runner.ts";

export const unittest: Runner = {
  name: "unittest",
  commandPattern: /^python[\d.]*(?: -[A-Z]\S*)* -m unittest/,
  hasHook: true,
  linePattern: /^Ran \d+ tests? in [\d.]+s$|^(?:OK|FAILED) \((?:[a-z ]+=\d+(?:, )?)+\)$/,
  createParser(results) {
    let testCount: number | undefined;
    const addSummary = (line: string): void => {
      if (testCount === undefined) return;
      const failed = sumCountsAfter(line, "failures|errors|unexpected successes");
      const skipped = sumCountsAfter(line, "skipped");
      // There can be more failures than tests, since subtests and fixtures count too.
      results.addSummary({ passed: Math.max(0, testCount - failed - skipped), failed, skipped });
      testCount = undefined;
    };
    return {
      readLine(line) {
        addSummary(line.startsWith("Ran") ? "" : line);
        if (line.startsWith("Ran")) testCount = sumCountsBefore(line, "tests?");
      },
      finish: () => addSummary(""),
    };
  },
  selectTests(args, files) {
    const isFlag = (arg: string): boolean => /^(?:-[bfqv]|--(?:buffer|failfast|quiet|verbose))$/.test(arg);
    const discoveryArgs = args.filter((arg) => !isFlag(arg) && arg !== "discover");
    if (discoveryArgs.length === 0) return [...args.filter(isFlag), ...files.map((file) => file.slice("./".length))];
    // A start directory determines the module names, so discovery has to stay. It takes one pattern.
    const canAddPattern = args[0] === "discover" && files.length === 1 &&
      discoveryArgs.filter((arg, index) => !arg.startsWith("-") && !discoveryArgs[index - 1]?.startsWith("-")).length <
        2;
    return canAddPattern ? [...args, "-p", files[0].slice(files[0].lastIndexOf("/") + 1)] : undefined;
  },
};
