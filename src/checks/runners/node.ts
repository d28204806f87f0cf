import { createFileSelector } from "./arguments.ts";
import type { Runner } from "./runner.ts";

export const node: Runner = {
  name: "node",
  commandPattern: /^(?:node|tsx)(?=(?: -\S+(?: [^-\s]\S*)?)* --test(?: |$))/,
  hasHook: true,
  allowsFocusedTests: true,
  linePattern: /^ℹ (?:pass|fail|cancelled|skipped|todo) \d+$|^✔ \S+\.[cm]?[jt]sx? \([\d.]+ms\)$/,
  createParser(results) {
    // A file without tests is reported as a passed test, named after the file.
    let emptyFileCount = 0;
    return {
      readLine(line) {
        const [symbol, label, count] = line.split(" ");
        if (symbol === "✔") emptyFileCount++;
        else if (label !== "pass") {
          results.addSummary({ [/fail|cancel/.test(label) ? "failed" : "skipped"]: Number(count) });
        } else {
          results.addSummary({ passed: Number(count) - emptyFileCount });
          emptyFileCount = 0;
        }
      },
    };
  },
  selectTests: createFileSelector({
    valueOptions:
      /^(?:-[rC]|--(?:import|require|(?:experimental-)?loader|conditions|env-file|tsconfig|test-(?:reporter|reporter-destination|concurrency|timeout|isolation|name-pattern|skip-pattern|global-setup)))$/,
    flags: /^--(?:test|test-only|test-force-exit|enable-source-maps|expose-gc|experimental-[\w-]+|trace-\w+)$/,
    // The arguments are globs.
  }, (options, files) => [...options, ...files.map((file) => file.replace(/[[*?{(]/g, "[$&]"))]),
};
