import { getErrorMessage } from "../../base/errors.ts";
import { createGlobMatcher } from "../../base/globs.ts";
import { statIfPresent } from "../../system/fs/files.ts";
import { type CheckoutFiles, resolvePath, walkFiles } from "./checkout_files.ts";
import type { JunitCase } from "./junit.ts";
import type { ResultSet } from "./result_set.ts";

const EXCLUDED_DIRECTORY = /^(?:\.git|node_modules)$/;
const SCRIPT_FILE_NAME = /^\S+\.[cm]?[jt]sx?$/;
/** Where a file named after a dotted class name may be, relative to a module directory. */
const CLASS_FILE_PATTERNS = ["%.py", "src/test/java/%.java", "src/test/kotlin/%.kt"];

/** The JUnit XML files that a check declares. Create it before the command starts, so that it can exclude old files. */
export class ReportFiles {
  readonly #signaturesAtStart: Map<string, string>;
  readonly #testFiles = new Map<string, string | undefined>();

  /** globs are relative to the checkout, or to the working directory of the command. */
  constructor(readonly globs: readonly string[], readonly files: CheckoutFiles) {
    this.#signaturesAtStart = this.#loadSignatures();
  }

  /** Adds the cases of the files that the command wrote to results. Returns why they cannot be used, if so. */
  async readResults(results: ResultSet): Promise<string | undefined> {
    const paths = [...this.#loadSignatures()]
      .filter(([path, signature]) => this.#signaturesAtStart.get(path) !== signature).map(([path]) => path);
    if (paths.length === 0) return `it wrote no report that matches ${this.globs.join(" or ")}`;
    const { readJunitCases } = await import("./junit.ts");
    for (const path of paths) {
      try {
        await readJunitCases(path, (testCase) => this.#addCase(results, testCase, path));
      } catch (error) {
        results.isPartial = true;
        return `its report ${path.slice(this.files.checkout.length + 1)} is not JUnit XML: ${getErrorMessage(error)}`;
      }
    }
    results.addSummary({});
  }

  #addCase(results: ResultSet, testCase: JunitCase, reportPath: string): void {
    const { name, className, status, error } = testCase;
    // Node.js reports a file without tests as a passed test.
    if (status === "passed" && className === "test" && SCRIPT_FILE_NAME.test(name)) return;
    const key = `${reportPath} ${testCase.file} ${className} ${testCase.suiteNames}`;
    if (!this.#testFiles.has(key)) this.#testFiles.set(key, this.#findTestFile(testCase, reportPath));
    const file = this.#testFiles.get(key);
    const isRedundant = name.startsWith(className) || className === "test" || file?.endsWith(`/${className}`);
    results.addTest({ name: isRedundant ? name : `${className} > ${name}`, file, status, error });
  }

  #findTestFile({ file, className, suiteNames }: JunitCase, reportPath: string): string | undefined {
    const classPaths = [className, className.replace(/[.$][^.]*$/, "")].map((name) => name.replaceAll(".", "/"));
    const candidates = [
      ...file ? [file] : [],
      className,
      ...suiteNames,
      ...classPaths.flatMap((path) => CLASS_FILE_PATTERNS.map((pattern) => pattern.replace("%", () => path))),
    ];
    const directories = [this.files.directory, ...this.files.listAncestors(reportPath).slice(1)];
    return candidates.values().flatMap((candidate) => directories.map((directory) => resolvePath(directory, candidate)))
      .find((path) => statIfPresent(path)?.isFile);
  }

  /** Comparing signatures, not times, is correct even if the file system's clock differs from this process's. */
  #loadSignatures(): Map<string, string> {
    const signatures = new Map<string, string>();
    for (const root of new Set([this.files.checkout, this.files.directory])) {
      for (const glob of this.globs) {
        const matchesGlob = createGlobMatcher([glob]);
        const extension = /\.\w+$/.exec(glob)?.[0] ?? "";
        const literalDirectory = glob.replace(/^\.?\//, "").replace(/[*?[{(\\].*/s, "").replace(/[^/]*$/, "");
        for (const path of walkFiles(resolvePath(root, literalDirectory), EXCLUDED_DIRECTORY)) {
          // A glob that matches a directory selects only its XML files.
          const relativePath = path.slice(root.length + 1);
          const isReport = matchesGlob(relativePath) &&
            (/\.xml$/i.test(path) || extension.length > 0 && path.endsWith(extension));
          const stat = isReport ? statIfPresent(path) : undefined;
          if (stat?.isFile) signatures.set(path, `${stat.ino} ${stat.size} ${stat.mtime?.getTime()}`);
        }
      }
    }
    return signatures;
  }
}
