/** Sample projects for each runner. `deno task test:runners` runs them, and its `--capture` flag records the fixtures. */
import { dirname } from "../../../base/paths.ts";

/**
 * The main test file has `adds`, `carries` and the skipped `later`; another file has `other`. `carries` fails in `fail`,
 * `only` and `exit`. In `exit`, `adds` ends the process with code 0. In `load`, the main file cannot be loaded.
 */
export const SCENARIOS = ["pass", "fail", "zero", "skipped", "only", "exit", "load"] as const;
export type Scenario = typeof SCENARIOS[number];

export interface SampleProject {
  command: string;
  /** A command that selects no test, and exits with 0 if the runner allows it. */
  zeroCommand: string;
  mainFile: string;
  otherFile: string;
  /** Returns undefined for a scenario that the runner does not have. */
  buildFiles(scenario: Scenario): Record<string, string> | undefined;
}

const isFailing = (scenario: Scenario): boolean => /fail|only|exit/.test(scenario);
const getExpectedSum = (scenario: Scenario): number => isFailing(scenario) ? 11 : 10;

function createScriptProject(
  command: string,
  zeroArgs: string,
  header: string,
  testFunction = "test",
  extension = "mjs",
): SampleProject {
  const [mainFile, otherFile] = [`test/sum.test.${extension}`, `test/other.test.${extension}`];
  const importAssert = extension === "js"
    ? 'const assert = require("node:assert");'
    : 'import assert from "node:assert";';
  return {
    command,
    zeroCommand: `${command} ${zeroArgs}`,
    mainFile,
    otherFile,
    buildFiles(scenario) {
      const skip = testFunction === "Deno.test" ? "Deno.test.ignore" : `${testFunction}.skip`;
      const test = scenario === "skipped" ? skip : testFunction;
      return {
        "package.json": JSON.stringify({ name: "sample", scripts: { test: command } }),
        [mainFile]: `${importAssert}
${header}
${scenario === "load" ? 'throw new Error("cannot load");' : ""}
${test}${scenario === "only" ? ".only" : ""}("adds", () => {${scenario === "exit" ? "process.exit(0);" : ""}});
${test}("carries", () => assert.strictEqual(10, ${getExpectedSum(scenario)}));
${skip}("later", () => {});
`,
        [otherFile]: `${header}\n${test}("other", () => {});\n`,
      };
    },
  };
}

function createPythonProject(command: string, zeroArgs: string): SampleProject {
  const [mainFile, otherFile] = ["tests/test_sum.py", "tests/test_other.py"];
  return {
    command,
    zeroCommand: `${command} ${zeroArgs}`,
    mainFile,
    otherFile,
    buildFiles(scenario) {
      const header = `import os, unittest\n${
        scenario === "skipped" ? '@unittest.skip("no")\n' : ""
      }class Sum(unittest.TestCase):`;
      return scenario === "only" ? undefined : {
        "tests/__init__.py": "",
        [mainFile]: `${scenario === "load" ? "import missing\n" : ""}${header}
    def test_adds(self): ${scenario === "exit" ? "os._exit(0)" : "pass"}
    def test_carries(self): self.assertEqual(10, ${getExpectedSum(scenario)})
    @unittest.skip("no")
    def test_later(self): pass
`,
        [otherFile]: `${header}\n    def test_other(self): pass\n`,
      };
    },
  };
}

function createRustProject(command: string, zeroArgs: string): SampleProject {
  const [mainFile, otherFile] = ["tests/sum.rs", "src/other.rs"];
  return {
    command,
    zeroCommand: `${command} ${zeroArgs}`,
    mainFile,
    otherFile,
    buildFiles(scenario) {
      const test = scenario === "skipped" ? "#[test] #[ignore]" : "#[test]";
      return scenario === "only" ? undefined : {
        "Cargo.toml": '[package]\nname = "my-sample"\nversion = "0.1.0"\nedition = "2024"\n',
        "src/lib.rs": "mod other;\n",
        [mainFile]: `${test} fn adds() { ${
          scenario === "exit" ? "std::process::exit(0)" : scenario === "load" ? "missing()" : ""
        } }
${test} fn carries() { assert_eq!(10, ${getExpectedSum(scenario)}) }
#[test] #[ignore] fn later() {}
`,
        [otherFile]: `#[cfg(test)] mod tests { ${test} fn other() {} }\n`,
      };
    },
  };
}

const GO_PROJECT: SampleProject = {
  command: "go test ./...",
  zeroCommand: "go test -run nomatch ./...",
  mainFile: "sum_test.go",
  otherFile: "other/other_test.go",
  buildFiles(scenario) {
    const skip = scenario === "skipped" ? "t.Skip();" : "";
    return scenario === "only" ? undefined : {
      "go.mod": "module example.test/sample\n\ngo 1.22\n",
      "sum_test.go": `package sample
import ("os"; "testing")
var exit = os.Exit
func TestAdds(t *testing.T) { ${skip} t.Log("quiet"); ${
        scenario === "exit" ? "exit(0)" : scenario === "load" ? "missing()" : ""
      } }
func TestCarries(t *testing.T) { ${skip} if sum := 10; sum != ${
        getExpectedSum(scenario)
      } { t.Errorf("got %d, expected 11", sum) } }
func TestLater(t *testing.T) { t.Skip() }
`,
      "other/other_test.go": `package other\nimport "testing"\nfunc TestOther(t *testing.T) { ${skip} }\n`,
    };
  },
};

export const SAMPLE_PROJECTS: Record<string, SampleProject> = {
  node: createScriptProject("node --test", "--test-name-pattern nomatch", 'import test from "node:test";'),
  vitest: createScriptProject("vitest run", "-t nomatch", 'import { test } from "vitest";'),
  jest: createScriptProject("jest", "-t nomatch", "", "test", "js"),
  mocha: createScriptProject("mocha", "--grep nomatch", "", "it"),
  playwright: createScriptProject(
    "playwright test",
    "-g nomatch --pass-with-no-tests",
    'import { test } from "@playwright/test";',
  ),
  deno: createScriptProject("deno test --no-config", "--filter nomatch", "", "Deno.test"),
  bun: createScriptProject("bun test", "nomatch --pass-with-no-tests", 'import { test } from "bun:test";'),
  pytest: createPythonProject("pytest -q", "--collect-only"),
  unittest: createPythonProject("python3 -m unittest", "-k nomatch"),
  go: GO_PROJECT,
  cargo: createRustProject("cargo test", "nomatch"),
  nextest: createRustProject("cargo nextest run", "nomatch --no-tests=pass"),
};

/** A temporary directory with the given files, and a log path outside it. */
export class TempProject implements Disposable {
  readonly #root = Deno.realPathSync(Deno.makeTempDirSync());
  readonly checkout = `${this.#root}/project`;
  readonly logPath = `${this.#root}/execution.log`;

  constructor(files: Record<string, string>) {
    Deno.mkdirSync(this.checkout);
    this.writeFiles(files);
  }

  writeFiles(files: Record<string, string>): void {
    for (const [path, text] of Object.entries(files)) {
      Deno.mkdirSync(dirname(`${this.checkout}/${path}`), { recursive: true });
      Deno.writeTextFileSync(`${this.checkout}/${path}`, text);
    }
  }

  [Symbol.dispose](): void {
    Deno.removeSync(this.#root, { recursive: true });
  }
}

export function createShellSpec(script: string, env: Record<string, string> = {}) {
  return { argv: [script], shell: true, cwd: ".", env, timeout_ms: 300_000 };
}
