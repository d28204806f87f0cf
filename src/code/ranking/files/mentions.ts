import { type FileTable, splitModulePath } from "./file_table.ts";

/** How a text references one file. Each strength is 1, divided by the file count if the reference is ambiguous. */
export interface Mention {
  namedFile: number;
  namedModule: number;
  /** Also decreases with the frame's distance from the innermost frame. */
  stackFrame: number;
  /** A link to one of the file's lines, which also counts as a stack frame. */
  linked: number;
  /** The line numbers from stack frames, innermost first. */
  lines: number[];
}

/** A path or module, and a line number after it. IPython marks the line with an arrow in the source that follows. */
const PATH_LIKE =
  /([\p{L}\p{N}_@./\\-]+(?:::\w+)*)(?:", line (\d+)|[:(](\d+)|#L(\d+)|(?= in \w[^]{0,600}?-> (\d+) )|)/gu;
/** Python prints the innermost frame last. */
const PYTHON_TRACE = /most recent call last|\.py:\d+: /;
const SEPARATOR = /[./\\]|::/;
const MAX_SEGMENTS = 24;
const MAX_AMBIGUOUS_FILES = 10;

/** Returns the files that `text` references by path, file name, dotted module or stack frame. */
export function findMentions(text: string, table: FileTable): Map<number, Mention> {
  const mentions = new Map<number, Mention>();
  const frames: { files: number[]; line: number }[] = [];
  const resolutionCache = new Map<string, { files: number[]; byFileName: boolean }>();

  function recordMention(
    files: number[],
    kind: Exclude<keyof Mention, "lines">,
    strength: number,
    line?: number,
  ): void {
    for (const file of files) {
      const mention = mentions.getOrInsert(file, { namedFile: 0, namedModule: 0, stackFrame: 0, linked: 0, lines: [] });
      mention[kind] = Math.max(mention[kind], strength / files.length);
      if (line) mention.lines.push(line);
    }
  }

  for (const [match, reference, ...lines] of text.matchAll(PATH_LIKE)) {
    if (reference.length > 500) continue;
    const { files, byFileName } = resolutionCache.getOrInsertComputed(
      reference,
      () => resolveReference(reference, table),
    );
    const line = Number(lines.find(Boolean));
    if (files.length === 0 || files.length > MAX_AMBIGUOUS_FILES) continue;
    if (byFileName && match.includes("#L")) recordMention(files, "linked", 1);
    if (byFileName && line) frames.push({ files, line });
    else recordMention(files, byFileName ? "namedFile" : "namedModule", 1);
  }
  if (PYTHON_TRACE.test(text)) frames.reverse();
  frames.forEach(({ files, line }, depth) => recordMention(files, "stackFrame", 1 / (1 + depth) ** 2, line));
  return mentions;
}

function resolveReference(reference: string, table: FileTable): { files: number[]; byFileName: boolean } {
  const path = reference.toLowerCase().replaceAll("\\", "/").replace(/\.+$/, "");
  const namedFiles = findFilesByPath(path, table);
  if (namedFiles.length > 0) return { files: namedFiles, byFileName: true };
  // `a.b.Class.method` names the module `a.b`.
  const segments = path.split(SEPARATOR).slice(-MAX_SEGMENTS);
  for (let end = segments.length; end > 1; end--) {
    const files = findLongestSuffixMatches(table.findByName(segments[end - 1]), segments.slice(0, end), 2, table);
    if (files.length > 0) return { files, byFileName: false };
  }
  return { files: [], byFileName: false };
}

/** A .js extension also matches TypeScript files, because stack traces show the compiled JavaScript. */
function isSameType(path: string, extension: string): boolean {
  return path.endsWith(extension) || (/^\.[cm]?js$/.test(extension) && /\.[cm]?tsx?$/.test(path));
}

/** Returns the `files` whose paths share the longest suffix with `segments`, of at least `minSegments`. */
function findLongestSuffixMatches(
  files: number[],
  segments: string[],
  minSegments: number,
  table: FileTable,
): number[] {
  let best: number[] = [];
  let maxShared = minSegments;
  for (const file of files) {
    const fileSegments = table.getEntry(file).segments;
    let shared = 0;
    while (
      shared < fileSegments.length && fileSegments[fileSegments.length - 1 - shared].text === segments.at(-1 - shared)
    ) shared++;
    // A fully matched path outranks longer paths with the same suffix.
    if (shared === fileSegments.length && shared >= minSegments) shared += 0.5;
    if (shared > maxShared) [best, maxShared] = [[], shared];
    if (shared === maxShared) best.push(file);
  }
  return best;
}

/** Returns the files with the name and type of the lower-case `path` that share the longest suffix with it. */
function findFilesByPath(path: string, table: FileTable): number[] {
  const extension = path.match(/\.\w+$/)?.[0];
  if (!extension) return [];
  const segments = splitModulePath(path);
  const named = table.findByName(segments.at(-1)!)
    .filter((file) => isSameType(table.files.paths[file].toLowerCase(), extension));
  return findLongestSuffixMatches(named, segments, 1, table);
}
