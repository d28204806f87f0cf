/** `deno task test:runners [NAME…] [--capture]`: checks the verdicts and test results of the runners on PATH. */
import assert from "node:assert/strict";
import { getErrorMessage } from "../src/base/errors.ts";
import type { CommandSpec } from "../src/checks/command.ts";
import { type CheckResult, runCheck } from "../src/checks/run_check.ts";
import { GO_TEST_FLAG } from "../src/checks/runners/go_output_filter.ts";
import {
  createShellSpec,
  SAMPLE_PROJECTS,
  type SampleProject,
  type Scenario,
  SCENARIOS,
  TempProject,
} from "../src/checks/runners/testdata/projects.ts";
import { selectTests } from "../src/checks/select_tests.ts";
import { statIfPresent } from "../src/system/fs/files.ts";
import { SPECIAL_CASES, type SpecialCase } from "./runners/special_cases.ts";
import { type Wrapper, WRAPPERS } from "./runners/wrappers.ts";
import { ROOT } from "./support/project.ts";

const CAPTURED_SCENARIOS: Scenario[] = ["fail", "skipped"];
/** Keeps the runners off the network. */
const ENVIRONMENT = {
  GOPROXY: "off",
  GOTOOLCHAIN: "local",
  CARGO_NET_OFFLINE: "true",
  UV_OFFLINE: "1",
  TURBO_TELEMETRY_DISABLED: "1",
  TURBO_NO_UPDATE_NOTIFIER: "1",
  DO_NOT_TRACK: "1",
  npm_config_update_notifier: "false",
  RUST_BACKTRACE: "0",
};
const searchPath = Deno.env.get("PATH")!.split(":");
const binaryDirectory = searchPath.find((directory) => statIfPresent(`${directory}/vitest`));
const names = Deno.args.filter((arg) => !arg.startsWith("-"));
const isSelected = (name: string): boolean => names.length === 0 || names.includes(name);
const errors: string[] = [];
for (const [name, value] of Object.entries(ENVIRONMENT)) Deno.env.set(name, value);
// Some runners print less for a coding agent. One wrapper covers that.
for (const name of ["CLAUDECODE", "AGENT", "AI_AGENT", "CI"]) Deno.env.delete(name);

printRow(["Runner", ...SCENARIOS, "one file"]);
printRow(Array(SCENARIOS.length + 2).fill("---"));
for (const [name, sample] of Object.entries(SAMPLE_PROJECTS).filter(([name]) => isSelected(name))) {
  const cells = [];
  for (const scenario of SCENARIOS) cells.push(await testScenario(name, scenario));
  printRow([`\`${sample.command}\``, ...cells, await recordErrors(`${name} selection`, () => testSelection(sample))]);
}

const WRAPPER_SCENARIOS: Scenario[] = ["pass", "fail", "skipped"];
console.log();
printRow(["Runner", "Command", ...WRAPPER_SCENARIOS]);
printRow(Array(WRAPPER_SCENARIOS.length + 2).fill("---"));
for (const wrapper of WRAPPERS.filter(({ runner }) => isSelected(runner))) {
  const cells = [];
  for (const scenario of WRAPPER_SCENARIOS) cells.push(await testScenario(wrapper.runner, scenario, wrapper));
  const variables = Object.entries(wrapper.env ?? {}).map(([name, value]) => `${name}=${value} `).join("");
  printRow([wrapper.runner, `\`${variables}${wrapper.command}\``, ...cells]);
}
console.log();
printRow(["Case", "Command", "Verdict"]);
printRow(["---", "---", "---"]);
for (const special of SPECIAL_CASES.filter(({ runner }) => isSelected(runner))) {
  const { description, command } = special;
  printRow([description, `\`${command}\``, await recordErrors(description, () => testSpecialCase(special))]);
}
console.log(`\n${errors.map((error) => `${error}\n\n`).join("")}${errors.length} wrong`);
Deno.exitCode = Number(errors.length > 0);

function printRow(cells: string[]): void {
  console.log(`| ${cells.join(" | ")} |`);
}

async function recordErrors(label: string, test: () => Promise<string>): Promise<string> {
  try {
    return await test();
  } catch (error) {
    errors.push(`${label}: ${getErrorMessage(error)}`);
    return "WRONG";
  }
}

function createProject(files: Record<string, string>): TempProject {
  const project = new TempProject(files);
  if (binaryDirectory) {
    Deno.symlinkSync(Deno.realPathSync(`${binaryDirectory}/..`), `${project.checkout}/../node_modules`);
  }
  return project;
}

/** Returns the table cell: the verdict, and the exit code if that alone would give another one. */
function testScenario(name: string, scenario: Scenario, wrapper?: Wrapper): Promise<string> {
  const sample = SAMPLE_PROJECTS[name];
  const files = sample.buildFiles(scenario);
  if (!files) return Promise.resolve("n/a");
  const prefixes = wrapper?.packages?.map((directory) => `${directory}/`) ?? [""];
  const command = wrapper?.command ??
    (scenario === "zero" ? sample.zeroCommand : files["package.json"] ? "npm test" : sample.command);
  return recordErrors(`${name} ${scenario} (${command})`, async () => {
    using project = createProject(wrapper?.files ?? {});
    for (const [index, prefix] of prefixes.entries()) {
      project.writeFiles(
        Object.fromEntries(
          Object.entries(files).map(([path, text]) => [prefix + path, text.replace('"sample"', `"sample-${index}"`)]),
        ),
      );
    }
    const result = await runSpec(project, createShellSpec(command, wrapper?.env));
    if (Deno.args.includes("--capture") && !wrapper && CAPTURED_SCENARIOS.includes(scenario)) {
      await captureFixture(name, scenario, project);
    }
    const details = `${JSON.stringify([result.verdict, result.results])}\n${
      Deno.readTextFileSync(project.logPath).slice(-2000)
    }`;
    assert.equal(result.verdict?.status, scenario === "pass" ? "passed" : "failed", details);
    for (const prefix of prefixes) assertResults(result, scenario, sample, prefix, command, details);
    return result.verdict!.status + (scenario !== "pass" && result.exitCode === 0 ? " (exit 0)" : "");
  });
}

function assertResults(
  { results, excerpt, tests }: CheckResult,
  scenario: Scenario,
  sample: SampleProject,
  prefix: string,
  command: string,
  details: string,
): void {
  // TAP names the file of a failed test only.
  const hasAllFiles = !command.endsWith("=tap");
  const findTest = (pattern: RegExp, file: string) =>
    results.tests.find((test) => pattern.test(test.name) && (!hasAllFiles || test.file === prefix + file));
  if (scenario === "zero" || scenario === "skipped") assert.equal(tests?.total, 0, details);
  if (scenario === "load") {
    assert.ok(results.tests.some(({ scope, file }) => scope && (file === sample.mainFile || file === ".")), details);
  }
  if (scenario !== "pass" && scenario !== "fail") return;
  assert.equal(findTest(/adds$/i, sample.mainFile)?.status, "passed", details);
  assert.equal(findTest(/other$/i, sample.otherFile)?.status, "passed", details);
  assert.equal(findTest(/carries$/i, sample.mainFile)?.status, scenario === "pass" ? "passed" : "failed", details);
  if (scenario === "pass") assert.ok(results.complete && tests?.skipped, details);
  else assert.ok(/carries/i.test(excerpt) && excerpt.includes("11"), `${excerpt}\n${details}`);
}

async function testSpecialCase({ files, command, reports, summary }: SpecialCase): Promise<string> {
  using project = createProject(files);
  const { verdict } = await runSpec(project, { ...createShellSpec(command), reports });
  assert.match(
    `${verdict?.status}: ${verdict?.summary}`,
    summary,
    `${verdict?.summary}\n${Deno.readTextFileSync(project.logPath)}`,
  );
  return verdict!.status;
}

async function testSelection(sample: SampleProject): Promise<string> {
  const files = sample.buildFiles("fail")!;
  using project = createProject(files);
  const spec = selectTests(createShellSpec(files["package.json"] ? "npm test" : sample.command), project.checkout, [
    sample.mainFile,
  ]);
  assert.ok(spec, "selectTests returned undefined");
  const { results } = await runSpec(project, spec);
  const actual = results.tests.filter(({ status }) => status !== "skipped").map(({ file, status }) =>
    `${file} ${status}`
  );
  assert.deepEqual(actual.sort(), [`${sample.mainFile} failed`, `${sample.mainFile} passed`]);
  return "selected";
}

function runSpec({ checkout, logPath }: TempProject, spec: CommandSpec): Promise<CheckResult> {
  return runCheck(spec, { checkout, logPath });
}

/** Records the runner's own output, with the paths of this machine replaced. */
async function captureFixture(name: string, scenario: Scenario, { checkout }: TempProject): Promise<void> {
  const { stdout } = await new Deno.Command("sh", {
    args: ["-c", `${SAMPLE_PROJECTS[name].command} 2>&1`],
    cwd: checkout,
    env: { GOFLAGS: GO_TEST_FLAG, NO_COLOR: "1" },
  }).output();
  const output = new TextDecoder().decode(stdout).replaceAll(checkout, "/project").replace(
    /[\w./-]*\/node_modules\//g,
    "node_modules/",
  );
  Deno.writeTextFileSync(`${ROOT}/src/checks/runners/testdata/${name}_${scenario}.txt`, output);
}
