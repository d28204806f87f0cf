import { runGit, splitNulRecords } from "../git/run_git.ts";
import type { Change, ChangedFile } from "./change.ts";
import type { Content } from "./store.ts";

export interface FilePatch {
  path: string;
  /** The previous path of a renamed file. */
  old_path?: string;
  change: ChangedFile["change"] | "renamed";
  /** Line counts; 0 for a binary file. */
  added: number;
  deleted: number;
  /** True if either side is not UTF-8 text, or was not kept. */
  binary: boolean;
  /** In git's format. If the content was not kept, a comment that `git apply` skips. */
  patch: string;
}

const CHANGE_BY_STATUS: Record<string, FilePatch["change"]> = { A: "added", D: "deleted", R: "renamed" };
const ISOLATED_GIT_ENV = { GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1", GIT_ATTR_NOSYSTEM: "1" };
const SIDES = ["before", "after"] as const;

/** Returns one unmasked patch for each changed or renamed file, sorted by path. */
export async function buildPatch({ files, store }: Change): Promise<FilePatch[]> {
  const contents = new Map<string, Content | undefined>();
  const isKept = (file: ChangedFile): boolean =>
    listHashes(file).every((hash) => contents.get(hash) ?? contents.set(hash, store.read(hash)).get(hash));
  const { kept = [], missing = [] } = Object.groupBy(files, (file) => isKept(file) ? "kept" : "missing");
  const patches = missing.map(({ path, change }): FilePatch => {
    const patch = `# The content of ${JSON.stringify(path)} (${change}) is too large, or was not kept.\n`;
    return { path, change, added: 0, deleted: 0, binary: true, patch };
  });
  if (kept.length > 0) {
    using repository = store.createTempDirectory();
    patches.push(...await diffInRepository(repository.path, kept, contents as Map<string, Content>));
  }
  return patches.sort((a, b) => a.path < b.path ? -1 : 1);
}

function listHashes(file: ChangedFile): string[] {
  return SIDES.flatMap((side) => file[side]?.hash ?? []);
}

/** Imports both sides into a new bare repository, so that no setting or attribute of the user's affects the patch. */
async function diffInRepository(
  directory: string,
  files: ChangedFile[],
  contents: ReadonlyMap<string, Content>,
): Promise<FilePatch[]> {
  const settings = ["-c", "core.attributesFile=/dev/null", "-c", "core.ignoreCase=false", "-c", "core.compression=1"];
  const run = (args: string[], input?: Uint8Array): Promise<string> =>
    runGit(directory, [...settings, ...args], { input, env: { ...ISOLATED_GIT_ENV, GIT_DIR: directory } });
  await run(["init", "--quiet", "--bare", "--template="]);
  await run(["fast-import", "--quiet"], await buildImportStream(files, contents));
  // A JSON string cannot hold text in another encoding, so such a file gets a binary patch.
  const nonUtf8Files = files.filter((file) => listHashes(file).some((hash) => !isUtf8(contents.get(hash)!)));
  const attributes = nonUtf8Files.map(({ path }) => `${quotePath(`/${path.replace(/[\\*?[]/g, "\\$&")}`)} -diff\n`);
  Deno.mkdirSync(`${directory}/info`);
  Deno.writeTextFileSync(`${directory}/info/attributes`, attributes.join(""));
  const output = await run(["diff-tree", "-r", "-z", "--find-renames", "--raw", "--binary", ...SIDES, "--"]);
  const separatorIndex = output.indexOf("\0\0");
  return parsePatches(
    splitNulRecords(output.slice(0, separatorIndex + 1)),
    output.slice(separatorIndex + 2).split(/(?<=\n)(?=diff --git )/),
  );
}

function buildImportStream(files: ChangedFile[], contents: ReadonlyMap<string, Content>): Promise<Uint8Array> {
  return new Blob(SIDES.flatMap((side) => [
    `commit refs/heads/${side}\ncommitter <> 0 +0000\ndata 0\n`,
    ...files.flatMap(({ path, [side]: version }) => {
      if (!version) return [];
      const content = contents.get(version.hash)!;
      return [`M ${version.mode.toString(8)} inline ${quotePath(path)}\ndata ${content.length}\n`, content, "\n"];
    }),
  ])).bytes();
}

/** `records` is the output of `--raw -z`; `sections` has the text of each "diff --git" section, in the same order. */
function parsePatches(records: string[], sections: string[]): FilePatch[] {
  const patches: FilePatch[] = [];
  for (let recordIndex = 0, sectionIndex = 0; recordIndex < records.length;) {
    const status = records[recordIndex++].split(" ")[4][0];
    const oldPath = status === "R" ? { old_path: records[recordIndex++] } : {};
    // A change between a file and a symlink is a deletion followed by an addition.
    const ownSections = sections.slice(sectionIndex, sectionIndex += status === "T" ? 2 : 1);
    const hunkLines = ownSections.flatMap((section) => section.match(/\n@@ .*/s)?.[0].split("\n") ?? []);
    const patch = ownSections.join("");
    patches.push({
      path: records[recordIndex++],
      ...oldPath,
      change: CHANGE_BY_STATUS[status] ?? "modified",
      added: hunkLines.filter((line) => line.startsWith("+")).length,
      deleted: hunkLines.filter((line) => line.startsWith("-")).length,
      binary: patch.includes("\nGIT binary patch\n"),
      patch,
    });
  }
  return patches;
}

function quotePath(path: string): string {
  return `"${path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
}

function isUtf8(content: Content): boolean {
  try {
    return !new TextDecoder("utf-8", { fatal: true }).decode(content).includes("\0");
  } catch {
    return false;
  }
}
