import assert from "node:assert/strict";
import { dirname } from "../../src/base/paths.ts";

export type Files = Record<string, string | Uint8Array>;

const GIT_CONFIG_ARGS = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "init.defaultBranch=main"];

/** A file tree in a subdirectory of a temporary directory (so it can have siblings), for unit tests. */
export class TempTree implements Disposable {
  readonly #tempDirectory = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "istok-tree-" }));
  readonly root = this.getSiblingPath("checkout");

  static createDirectory(files: Files): TempTree {
    const tree = new TempTree();
    Deno.mkdirSync(tree.root);
    tree.write(files);
    return tree;
  }

  static createRepository(files: Files): TempTree {
    const tree = TempTree.createDirectory(files);
    tree.git("init");
    return tree;
  }

  static createCommittedRepository(files: Files): TempTree {
    const tree = TempTree.createRepository(files);
    tree.commit();
    return tree;
  }

  getPath(relativePath: string): string {
    return `${this.root}/${relativePath}`;
  }

  getSiblingPath(name: string): string {
    return `${this.#tempDirectory}/${name}`;
  }

  write(files: Files): void {
    for (const [name, content] of Object.entries(files)) {
      Deno.mkdirSync(dirname(this.getPath(name)), { recursive: true });
      Deno.writeFileSync(this.getPath(name), typeof content === "string" ? new TextEncoder().encode(content) : content);
    }
  }

  remove(relativePath: string): void {
    Deno.removeSync(this.getPath(relativePath), { recursive: true });
  }

  run(program: string, ...args: string[]): string {
    const env = { PATH: Deno.env.get("PATH")!, HOME: this.#tempDirectory };
    const output = new Deno.Command(program, { args, cwd: this.root, env, clearEnv: true }).outputSync();
    assert.ok(output.success, new TextDecoder().decode(output.stderr));
    return new TextDecoder().decode(output.stdout);
  }

  git(...args: string[]): string {
    return this.run("git", ...GIT_CONFIG_ARGS, ...args);
  }

  commit(): void {
    this.git("add", "--all");
    this.git("commit", "--message", "Commit");
  }

  [Symbol.dispose](): void {
    Deno.removeSync(this.#tempDirectory, { recursive: true });
  }
}
