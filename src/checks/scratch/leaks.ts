import { basename, isWithinDirectory } from "../../base/paths.ts";
import { readWorkingFile } from "../../system/content/sources.ts";
import { lstatIfPresent, readTextIfPresent } from "../../system/fs/files.ts";
import { formatList } from "../../text/format.ts";
import { isBuildOutputOf, PACKAGE_MANIFEST } from "./file_kinds.ts";
import type { Tree } from "./tree_sync.ts";

const MAX_PATHS_DISPLAYED = 3;

/** The changed files that the build of one package may read. */
interface ChangedInputs {
  own: string[];
  imported: string[];
}

/** Tracks the ways in which the checkout's version of the changed files can reach a command in a scratch checkout. */
export class LeakDetector {
  /** Ignored files that were left out, because they may have been built from a changed file. */
  readonly omittedOutputs: string[] = [];
  /** Outputs of other packages that were built after the change, and so may have bundled it. */
  readonly #laterOutputs: string[] = [];
  readonly #changedPathsByName: Map<string, string[]>;
  readonly #inputsByPackage = new Map<string, ChangedInputs>();
  readonly #packagePrefixes: string[];
  readonly #firstEditTime: number;

  /** `changedPaths` are relative to `root`. Outputs older than `changedSince` were built without the change. */
  constructor(
    readonly root: string,
    readonly checkoutTree: Tree,
    readonly changedPaths: readonly string[],
    readonly changedSince?: number,
  ) {
    this.#changedPathsByName = Map.groupBy(changedPaths, basename);
    const manifests = checkoutTree.keys().filter((path) => PACKAGE_MANIFEST.test(path));
    this.#packagePrefixes = [...manifests.map((path) => path.slice(0, path.lastIndexOf("/") + 1)), ""]
      .sort((a, b) => b.length - a.length);
    this.#firstEditTime = changedPaths.reduce(
      (time, path) => Math.min(time, lstatIfPresent(`${root}/${path}`)?.mtime?.getTime() ?? changedSince ?? 0),
      Infinity,
    );
  }

  /** Returns whether the ignored file `path` may be copied, and records the decision. */
  admitIgnoredFile(path: string, info: Deno.FileInfo): boolean {
    const mtime = info.mtime!.getTime();
    if (mtime < Math.min(this.changedSince ?? Infinity, this.#firstEditTime)) return true;
    const isExecutable = !!(info.mode! & 0o100);
    const prefix = this.#findPackage(path);
    const inputs = this.#inputsByPackage.get(prefix) ?? this.#listChangedInputs(prefix);
    this.#inputsByPackage.set(prefix, inputs);
    if (isBuildOutputOf(path, isExecutable, inputs.own)) {
      this.omittedOutputs.push(path);
      return false;
    }
    if (mtime >= this.#firstEditTime && isBuildOutputOf(path, isExecutable, inputs.imported)) {
      this.#laterOutputs.push(path);
    }
    return true;
  }

  #findPackage(path: string): string {
    return this.#packagePrefixes.find((prefix) => path.startsWith(prefix))!;
  }

  #listChangedInputs(prefix: string): ChangedInputs {
    const readManifest = (prefix: string): string | undefined =>
      readTextIfPresent(`${this.root}/${prefix}package.json`);
    const manifest = readManifest(prefix);
    // An npm workspace declares the packages that it uses. Files outside any such package may be used by all.
    const isImported = (otherPrefix: string): boolean => {
      const quotedName = otherPrefix && /"name"\s*:\s*("[^"]+")/.exec(readManifest(otherPrefix) ?? "")?.[1];
      return !manifest || !quotedName || manifest.includes(quotedName);
    };
    return {
      own: this.changedPaths.filter((path) => path.startsWith(prefix)),
      imported: [...Map.groupBy(this.changedPaths, (path) => this.#findPackage(path))]
        .flatMap(([otherPrefix, paths]) => isImported(otherPrefix) ? paths : []),
    };
  }

  /** Whether the file at the absolute `path` has the name and content of a changed file in the checkout. */
  isCopyOfChangedFile(path: string, name: string = basename(path)): boolean {
    return !!this.#changedPathsByName.get(name)?.some((changedPath) => {
      const size = lstatIfPresent(`${this.root}/${changedPath}`)?.size;
      if (!size || size !== lstatIfPresent(path)?.size) return false;
      const [original, copy] = [`${this.root}/${changedPath}`, path].map((path) => readWorkingFile(path));
      return original?.every((byte, index) => byte === copy?.[index]);
    });
  }

  describeLeaks(
    externalModules: Iterable<string>,
    installedCopies: Iterable<string>,
    isRebuilt: (path: string) => boolean,
  ): string[] {
    const outputs = new Set([...this.omittedOutputs, ...this.#laterOutputs]);
    const isLeakedModule = (path: string): boolean =>
      this.isCopyOfChangedFile(path) ||
      (isWithinDirectory(this.root, path) && outputs.has(path.slice(this.root.length + 1)));
    const leaks: [paths: string[], description: string][] = [
      [
        [...externalModules].filter(isLeakedModule),
        "the command loaded the changed code from outside the scratch checkout",
      ],
      [[...installedCopies], "a copy of the changed code is installed as a dependency"],
      [
        this.#laterOutputs.filter((path) => !isRebuilt(path)),
        "the command does not rebuild outputs that may contain the change",
      ],
    ];
    return leaks.filter(([paths]) => paths.length > 0)
      .map(([paths, description]) => `${description} (${formatList(paths, MAX_PATHS_DISPLAYED)})`);
  }
}
