import { dirname, join } from "node:path";
import { removePath } from "../support/files.ts";
import { runCommand } from "../support/project.ts";
import { buildTaskText, CHECK_ARGS, PROJECT_FILES } from "./scripted_project.ts";

/** A temporary home directory with one registered repository, and none of the user's variables or settings. */
export class DispatchEnvironment implements Disposable {
  readonly home: string = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "istok-dispatch-" }));
  readonly repository: string = join(this.home, "repository");
  readonly options: { cwd: string; env: Record<string, string>; clearEnv: true };
  /** Set to keep the files for inspection. */
  isKept = false;

  private constructor(readonly istok: string) {
    const env = {
      PATH: Deno.env.get("PATH")!,
      HOME: this.home,
      USER: "tester",
      ISTOK_BIN: istok,
      ISTOK_DATABASE: join(this.home, "data/istok.db"),
    };
    this.options = { cwd: this.repository, env, clearEnv: true };
  }

  /** `extraFiles` are committed with those of the scripted project. */
  static async create(istok: string, extraFiles: Record<string, string> = {}): Promise<DispatchEnvironment> {
    const environment = new DispatchEnvironment(istok);
    environment.writeFile(".gitconfig", "[user]\nname = Tester\nemail = tester@example.com\n");
    for (const [path, text] of Object.entries({ ...PROJECT_FILES, ...extraFiles })) {
      environment.writeFile(join("repository", path), text);
    }
    await environment.runGit("init", "--quiet", "--initial-branch=main");
    await environment.runGit("add", "--all");
    await environment.runGit("commit", "--quiet", "--message=Start");
    await environment.runIstok("init");
    await environment.runIstok(...CHECK_ARGS);
    return environment;
  }

  /** `path` is relative to the home directory. */
  writeFile(path: string, text: string): void {
    Deno.mkdirSync(dirname(join(this.home, path)), { recursive: true });
    Deno.writeTextFileSync(join(this.home, path), text);
  }

  async runGit(...args: string[]): Promise<string> {
    return (await runCommand("git", args, this.options)).trim();
  }

  async runIstok<Result>(...args: string[]): Promise<Result> {
    return JSON.parse(await runCommand(this.istok, ["--json", ...args], this.options)).result;
  }

  async createTask(number: number, steps: string, ...flags: string[]): Promise<void> {
    const { title, description } = buildTaskText(number, steps);
    await this.runIstok("task", "create", "--title", title, "--description", description, ...flags);
  }

  [Symbol.dispose](): void {
    if (this.isKept) console.log(`The files are kept in ${this.home}`);
    else removePath(this.home);
  }
}
