import type { DemoEnvironment } from "../../showcase/demo_environment.ts";

const FILE_COUNT = 100;
const CHANGED_LINES_PER_FILE = 25;

/** Creates a project whose task 1 is done with 2,500 deleted and 2,500 added lines in 100 files. */
export async function createLargeDiff(environment: DemoEnvironment, projectName: string): Promise<void> {
  const buildFiles = (operator: string): Record<string, string> =>
    Object.fromEntries(Array.from({ length: FILE_COUNT }, (_, fileIndex) => [
      `src/module_${fileIndex % 10}/rates_${fileIndex}.ts`,
      Array.from(
        { length: CHANGED_LINES_PER_FILE },
        (_, index) =>
          `export function computeRate${index}(amount: number): number {\n  return amount ${operator} ${
            fileIndex + index
          };\n}\n`,
      ).join(""),
    ]));
  await environment.commitFiles(projectName, buildFiles("+"), "Add the rates");
  const runAsAgent = environment.createActor("claude", projectName);
  await runAsAgent("init");
  await runAsAgent("task start --title", "Multiply the rates");
  environment.writeFiles(projectName, buildFiles("*"));
  await runAsAgent("task done 1 --note Done --allow-unvalidated --override-reason", "The project has no checks");
}
