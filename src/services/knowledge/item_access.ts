import { findEntry } from "../../domain/entries/entry_table.ts";
import { KNOWLEDGE_TABLE, type KnowledgeItem, type Source } from "../../domain/knowledge/items.ts";
import type { ResolvedKnowledgeItem } from "../../domain/knowledge/markdown.ts";
import { labelSources, resolveSources } from "../../domain/knowledge/sources.ts";
import type { ProjectCheckout } from "../../domain/project/resolve_checkout.ts";
import type { Tx } from "../../store/store.ts";
import type { ProjectScope } from "../runtime/project_scope.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import { createFreshnessChecker, hashSources } from "./source_hashes.ts";

/** Adds source labels to `items`, and whether their source files have changed in `checkout`. */
export async function loadAnnotatedItems(
  context: ServiceContext,
  { checkout }: ProjectScope,
  items: KnowledgeItem[],
): Promise<ResolvedKnowledgeItem[]> {
  const loadFreshness = createFreshnessChecker(checkout);
  const labeledItems = await context.read((tx) =>
    items.map((item) => ({ ...item, sources: labelSources(tx, item.sources) }))
  );
  const annotatedItems: ResolvedKnowledgeItem[] = [];
  for (const item of labeledItems) annotatedItems.push({ ...item, ...await loadFreshness(item.sources) });
  return annotatedItems;
}

/** Runs `write` in one transaction, and returns the annotated item. */
export async function writeItem(
  context: ServiceContext,
  scope: ProjectScope,
  write: (tx: Tx, projectId: string) => KnowledgeItem,
): Promise<{ item: ResolvedKnowledgeItem }> {
  const [item] = await loadAnnotatedItems(context, scope, [await context.write((tx) => write(tx, scope.project.id))]);
  return { item };
}

/** Resolves the source `references` against `directory`, and hashes the current contents of their files. */
export async function loadSources(
  context: ServiceContext,
  { project, checkout }: ProjectCheckout,
  directory: string,
  references: string[],
): Promise<Source[]> {
  const sources = await context.read((tx) => resolveSources(tx, project.id, { directory, checkout }, references));
  return hashSources(checkout, sources);
}

/**
 * Hashes the source files of the item `reference`, which a synchronous transaction cannot do. The returned function
 * applies those hashes to `sources`, even if the item has changed since.
 */
export async function createSourceRehasher(
  context: ServiceContext,
  { project, checkout }: ProjectScope,
  reference: string,
): Promise<(sources: Source[]) => Source[]> {
  const item = await context.read((tx) => findEntry(tx, KNOWLEDGE_TABLE, project.id, reference));
  const hashedSources = new Map(
    (checkout ? await hashSources(checkout, item.sources) : []).map((source) => [source.ref, source]),
  );
  return (sources) => sources.map((source) => hashedSources.get(source.ref) ?? source);
}
