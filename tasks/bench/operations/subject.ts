import { basename, join } from "node:path";
import { Database } from "../../../src/store/database.ts";
import { DemoEnvironment } from "../../showcase/demo_environment.ts";
import { seedHistory, seedMergedWork } from "../support/seed.ts";
import { buildSampleFiles } from "./delivery_steps.ts";
import type { BenchmarkScenario } from "./scenario.ts";

/** An executable with its own store and clone, and a teammate's machine. */
export interface Subject {
  /** Prefixes the subject's columns. Empty if only one executable is timed. */
  label: string;
  environment: DemoEnvironment;
  checkout: string;
  projectId: string;
  scenario: Omit<BenchmarkScenario, "runStep">;
}

/** Clones `repository` and seeds its project with `taskCount` tasks. `resources` takes what must be disposed. */
export async function createSubject(
  resources: AsyncDisposableStack,
  [label, executable]: [string, string],
  repository: string,
  taskCount: number,
): Promise<Subject> {
  const project = basename(repository);
  const createMachine = async (source: string): Promise<DemoEnvironment> => {
    const machine = resources.use(new DemoEnvironment(executable));
    machine.writeFiles(".", { ".gitconfig": "[user]\nname = Tester\nemail = tester@example.com\n" });
    await machine.captureOutput(".", ["git", "clone", "--quiet", source, project]);
    return machine;
  };
  const environment = await createMachine(repository);
  const checkout = join(environment.home, project);
  const runGit = async (...args: string[]): Promise<string> =>
    (await environment.captureOutput(project, ["git", ...args])).trim();
  await environment.commitFiles(project, buildSampleFiles("0"), "Add a sample");
  const remote = join(environment.home, "remote.git");
  await runGit("init", "--quiet", "--bare", remote);
  const machines = { local: environment, teammate: await createMachine(checkout) };
  const runUntimed: BenchmarkScenario["runUntimed"] = async (machine, ...args) =>
    JSON.parse(await machines[machine].captureOutput(project, [executable, "--json", ...args])).result;

  const { project: { id: projectId } } = await runUntimed<{ project: { id: string } }>("local", "init");
  await seedHistory(environment.database, project, { tasks: taskCount, runsPerTask: 1 });
  const database = resources.adopt(new Database(environment.database), (database) => database.close());
  seedMergedWork(database, await runGit("branch", "--show-current"), await runGit("rev-parse", "HEAD"));
  const scenario: Subject["scenario"] = {
    project,
    remote,
    runUntimed,
    code: await findSampleCode(runUntimed),
    findLatest: (table, column = "id") =>
      String(database.value(`SELECT ${column} FROM ${table} ORDER BY rowid DESC LIMIT 1`)),
    createTempPath: () => join(environment.home, crypto.randomUUID()),
  };
  return { label, environment, checkout, projectId, scenario };
}

/** Returns the path of the top search result, and the locations of its last and first definitions. */
async function findSampleCode(runUntimed: BenchmarkScenario["runUntimed"]): Promise<BenchmarkScenario["code"]> {
  type Locations = Record<string, { path: string; line: number }[]>;
  const [{ path }] = (await runUntimed<Locations>("local", "search", "return error")).results;
  const { symbols } = await runUntimed<Locations>("local", "graph", "symbol", path);
  const locations = symbols.map(({ line }) => `${path}:${line}`);
  return { path, symbols: [locations.at(-1)!, locations[0]] };
}
