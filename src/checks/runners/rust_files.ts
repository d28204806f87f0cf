import { dirname } from "../../base/paths.ts";
import { readTextIfPresent, statIfPresent } from "../../system/fs/files.ts";
import type { CheckoutFiles } from "../results/checkout_files.ts";

/** Maps the targets and test names that Cargo prints to source files. All returned paths are absolute. */
export class RustFiles {
  readonly #moduleFiles = new Map<string, string>();
  #packages?: { directory: string; names: string[] }[];

  constructor(readonly files: CheckoutFiles) {}

  /** Returns the directories of the packages in which a package, library or binary is called name, or else of all. */
  listPackageDirectories(name: string): string[] {
    this.#packages ??= this.files.listManifests("Cargo.toml").map((path) => ({
      directory: dirname(path),
      names: Array.from(
        (readTextIfPresent(path) ?? "").matchAll(/^name\s*=\s*["']([^"']+)/gm),
        ([, name]) => name.replaceAll("-", "_"),
      ),
    }));
    const matches = this.#packages.filter(({ names }) => names.includes(name.replaceAll("-", "_")));
    return (matches.length > 0 ? matches : this.#packages).map(({ directory }) => directory);
  }

  /** Returns the files at relativePaths in the packages that listPackageDirectories(name) returns. */
  listTargetFiles(name: string, relativePaths: string[]): string[] {
    return this.listPackageDirectories(name).flatMap((directory) => relativePaths.map((path) => `${directory}/${path}`))
      .filter((path) => statIfPresent(path));
  }

  /** Returns the file that defines testName. rootFiles are the candidates for its target's root module. */
  findTestFile(rootFiles: readonly string[], testName: string): string | undefined {
    const modules = testName.split("::");
    const functionName = modules.pop();
    const paths = rootFiles.map((rootFile) => this.#findModuleFile(rootFile, modules));
    return paths.length <= 1
      ? paths[0]
      : paths.find((path) => readTextIfPresent(path)?.includes(`fn ${functionName}(`));
  }

  #findModuleFile(rootFile: string, modules: string[]): string {
    const key = `${rootFile} ${modules}`;
    if (!this.#moduleFiles.has(key)) {
      // A module that has no file of its own is defined inline, in its parent's file.
      const candidates = modules.flatMap((_, index) => {
        const path = [dirname(rootFile), ...modules.slice(0, index + 1)].join("/");
        return [`${path}.rs`, `${path}/mod.rs`];
      });
      this.#moduleFiles.set(key, candidates.findLast((path) => statIfPresent(path)) ?? rootFile);
    }
    return this.#moduleFiles.get(key)!;
  }
}

/** Returns the paths, relative to its package, at which the root module of the integration test `target` may be. */
export function listIntegrationTestPaths(target: string): string[] {
  return [`tests/${target}.rs`, `tests/${target}/main.rs`];
}

/** Implements Runner.selectTests for integration tests. Unit tests share their files with the source. */
export function selectRustTests(
  args: readonly string[],
  files: readonly string[],
  directory: string,
): string[] | undefined {
  const targets = files.map((file) => /^(.*)\/tests\/([^/]+?)(?:\.rs|\/.*)$/.exec(file)).map((match) => {
    const isTarget = match && statIfPresent(`${directory}/${match[1]}/Cargo.toml`) &&
      listIntegrationTestPaths(match[2]).some((path) => statIfPresent(`${directory}/${match[1]}/${path}`));
    return isTarget ? match[2] : undefined;
  });
  if (targets.includes(undefined) || args.some((arg) => /^--(?:test|doc|bin|bench|example)(?:=|$)/.test(arg))) {
    return undefined;
  }
  const otherArgs = args.filter((arg) => !/^--(?:all-targets|lib|bins|tests|benches|examples|no-fail-fast)$/.test(arg));
  return [...[...new Set(targets)].flatMap((target) => ["--test", target!]), "--no-fail-fast", ...otherArgs];
}
