import { isIdLike } from "../../base/ids.ts";
import { UNLIMITED_PAGE } from "../../domain/entries/access.ts";
import { type EntryFilter, listEntries } from "../../domain/entries/search.ts";
import { isDirectoryTarget, writeExport } from "../../domain/knowledge/export_files.ts";
import { KNOWLEDGE_TABLE, type KnowledgeItem } from "../../domain/knowledge/items.ts";
import { renderDocument, renderPages } from "../../domain/knowledge/markdown.ts";
import { maskDocument } from "../../text/document_masking.ts";
import type { ProjectScope } from "../runtime/project_scope.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import { loadAnnotatedItems } from "./item_access.ts";

export interface KnowledgeExportRequest {
  filter: EntryFilter;
  /** `-` for one document, an item's ID for only that item, or else the file or directory to write. */
  output: string;
  /** `output` as an absolute path. */
  path: string;
}

export interface KnowledgeExport {
  items: Pick<KnowledgeItem, "id" | "title" | "status">[];
  total: number;
  files: string[];
  /** The document, or null if it was written to `files`. */
  markdown: string | null;
}

export async function exportKnowledge(
  context: ServiceContext,
  scope: ProjectScope,
  { filter, output, path }: KnowledgeExportRequest,
): Promise<KnowledgeExport> {
  const { entries } = await context.read((tx) =>
    listEntries(tx, KNOWLEDGE_TABLE, scope.project.id, filter, UNLIMITED_PAGE)
  );
  const matchingEntries = isIdLike(output) ? entries.filter(({ id }) => id.endsWith(output)) : [];
  const annotatedItems = maskDocument(
    await loadAnnotatedItems(context, scope, matchingEntries.length > 0 ? matchingEntries : entries),
  );
  const exported = {
    items: annotatedItems.map(({ id, title, status }) => ({ id, title, status })),
    total: annotatedItems.length,
  };
  if (output === "-" || matchingEntries.length > 0) {
    return { ...exported, files: [], markdown: renderDocument(scope.project.name, annotatedItems) };
  }
  const directory = isDirectoryTarget(path) ? path.replace(/\/+$/, "") : undefined;
  const files = new Map(
    directory === undefined
      ? [[path, renderDocument(scope.project.name, annotatedItems)]]
      : renderPages(scope.project.name, annotatedItems).entries().map(([name, page]) => [`${directory}/${name}`, page]),
  );
  writeExport(scope.project.id, files, directory);
  return { ...exported, files: [...files.keys()], markdown: null };
}
