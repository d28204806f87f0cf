import { join } from "node:path";
import { KIB } from "../../../src/base/limits.ts";
import { dirname } from "../../../src/base/paths.ts";
import { detectLanguage } from "../../../src/code/languages/catalog.ts";
import { splitNulRecords } from "../../../src/system/git/run_git.ts";
import { runCommand } from "../../support/project.ts";

/** Limits a repository of 50,000 files to a few hundred megabytes. */
const MAX_SOURCE_BYTES = 16 * KIB;

export interface Source {
  path: string;
  text: string;
}

/** Reads the source files of the named corpora. Each path is prefixed with the name of its corpus. */
export async function loadSources(corpora: string, names: string[]): Promise<Source[]> {
  const sources: Source[] = [];
  for (const name of names) {
    const paths = splitNulRecords(await runCommand("git", ["ls-files", "-z"], { cwd: join(corpora, name) }));
    for (const path of paths.filter(detectLanguage).map((path) => join(name, path))) {
      const { isFile, size } = Deno.lstatSync(join(corpora, path));
      if (isFile && size <= MAX_SOURCE_BYTES) sources.push({ path, text: Deno.readTextFileSync(join(corpora, path)) });
    }
  }
  return sources;
}

/** Commits `count` files, repeating sources as needed. A trailing comment makes the content of each file unique. */
export async function createRepository(directory: string, sources: Source[], count: number): Promise<string[]> {
  const paths = Array.from({ length: count }, (_, index) => {
    const source = sources[index % sources.length];
    const path = join(`copy${Math.floor(index / sources.length)}`, source.path);
    Deno.mkdirSync(dirname(join(directory, path)), { recursive: true });
    Deno.writeTextFileSync(join(directory, path), `${source.text}\n${formatComment(path, `file ${index}`)}`);
    return path;
  });
  const settings = ["user.name=Benchmark", "user.email=benchmark@example.com", "gc.auto=0", "commit.gpgSign=false"];
  for (const command of [["init"], ["add", "--all"], ["commit", "--quiet", "--message", "Add the files"]]) {
    await runCommand("git", [...settings.flatMap((setting) => ["-c", setting]), ...command], { cwd: directory });
  }
  return paths;
}

export function formatComment(path: string, text: string): string {
  return `${detectLanguage(path) === "python" ? "#" : "//"} ${text}\n`;
}
