import { dirname, join } from "node:path";

/** A temporary home directory and database, with methods that run git and Istok in them. */
export class DemoEnvironment {
  readonly home: string = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "istok-" }));
  readonly database: string = join(this.home, "data/istok.db");
  readonly env: Record<string, string> = {
    HOME: this.home,
    PATH: `${dirname(Deno.execPath())}:${Deno.env.get("PATH")}`,
    XDG_CACHE_HOME: Deno.env.get("XDG_CACHE_HOME") ?? join(this.home, ".cache"),
    ISTOK_DATABASE: this.database,
    ISTOK_CLOCK_OFFSET_FILE: join(this.home, "clock-offset"),
    GIT_CONFIG_NOSYSTEM: "1",
  };

  constructor(readonly executable: string) {}

  /** Writes files to directory (relative to home) and commits them. Initializes the repository if needed. */
  async commitFiles(directory: string, files: Record<string, string>, message: string): Promise<void> {
    this.writeFiles(directory, files);
    const git = ["git", "-c", "user.name=demo", "-c", "user.email="];
    for (const args of [["init"], ["add", "."], ["commit", "-m", message]]) {
      await this.captureOutput(directory, [...git, ...args]);
    }
  }

  writeFiles(directory: string, files: Record<string, string>): void {
    for (const [name, text] of Object.entries(files)) {
      Deno.mkdirSync(dirname(join(this.home, directory, name)), { recursive: true });
      Deno.writeTextFileSync(join(this.home, directory, name), text);
    }
  }

  /** Shifts the clock of every Istok process until the result is disposed. */
  shiftClock(milliseconds: number): Disposable {
    const path = this.env.ISTOK_CLOCK_OFFSET_FILE;
    Deno.writeTextFileSync(path, `${milliseconds}`);
    return { [Symbol.dispose]: () => Deno.removeSync(path) };
  }

  /** Returns a function that runs Istok as actor `name` in directory. command is split on spaces; extraArgs are not. */
  createActor(name: string, directory: string): ActorRunner {
    return async (command, ...extraArgs) => {
      const argv = [this.executable, "--json", "--actor-id", name, ...command.split(" "), ...extraArgs];
      return JSON.parse(await this.captureOutput(directory, argv)).result;
    };
  }

  spawn(directory: string, [program, ...args]: string[]): Deno.ChildProcess {
    const options = { args, cwd: join(this.home, directory), env: this.env, clearEnv: true };
    return new Deno.Command(program, { ...options, stdin: "null", stdout: "piped", stderr: "piped" }).spawn();
  }

  /** Returns stdout. Throws only if the command fails with empty stdout, since a failed validation has a result. */
  async captureOutput(directory: string, argv: string[]): Promise<string> {
    const { success, stdout, stderr } = await this.spawn(directory, argv).output();
    if (success || stdout.length > 0) return new TextDecoder().decode(stdout);
    throw new Error(`${argv.join(" ")} failed: ${new TextDecoder().decode(stderr)}`);
  }

  /** Starts `istok ui` on a free port. */
  async startUiServer(): Promise<UiServer> {
    const server = this.spawn(".", [this.executable, "ui", "--port", "0", "--no-open", "--actor-id", "owner"]);
    const { value } = await server.stdout.getReader().read();
    const link = new URL(new TextDecoder().decode(value).trim());
    return {
      link,
      async [Symbol.asyncDispose](): Promise<void> {
        server.kill();
        await Promise.all([server.stderr.cancel(), server.status]);
      },
    };
  }

  [Symbol.dispose](): void {
    Deno.removeSync(this.home, { recursive: true });
  }
}

export type ActorRunner = (command: string, ...extraArgs: string[]) => Promise<Record<string, Record<string, string>>>;

export interface UiServer extends AsyncDisposable {
  /** The URL that the server prints, including the token. */
  link: URL;
}
