/** Measures what reusing a pass costs beside `git status --ignored`, and what a task adds to the database. */
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { DataPaths } from "../../src/base/data_paths.ts";
import { KIB } from "../../src/base/limits.ts";
import { listDirectory } from "../../src/system/fs/files.ts";
import { removePath } from "../support/files.ts";
import { EXECUTABLE, runCommand } from "../support/project.ts";
import { buildEnvironment, computeQuantile, roundMetric } from "./support/cost.ts";

const ROUND_COUNT = Number(Deno.args[0] ?? 11);
const FILES_PER_DIRECTORY = 10;
const DIRECTORIES_PER_PACKAGE = 40;
/** `task done` in a repository of this size is start-up: loading code, starting git and committing to the database. */
const START_UP_FILE_COUNT = 10;
/** The other branch differs in one file of this many. */
const BRANCH_STRIDE = 10;
const GROWTH_TASK_COUNT = 8;

const tempDirectory = Deno.makeTempDirSync();
const env = buildEnvironment({ istok: EXECUTABLE, tempDirectory });

class Project {
  readonly root: string;
  readonly database: string;
  taskCount = 0;

  constructor(readonly fileCount: number) {
    this.root = join(tempDirectory, `repository-${fileCount}`);
    this.database = join(tempDirectory, `data-${fileCount}`, "istok.db");
  }

  static async create(fileCount: number): Promise<Project> {
    const project = new Project(fileCount);
    for (let index = 0; index < fileCount; index++) project.writeFile(index, "");
    Deno.writeTextFileSync(join(project.root, ".gitignore"), ".env\n");
    Deno.writeTextFileSync(join(project.root, ".env"), "PORT=8080\n");
    await project.runGit("init --quiet --initial-branch main");
    await project.runGit("add --all");
    await project.runGit("commit --quiet --message Start");
    await project.runIstok("init");
    await project.runIstok("project config verification off");
    await project.runIstok("check add test -- test -f .env");
    return project;
  }

  writeFile(index: number, text: string): void {
    const directoryIndex = Math.floor(index / FILES_PER_DIRECTORY);
    const packageName = `package_${Math.floor(directoryIndex / DIRECTORIES_PER_PACKAGE)}`;
    const directory = join(this.root, "packages", packageName, "src", `module_${directoryIndex}`);
    Deno.mkdirSync(directory, { recursive: true });
    Deno.writeTextFileSync(join(directory, `file_${index}.txt`), `${index} ${text}\n`);
  }

  runGit(command: string): Promise<string> {
    const settings = ["user.name=Bench", "user.email=bench@example.com", "gc.auto=0"].flatMap((value) => ["-c", value]);
    return runCommand("git", [...settings, ...command.split(" ")], { cwd: this.root, env, clearEnv: true });
  }

  runIstok(command: string): Promise<string> {
    const args = ["--json", "--database", this.database, ...command.split(" ")];
    return runCommand(EXECUTABLE, args, { cwd: this.root, env, clearEnv: true });
  }

  async startAndValidateTask(): Promise<void> {
    await this.runIstok("task start --title Edit --without-retrieval --override-reason Benchmark");
    this.writeFile(1, `task ${++this.taskCount}`);
    await this.runIstok(`run validate --task ${this.taskCount}`);
  }

  async completeTask(): Promise<void> {
    const { result } = JSON.parse(
      await this.runIstok(`task done ${this.taskCount} --note Done --justification Benchmark`),
    );
    if (result.executions.length > 0) throw new Error(`Task ${this.taskCount} did not reuse its pass.`);
  }

  getManifestFileBytes(): number {
    const directory = new DataPaths(this.database).manifests;
    return listDirectory(directory).reduce((sum, name) => sum + Deno.statSync(join(directory, name)).size, 0);
  }

  getDatabaseBytes(): number {
    using database = new DatabaseSync(this.database, { readOnly: true });
    const sql = "SELECT page_count * page_size AS bytes FROM pragma_page_count, pragma_page_size";
    return Number(database.prepare(sql).get()!.bytes);
  }
}

async function measureMilliseconds(action: () => Promise<unknown>): Promise<number> {
  const startTime = performance.now();
  await action();
  return performance.now() - startTime;
}

/** The projects take turns in each round, so that system load affects them equally. */
async function measureReuse(projects: Project[]): Promise<void> {
  const samples = projects.map(() => ({ done: [] as number[], status: [] as number[], list: [] as number[] }));
  for (let round = 0; round < ROUND_COUNT; round++) {
    for (const [index, project] of projects.entries()) {
      await project.startAndValidateTask();
      samples[index].done.push(await measureMilliseconds(() => project.completeTask()));
      samples[index].status.push(await measureMilliseconds(() => project.runGit("status --ignored")));
      samples[index].list.push(await measureMilliseconds(() => project.runIstok("task list")));
    }
  }
  const computeMedian = (values: number[]): number => roundMetric(computeQuantile(values, 0.5));
  for (const [index, { fileCount }] of projects.entries()) {
    const [done, status, list] = Object.values(samples[index]).map(computeMedian);
    const added = roundMetric(done - computeMedian(samples[0].done));
    console.log(
      `${fileCount} files: task done ${done} ms, beyond start-up ${added} ms, git status --ignored ${status} ms, ` +
        `ratio ${roundMetric(added / status)} (task list ${list} ms)`,
    );
  }
}

async function measureGrowth(project: Project): Promise<void> {
  await project.runGit("checkout --quiet -b other");
  for (let index = 0; index < project.fileCount; index += BRANCH_STRIDE) project.writeFile(index, "other");
  await project.runGit("commit --quiet --all --message Other");
  const addedKib: { database: number; files: number }[] = [];
  for (let task = 0; task < GROWTH_TASK_COUNT; task++) {
    await project.runGit(`checkout --quiet ${task % 2 === 0 ? "main" : "other"}`);
    const [databaseBytes, fileBytes] = [project.getDatabaseBytes(), project.getManifestFileBytes()];
    await project.startAndValidateTask();
    await project.completeTask();
    await project.runGit("commit --quiet --all --message Edit");
    addedKib.push({
      database: (project.getDatabaseBytes() - databaseBytes) / KIB,
      files: Math.round((project.getManifestFileBytes() - fileBytes) / KIB),
    });
  }
  console.log(`${project.fileCount} files, alternating branches, KiB added by each task:`);
  console.log(`  to the database: ${addedKib.map(({ database }) => database).join(", ")}`);
  console.log(`  to manifest files: ${addedKib.map(({ files }) => files).join(", ")}`);
}

try {
  const projects: Project[] = [];
  for (const fileCount of [START_UP_FILE_COUNT, 3000, 40_000]) projects.push(await Project.create(fileCount));
  await measureReuse(projects);
  await measureGrowth(await Project.create(50_000));
} finally {
  removePath(tempDirectory);
}
