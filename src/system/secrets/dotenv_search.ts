/** Finds the `.env` files of a whole checkout. A later search reads only the directories whose stat has changed. */
import { setLruEntry } from "../../base/lru.ts";
import { dirname } from "../../base/paths.ts";
import { lstatIfPresent, PRIVATE_DIRECTORY_OPTIONS, PRIVATE_FILE_OPTIONS, readTextIfPresent } from "../fs/files.ts";
import { FileReplacement } from "../fs/write.ts";
import { readFileStats } from "../scan/file_stats.ts";
import { readFileStat } from "../scan/stat_reader.ts";
import { isToolDirectoryName } from "../scan/tool_directories.ts";

/** Paths are relative to the root and start with "./", except that of the root, which is ".". */
interface SearchState {
  directories: string[];
  /** The stat signature of each directory, or UNKNOWN_SIGNATURE. */
  signatures: number[];
  files: string[];
}

const DOTENV_FILE = /^(?:\.env(?:rc)?(?:[._-].+)?|.+\.env(?:\.\w+)?|\.dev\.vars(?:\..+)?|\.flaskenv|\.secrets)$/i;
const SOURCE_FILE = /\.(?:[cm]?[jt]sx?|py|rb|go|md)$/;
/** Increment it when the files or directories that the search selects change. */
const FORMAT_VERSION = 1;
const UNKNOWN_SIGNATURE = 0;
/** Reading fewer directory entries costs less than using the cache. */
const MIN_CACHED_ENTRY_COUNT = 150;
const MAX_CACHED_STATES = 16;

const statesByRoot = new Map<string, SearchState>();

/** Returns absolute paths. It follows no link to a directory, and skips installed packages and tools' caches. */
export function findDotenvFiles(root: string, cacheDirectory: string | undefined): string[] {
  const cachePath = cacheDirectory && `${cacheDirectory}/${computeCacheKey(root)}.dotenv.scan`;
  const previous = statesByRoot.get(root) ?? readState(cachePath, root);
  let [state, entryCount] = updateState(root, previous, previous ? Infinity : MIN_CACHED_ENTRY_COUNT);
  if (previous || entryCount > MIN_CACHED_ENTRY_COUNT) {
    if (!previous) [state] = updateState(root, { directories: ["."], signatures: [UNKNOWN_SIGNATURE], files: [] });
    setLruEntry(statesByRoot, root, state, MAX_CACHED_STATES);
    if (cachePath && entryCount > MIN_CACHED_ENTRY_COUNT) writeState(cachePath, root, state);
  }
  return state.files.map((path) => root + path.slice(1));
}

/** Returns the absolute paths of the `.env` files directly in `directory`. */
export function listDotenvFiles(directory: string): string[] {
  return readEntries(directory).filter((entry) => isDotenvFile(".", entry)).map(({ name }) => `${directory}/${name}`);
}

/**
 * Returns the current state and the number of entries that it read, which stops once that exceeds `maxEntryCount`.
 * Without `previous` it reads no signatures.
 */
function updateState(root: string, previous?: SearchState, maxEntryCount = Infinity): [SearchState, number] {
  const { state, pending } = previous
    ? splitByChange(root, previous)
    : { state: { directories: [], signatures: [], files: [] } as SearchState, pending: ["."] };
  if (pending.length === 0) return [state, 0];
  const knownDirectories = new Set(previous?.directories);
  let entryCount = 0;
  for (const directory of pending) {
    if (entryCount > maxEntryCount) break;
    const location = root + directory.slice(1);
    if (directory !== "." && knownDirectories.has(directory) && !lstatIfPresent(location)?.isDirectory) continue;
    const stat = previous && readFileStat(location);
    state.directories.push(directory);
    state.signatures.push(stat && !stat.isRacy ? stat.statSignature : UNKNOWN_SIGNATURE);
    const entries = readEntries(location);
    entryCount += entries.length;
    if (entries.some(({ name }) => name === "pyvenv.cfg" || name === "CACHEDIR.TAG")) continue;
    for (const entry of entries) {
      const path = `${directory}/${entry.name}`;
      if (isDotenvFile(directory, entry)) state.files.push(path);
      else if (entry.isDirectory && !isToolDirectoryName(entry.name) && !knownDirectories.has(path)) pending.push(path);
    }
  }
  return [state, entryCount];
}

/** Returns the part of `previous` that is still valid, and the directories that must be read again. */
function splitByChange(root: string, previous: SearchState): { state: SearchState; pending: string[] } {
  const { directories } = previous;
  const bytes = new TextEncoder().encode(`${directories.join("\0")}\0`);
  const { signatures } = readFileStats(root, { bytes, count: directories.length, skippedFieldCount: 0 });
  const isUnchanged = (_value: unknown, index: number): boolean => signatures[index] === previous.signatures[index];
  const changed = new Set(directories.filter((directory, index) => !isUnchanged(directory, index)));
  const state = changed.size === 0 ? previous : {
    directories: directories.filter(isUnchanged),
    signatures: previous.signatures.filter(isUnchanged),
    files: previous.files.filter((path) => !changed.has(dirname(path))),
  };
  return { state, pending: [...changed] };
}

function isDotenvFile(directory: string, { name, isDirectory }: Deno.DirEntry): boolean {
  return !isDirectory && (DOTENV_FILE.test(name) || directory.includes("/.envs/")) && !SOURCE_FILE.test(name);
}

/** A command cannot print a file that this user cannot read either. */
function readEntries(directory: string): Deno.DirEntry[] {
  try {
    return [...Deno.readDirSync(directory)];
  } catch {
    return [];
  }
}

/** Masking is synchronous, and Web Crypto is not. The file names its root, so a collision is only a miss. */
function computeCacheKey(root: string): string {
  let hash = 0;
  for (let index = 0; index < root.length; index++) hash = Math.imul(hash, 31) + root.charCodeAt(index) >>> 0;
  return hash.toString(16).padStart(32, "0");
}

/** The first line is the root, as in every file of the scan cache. */
function formatHeader(root: string): string {
  return `${root.replaceAll("\n", "\0")}\n${FORMAT_VERSION}\n`;
}

function readState(path: string | undefined, root: string): SearchState | undefined {
  const [text, header] = [path && readTextIfPresent(path), formatHeader(root)];
  try {
    return text?.startsWith(header) ? JSON.parse(text.slice(header.length)) : undefined;
  } catch {
    return undefined;
  }
}

function writeState(path: string, root: string, state: SearchState): void {
  try {
    Deno.mkdirSync(dirname(path), PRIVATE_DIRECTORY_OPTIONS);
    using replacement = new FileReplacement(path, `${path}.${crypto.randomUUID()}`);
    Deno.writeTextFileSync(replacement.tempPath, formatHeader(root) + JSON.stringify(state), PRIVATE_FILE_OPTIONS);
    replacement.commit();
  } catch { /* The next search reads the directories again. */ }
}
