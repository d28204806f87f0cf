import assert from "node:assert/strict";
import { Graph } from "../../src/code/graph/graph.ts";
import { findCallers } from "../../src/code/graph/queries/callers.ts";
import { findNeighbors } from "../../src/code/graph/queries/neighbors.ts";
import { storeContent } from "../../src/code/index/contents.ts";
import { FileList } from "../../src/code/index/file_list.ts";
import { buildTextRecord } from "../../src/code/index/record/text_record.ts";
import { PendingFiles } from "../../src/code/index/pending_files.ts";
import { INDEX_SCHEMA } from "../../src/code/index/schema.ts";
import { detectLanguage } from "../../src/code/languages/catalog.ts";
import { parseOutline } from "../../src/code/languages/parse_outline.ts";
import { Database } from "../../src/store/database.ts";

export const UNLIMITED_PAGE = { limit: Infinity, offset: 0, maxDepth: 1 };

/** Builds an in-memory graph from `texts` (path to source), parsed and stored as the index does. */
export async function buildGraph(texts, { root = "/checkout", skipped = new Map() } = {}) {
  const database = new Database(":memory:");
  database.exec(INDEX_SCHEMA);
  const files = new Map();
  for (const path of Object.keys(texts).sort()) {
    const language = detectLanguage(path);
    const outline = await parseOutline(language, texts[path]);
    assert.notEqual(outline.problem, "parser_failed", path);
    const [text, contentId] = [texts[path], files.size + 1];
    storeContent(database, path, { lines: 0, outline, text: buildTextRecord(text, outline) });
    files.set(path, { path, contentId, language, size: text.length, lines: 0 });
  }
  const fileList = FileList.EMPTY.apply(files);
  const pending = new PendingFiles(database, fileList);
  return new Graph({ database, root, files: fileList, pending, skipped, readText: (path) => texts[path] ?? "" });
}

/** Asserts that the qualified names of the callers of `query` equal `expected`, and returns the query result. */
export function assertCallers(graph, query, expected) {
  const result = findCallers(graph, query, UNLIMITED_PAGE);
  assert.deepEqual(result.callers.map((caller) => caller.qualified_name).sort(), expected.toSorted(), query);
  return result;
}

export function assertNeighbors(graph, query, direction, kind, expected) {
  const { neighbors } = findNeighbors(graph, query, { ...UNLIMITED_PAGE, direction, kinds: [kind] });
  assert.deepEqual(
    neighbors.map((it) => it.qualified_name).sort(),
    expected.toSorted(),
    `${query} ${direction} ${kind}`,
  );
}

/** Returns each definition in `text` as `kind qualified.name first-last`, prefixed with `+` if it is exported. */
export async function parseDefinitions(path, text) {
  const { definitions } = await parseOutline(detectLanguage(path), text);
  const getQualifiedName = ({ name, parent }) => parent < 0 ? name : `${getQualifiedName(definitions[parent])}.${name}`;
  return definitions.map((it) =>
    `${it.exported ? "+" : ""}${it.kind} ${getQualifiedName(it)} ${it.lineStart}-${it.lineEnd}`
  );
}
