import { join } from "node:path";
import { detectLanguage } from "../../../src/code/languages/catalog.ts";
import { decodeSource, readSource } from "../../../src/code/index/source_text.ts";
import { STOP_WORDS } from "../../../src/text/stop_words.ts";
import { runCommand } from "../../support/project.ts";

export interface Queries {
  searches: Record<"rare identifiers" | "common words" | "sentences", string[]>;
  /** The names that are called in the most files, most common first. Some are not defined in the repository. */
  calledNames: string[];
}

const SAMPLED_FILE_COUNT = 1000;
const IDENTIFIER = /\b[a-z]+(?:_[a-z\d]+|[A-Z][a-z\d]+){2,}\b/g;
const SENTENCE = /(?<=^\s*(?:\/\/|\/?\*|#) )[A-Z][a-z]+(?: [a-z]+){6,11}/gm;

/** Derives `count` queries of each kind from evenly spaced source files, so that none is chosen by hand. */
export async function sampleQueries(repository: string, count: number): Promise<Queries> {
  const paths = (await runCommand("git", ["-C", repository, "ls-files", "-z"])).split("\0").filter(detectLanguage);
  const texts = selectEvenly(paths, SAMPLED_FILE_COUNT).map((path) => decodeSource(readSource(join(repository, path))));
  const countFiles = (pattern: RegExp): [match: string, fileCount: number][] =>
    Array.from(
      Map.groupBy(texts.flatMap((text) => [...new Set(text.match(pattern))]), (match) => match),
      ([match, files]): [string, number] => [match, files.length],
    ).sort(([, a], [, b]) => b - a);
  const listRare = (pattern: RegExp): string[] =>
    selectEvenly(countFiles(pattern).filter(([, fileCount]) => fileCount === 1).map(([match]) => match), count);
  const words = countFiles(/\b[a-z]{4,}\b/g).map(([word]) => word).filter((word) => !STOP_WORDS.has(word));
  return {
    searches: {
      "rare identifiers": listRare(IDENTIFIER),
      "common words": words.slice(0, count),
      sentences: listRare(SENTENCE),
    },
    calledNames: countFiles(/(?<=[\s(])[a-z]\w{3,}(?=\()/g).map(([name]) => name),
  };
}

function selectEvenly<Item>(items: Item[], count: number): Item[] {
  const length = Math.min(count, items.length);
  return Array.from({ length }, (_, index) => items[Math.floor((index + 0.5) * items.length / length)]);
}
