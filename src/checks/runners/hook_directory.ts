import { quoteShellArgument } from "../../base/command_syntax.ts";
import {
  listDirectory,
  readTextIfPresent,
  removeIfPresent,
  resolveSymlinks,
  statIfPresent,
} from "../../system/fs/files.ts";
import type { ExpandedCommand } from "../policy/expansion.ts";
import type { CheckoutFiles } from "../results/checkout_files.ts";
import { type RawTestResult, ResultSet, type TestNormalizer } from "../results/result_set.ts";
import { GO_TEST_FLAG } from "./go_output_filter.ts";
import jestHook from "./hooks/jest.cjs" with { type: "text" };
import mochaHook from "./hooks/mocha.cjs" with { type: "text" };
import nodeHook from "./hooks/node.cjs" with { type: "text" };
import playwrightHook from "./hooks/playwright.cjs" with { type: "text" };
import preloadHook from "./hooks/preload.cjs" with { type: "text" };
import reportHook from "./hooks/report.cjs" with { type: "text" };
import pythonHook from "./hooks/sitecustomize.py" with { type: "text" };
import vitestHook from "./hooks/vitest.cjs" with { type: "text" };

const HOOK_FILES = {
  "jest.cjs": jestHook,
  "mocha.cjs": mochaHook,
  "node.cjs": nodeHook,
  "playwright.cjs": playwrightHook,
  "preload.cjs": preloadHook,
  "report.cjs": reportHook,
  "vitest.cjs": vitestHook,
  "python/sitecustomize.py": pythonHook,
};
/** The programs that get a wrapper on PATH if a script overwrites the variable that loads their hook. */
const WRAPPED_PROGRAMS = { NODE_OPTIONS: ["node"], PYTHONPATH: ["python", "python3", "pytest", "uv", "poetry", "pdm"] };

/** A value that is put at the start of an environment variable. The hooks remove it again. */
interface Addition {
  text: string;
  separator: string;
}

export interface HookReport {
  results: ResultSet;
  /** True for the report of one file's process under `node --test`. */
  isChild?: boolean;
  /** True if the runner runs every test, even where one is marked `.only`. */
  ignoresOnly?: boolean;
}

/** A private temporary directory with the hooks of one command and the reports that they write. */
export class HookDirectory implements Disposable {
  readonly path = resolveSymlinks(Deno.makeTempDirSync({ prefix: "istok-hooks-" }));
  /** The variables that load the hooks, to add to the command's environment. */
  readonly environment: Record<string, string> = {};
  readonly bunReportPath = `${this.path}/bun.xml`;

  constructor(baseEnvironment: Record<string, string | undefined>, { source }: ExpandedCommand, files: CheckoutFiles) {
    const preloadPath = `${this.path}/preload.cjs`;
    const additions: Record<string, Addition> = {
      NODE_OPTIONS: { text: `--require=${/\s/.test(preloadPath) ? `"${preloadPath}"` : preloadPath}`, separator: " " },
      PYTHONPATH: { text: `${this.path}/python`, separator: ":" },
    };
    const base = {
      ...baseEnvironment,
      GOFLAGS: baseEnvironment.GOFLAGS || loadConfiguredGoFlags(baseEnvironment),
    } as typeof baseEnvironment;
    // Output that goes to a pipe or a file would not pass through GoOutputFilter first.
    if (!/(?:\bgo|GO\W?) test\b[^\n;]*?\s(?:\|(?!\|)|&?>)/.test(source)) {
      additions.GOFLAGS = { text: GO_TEST_FLAG, separator: " " };
    }
    // The option would replace a report that bunfig.toml configures.
    const hasBunReport = files.listAncestors().some((directory) =>
      readTextIfPresent(`${directory}/bunfig.toml`)?.includes("junit")
    );
    if (/\bbun test\b/.test(source) && !hasBunReport && !/\s/.test(this.path)) {
      additions.BUN_OPTIONS = { text: `--reporter=junit --reporter-outfile=${this.bunReportPath}`, separator: " " };
    }
    if (/\btox\b/.test(source)) {
      const namespaces = ["testenv", "env_run_base", "tool.tox.env_run_base"];
      additions.TOX_OVERRIDE = {
        text: namespaces.map((name) => `${name}.pass_env+=PYTHONPATH`).join(";"),
        separator: ";",
      };
    }

    for (const name of ["reports", "python", "bin"]) Deno.mkdirSync(`${this.path}/${name}`);
    for (const [name, text] of Object.entries(HOOK_FILES)) Deno.writeTextFileSync(`${this.path}/${name}`, text);
    for (const [variable, programs] of Object.entries(WRAPPED_PROGRAMS)) {
      if (!new RegExp(String.raw`\b${variable}\s*:?=`).test(source)) continue;
      for (const program of programs) this.#writeWrapper(program, variable, additions[variable], base.PATH ?? "");
      additions.PATH = { text: `${this.path}/bin`, separator: ":" };
    }
    Deno.writeTextFileSync(`${this.path}/environment.json`, JSON.stringify(additions));
    for (const [name, { text, separator }] of Object.entries(additions)) {
      this.environment[name] = base[name] ? text + separator + base[name] : text;
    }
  }

  /** Reads the reports, in the order in which their runners started. */
  async readReports(normalizeTest: TestNormalizer): Promise<HookReport[]> {
    const reports: HookReport[] = [];
    for (const name of listDirectory(`${this.path}/reports`).sort((a, b) => parseInt(a) - parseInt(b))) {
      let report: HookReport | undefined;
      for await (const record of readJsonLines(`${this.path}/reports/${name}`)) {
        if (!report) {
          reports.push(report = { ...record, results: new ResultSet(record.runner!, normalizeTest) });
          report.results.isUnfinished = true;
        } else if (record.end) {
          report.results.isUnfinished = false;
          report.results.mayOmitTests = record.mayOmitTests === true;
        } else report.results.addTest({ ...record, name: record.name ?? "", scope: record.scope ?? undefined });
      }
    }
    return reports;
  }

  [Symbol.dispose](): void {
    removeIfPresent(this.path);
  }

  /** Writes a script that adds addition to variable again, and then executes the program that it hides. */
  #writeWrapper(program: string, variable: string, { text, separator }: Addition, searchPath: string): void {
    if (!searchPath.split(":").some((directory) => statIfPresent(`${directory}/${program}`)?.isFile)) return;
    const script = `#!/bin/sh
addition=${quoteShellArgument(text)}
case "$${variable}" in *"$addition"*) ;; *) export ${variable}="$addition\${${variable}:+${separator}$${variable}}" ;; esac
set -f
IFS=:
for directory in $PATH; do
  case "$directory" in */istok-hooks-*/bin) continue ;; esac
  if [ -f "$directory/${program}" ] && [ -x "$directory/${program}" ]; then exec "$directory/${program}" "$@"; fi
done
exit 127
`;
    Deno.writeTextFileSync(`${this.path}/bin/${program}`, script, { mode: 0o700 });
  }
}

/** Yields each line up to the first incomplete one, which a killed process or a full disk may have left. */
async function* readJsonLines(
  path: string,
): AsyncGenerator<RawTestResult & { runner?: string; end?: boolean; mayOmitTests?: boolean }> {
  let partialLine = "";
  for await (const chunk of (await Deno.open(path)).readable.pipeThrough(new TextDecoderStream())) {
    const lines = (partialLine + chunk).split("\n");
    partialLine = lines.pop()!;
    for (const line of lines) {
      try {
        yield JSON.parse(line);
      } catch {
        return;
      }
    }
  }
}

/** Returns the GOFLAGS that `go env -w` stored, which the variable overrides. */
function loadConfiguredGoFlags(
  { GOENV, HOME, XDG_CONFIG_HOME }: Record<string, string | undefined>,
): string | undefined {
  const configDirectory = Deno.build.os === "darwin"
    ? `${HOME}/Library/Application Support`
    : XDG_CONFIG_HOME || `${HOME}/.config`;
  return /^GOFLAGS=(.*)/m.exec(readTextIfPresent(GOENV || `${configDirectory}/go/env`) ?? "")?.[1];
}
