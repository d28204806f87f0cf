import { MIB } from "../../../base/limits.ts";
import { basename } from "../../../base/paths.ts";
import { lstatIfPresent } from "../../../system/fs/files.ts";
import { isBinary, isProse } from "../../index/skip_rules.ts";
import { countLines, decodeSource, readSource } from "../../index/source_text.ts";
import { findContentIdsByWords } from "../../index/storage/text_storage.ts";
import { DEFAULT_EXPORT, TOP_LEVEL } from "../../parse/facts.ts";
import { findAliasesAndUsers } from "../aliases.ts";
import type { Graph } from "../graph.ts";
import { removeDuplicates } from "../model/collections.ts";
import { getDirectory, stripExtension } from "../model/paths.ts";
import { getOwnerName, type GraphSymbol, isConstructor } from "../model/source_file.ts";
import { type EntryBuilder, type SiteEntry, sortByProximity } from "./entries.ts";
import { findEnclosingSymbol } from "./lookup.ts";
import { classifyLines, findMatchingLines, type OccurrenceReason } from "./occurrence_lines.ts";
import type { Subject } from "./subject.ts";

export interface OccurrenceEntry extends SiteEntry {
  reason: OccurrenceReason;
}

/** Lines that contain the subject's name and that the rest of the result does not account for. */
export interface OccurrenceSummary {
  occurrences: number;
  /** The nearest occurrences, at most `MAX_SITES_DISPLAYED`. */
  occurrence_sites: OccurrenceEntry[];
  /** Whether some files that may contain the name were not read, so that `occurrences` is a lower bound. */
  occurrences_truncated: boolean;
}

export interface OccurrenceOptions {
  /** Whether the result already covers resolved references that are not calls, or for a file, all resolved uses. */
  includesReferences: boolean;
  /** The unresolved sites that the result already counts. */
  unresolved: { file: { path: string }; line: number }[];
}

interface Occurrence {
  path: string;
  line: number;
  reason: OccurrenceReason;
}

interface SearchResult {
  found: Occurrence[];
  isTruncated: boolean;
}

export const NO_OCCURRENCES: OccurrenceSummary = { occurrences: 0, occurrence_sites: [], occurrences_truncated: false };

const MAX_SITES_DISPLAYED = 8;
const LIMITS = { names: 64, files: 100, indexedBytes: 2 * MIB, skippedBytes: 16 * MIB };
const DIRECTORY_MODULE = /^(?:index|mod|__init__)$/;

/** Searches the checkout's text for uses of `subject` that the graph could not resolve. */
export function findOccurrences(
  entries: EntryBuilder,
  subject: Subject,
  options: OccurrenceOptions,
): OccurrenceSummary {
  const { graph } = entries;
  const allNames = listNames(graph, subject);
  const names = allNames.slice(0, LIMITS.names);
  if (names.length === 0) return NO_OCCURRENCES;
  const searches = [
    searchIndexedFiles(entries, subject, names, options),
    searchSkippedFiles(graph, buildNamePattern(names)),
  ];
  const counted = Map.groupBy(options.unresolved, ({ file }) => file.path);
  const found = searches.flatMap(({ found }) => found).filter(({ path, line }) =>
    !counted.get(path)?.some((site) => site.line === line)
  );
  const byPath = Map.groupBy(sortByProximity(found, subject.origin, ({ path }) => path), ({ path }) => path);
  // Each file's first line precedes any second line, so that one file cannot hide the others.
  const displayed = [...byPath.values()].flatMap((sites) => sites.map((site, rank) => ({ site, rank })))
    .sort((left, right) => left.rank - right.rank).slice(0, MAX_SITES_DISPLAYED);
  return {
    occurrences: found.length,
    occurrence_sites: displayed.map(({ site: { path, line, reason } }) => {
      const [owner] = findEnclosingSymbol(graph.listSymbolsOrGuesses(path), line);
      // `readText` returns nothing for a skipped file, so its unmasked text is never displayed.
      return { ...entries.buildSiteEntry(path, line, owner), reason };
    }),
    occurrences_truncated: allNames.length > names.length || searches.some(({ isTruncated }) => isTruncated),
  };
}

/** Lists the names by which other code may refer to `subject`. */
function listNames(graph: Graph, { symbols, paths }: Subject): string[] {
  return removeDuplicates([
    ...paths.flatMap(listFileNames),
    ...listExportedSymbols(graph, paths).map(({ name }) => name),
    ...symbols.filter(isConstructor).map(getOwnerName),
    ...symbols.filter(({ name }) => name === DEFAULT_EXPORT).map(({ file }) => getModuleName(file.path)),
    ...findAliasesAndUsers(graph, new Set(symbols.filter((symbol) => !isConstructor(symbol)))).names,
  ]).filter((name) => name !== "" && name !== DEFAULT_EXPORT);
}

function getModuleName(path: string): string {
  const stem = stripExtension(basename(path));
  return (DIRECTORY_MODULE.test(stem) && basename(getDirectory(path))) || stem;
}

/** A framework may register a component by its file name, and a template may spell that name in kebab case. */
function listFileNames(path: string): string[] {
  const name = getModuleName(path);
  return path.endsWith(".vue") ? [name, name.replace(/\B[A-Z]/g, "-$&").toLowerCase()] : [name];
}

function listExportedSymbols(graph: Graph, paths: string[]): GraphSymbol[] {
  return graph.getFiles(paths.slice(0, LIMITS.names)).flatMap((file) => file.symbols)
    .filter(({ exported, parent, kind, name }) =>
      exported && parent === TOP_LEVEL && kind !== "method" && name !== DEFAULT_EXPORT
    );
}

/** Matches an exported name, or a file's name in a path or a tag. Elsewhere in code, that is only a variable. */
function buildFileUsePattern(graph: Graph, paths: string[]): RegExp {
  const fileName = buildNamePattern(paths.slice(0, LIMITS.names).flatMap(listFileNames)).source;
  const exportedNames = listExportedSymbols(graph, paths).slice(0, LIMITS.names).map(({ name }) => name);
  const alternatives = [`["'\`/]${fileName}[.\\w]{0,20}["'\`]`, `<${fileName}`];
  if (exportedNames.length > 0) alternatives.push(buildNamePattern(exportedNames).source);
  return new RegExp(alternatives.join("|"));
}

function buildNamePattern(names: string[]): RegExp {
  return new RegExp(`(?<!\\w)(?:${names.map((name) => RegExp.escape(name)).join("|")})(?!\\w)`);
}

function searchIndexedFiles(
  entries: EntryBuilder,
  subject: Subject,
  names: string[],
  { includesReferences }: OccurrenceOptions,
): SearchResult {
  const { graph } = entries;
  const pattern = buildNamePattern(names);
  const codePattern = subject.paths.length > 0 ? buildFileUsePattern(graph, subject.paths) : pattern;
  // The result covers the importers of a file already.
  const coveredPaths = new Set(subject.paths.flatMap((path) => [path, ...graph.listImporters(path)]));
  const targets = new Set([...subject.symbols, ...listExportedSymbols(graph, subject.paths)]);
  const candidates = findCandidatePaths(graph, names).filter((path) => !coveredPaths.has(path));
  const found: Occurrence[] = [];
  let remainingBytes = LIMITS.indexedBytes;
  const ordered = sortCandidatePaths(graph, candidates, names, subject.origin);
  for (const [position, path] of ordered.entries()) {
    if (position >= LIMITS.files || remainingBytes < 0) return { found, isTruncated: true };
    const lines = entries.readLines(path);
    remainingBytes -= lines.reduce((sum, line) => sum + line.length, 0);
    const file = graph.degradedPaths.has(path) || graph.index.pending.has(path) ? undefined : graph.getFile(path);
    const matches = findMatchingLines(lines, file ? codePattern : pattern, file);
    const reasons = file && classifyLines(graph, file, matches, names, targets, subject.paths.length === 0);
    for (const line of matches) {
      const reason = reasons ? reasons.get(line) : "unparsed";
      if (reason && !(reason === "reference" && includesReferences)) found.push({ path, line, reason });
    }
  }
  return { found, isTruncated: false };
}

/** Finds the files, other than prose, whose terms include those of one of `names`. */
function findCandidatePaths({ index }: Graph, names: string[]): string[] {
  const { database, files } = index;
  const contentIds = findContentIdsByWords(database, names);
  const paths = contentIds ? files.findIndexesByContent(contentIds).map((index) => files.paths[index]) : files.paths;
  return paths.filter((path) => !isProse(path) || path.endsWith(".mdx"));
}

/** Files with no parsed reference to `names` come first, since the rest of the result says nothing about them. */
function sortCandidatePaths(graph: Graph, paths: string[], names: string[], origin: string): string[] {
  if (paths.length <= LIMITS.files) return paths;
  const users = new Set(graph.findFilesByNames("used", names).map(({ path }) => path));
  const sortNearest = (group: string[]): string[] =>
    sortByProximity(group.map((path) => ({ path, line: 0 })), origin, ({ path }) => path).map(({ path }) => path);
  const others = sortNearest(paths.filter((path) => !users.has(path)));
  // The search stops at its limit, so the order beyond that is not needed.
  return others.length > LIMITS.files ? others : [...others, ...sortNearest(paths.filter((path) => users.has(path)))];
}

/** Searches the files that are not indexed because of their size or line length. Reports one line per file. */
function searchSkippedFiles({ index }: Graph, pattern: RegExp): SearchResult {
  const result: SearchResult = { found: [], isTruncated: false };
  let remainingBytes = LIMITS.skippedBytes;
  for (const [path, reason] of index.skipped) {
    if (reason === "unreadable") result.isTruncated = true;
    if ((reason !== "too_large" && reason !== "minified") || isProse(path) || path.endsWith(".map")) continue;
    const absolutePath = `${index.root}/${path}`;
    if (!lstatIfPresent(absolutePath)) continue;
    const bytes = readSource(absolutePath, remainingBytes);
    if (!bytes) result.isTruncated = true;
    remainingBytes -= bytes?.length ?? 0;
    if (!bytes || isBinary(bytes)) continue;
    const text = decodeSource(bytes);
    const offset = text.search(pattern);
    if (offset >= 0) result.found.push({ path, line: countLines(text.slice(0, offset + 1)), reason: "skipped" });
  }
  return result;
}
