import { statIfPresent } from "../../../src/system/fs/files.ts";
import { runCommand } from "../../support/project.ts";
import type { Repository } from "./cases.ts";

const COMMAND_TIMEOUT_MS = 10 * 60_000;
const CODE_FILE = /\.(?:[cm]?[jt]sx?|py|go|rs)$/;
/** Deliberately not Istok's own classification, which is under test. */
const TEST_FILE = /(?:^|\/)(?:tests?|__tests__|testdata)\/|_test\.go$|\.(?:test|spec)\.\w+$|(?:^|\/)test_\w+\.py$/;
const AUXILIARY_FILE = /(?:^|\/)(?:docs?|examples?|bench\w*|scripts|fuzz|types|typings)\/|\.d\.[cm]?ts$|\.config\.\w+$/;

export function isTestFile(path: string): boolean {
  return TEST_FILE.test(path);
}

export function isCodeFile(path: string): boolean {
  return CODE_FILE.test(path) && !AUXILIARY_FILE.test(path);
}

export function isSourceFile(path: string): boolean {
  return isCodeFile(path) && !isTestFile(path);
}

/** A working clone of a repository, with its dependencies installed. */
export class Clone {
  readonly checkout: string;
  readonly env: Record<string, string>;

  constructor(readonly repository: Repository, readonly directory: string) {
    this.checkout = `${directory}/${repository.name}`;
    const expand = (value: string): string =>
      value.replaceAll("$CHECKOUT", this.checkout).replaceAll("$PATH", Deno.env.get("PATH")!);
    this.env = Object.fromEntries(Object.entries(repository.env).map(([name, value]) => [name, expand(value)]));
  }

  async prepare(): Promise<void> {
    const markerPath = `${this.directory}/prepared`;
    if (statIfPresent(markerPath)) return;
    Deno.mkdirSync(this.directory, { recursive: true });
    if (!statIfPresent(this.checkout)) await runCommand("git", ["clone", "-q", this.repository.source, this.checkout]);
    await runCommand("sh", ["-ec", this.repository.setup ?? ":"], { cwd: this.checkout, env: this.env });
    Deno.writeTextFileSync(markerPath, "");
  }

  async runGit(...args: string[]): Promise<string> {
    return await runCommand("git", ["-c", "core.hooksPath=/dev/null", ...args], { cwd: this.checkout });
  }

  async listPaths(...args: string[]): Promise<string[]> {
    return (await this.runGit(args[0], "-z", ...args.slice(1))).split("\0").filter(Boolean);
  }

  listChangedPaths(commit: string): Promise<string[]> {
    return this.listPaths("diff", "--name-only", "--no-renames", `${commit}^`, commit);
  }

  async checkOut(commit: string): Promise<void> {
    await this.runGit("checkout", "-qf", "--detach", commit);
    await this.runGit("clean", "-qfd");
    // Python would take bytecode of the same size and second for current.
    await this.runGit("clean", "-qfx", "--", ":(glob)**/__pycache__/*", ":(exclude).venv");
  }

  /** Makes the working tree that of `commit`, without moving HEAD or staging anything. */
  async applyCommit(commit: string): Promise<void> {
    await this.runGit("read-tree", "-u", "--reset", commit);
    await this.runGit("reset", "-q");
  }

  async runScript(script: string, args: string[] = []): Promise<boolean> {
    const { success } = await new Deno.Command("sh", {
      args: ["-c", script, "sh", ...args],
      cwd: this.checkout,
      env: { ...this.env, PYTHONDONTWRITEBYTECODE: "1" },
      stdout: "null",
      stderr: "null",
      signal: AbortSignal.timeout(COMMAND_TIMEOUT_MS),
    }).output();
    return success;
  }

  readFile(path: string): string {
    return Deno.readTextFileSync(`${this.checkout}/${path}`);
  }

  writeFile(path: string, text: string): void {
    Deno.writeTextFileSync(`${this.checkout}/${path}`, text);
  }
}
