import { setLruEntry } from "../../base/lru.ts";
import type { Tx } from "../../store/store.ts";
import type { FileVersion } from "../../system/content/store.ts";
import { diffInputs, type Inputs, listManifests } from "../../system/scan/inputs.ts";
import { Manifest, type ManifestDifference } from "../../system/scan/manifest.ts";
import type { Scan } from "../../system/scan/scan.ts";
import { getManifestFileSize, type ManifestRow, readManifestEntries, writeManifestRow } from "./manifest_storage.ts";

export interface FileChange {
  path: string;
  change: "added" | "modified" | "deleted";
}

/** The IDs of the manifests of Inputs.layers. */
export interface InputManifestIds {
  manifest: string | null;
  /** Null if the scan was the only input. */
  inputs: string[] | null;
}

/** A manifest is stored in full if more than this fraction of its files differ from every candidate base. */
const MAX_DELTA_RATIO = 1 / 2;
const MAX_CANDIDATE_BASES = 8;
/** Loading a manifest reads its chain of deltas, so a longer chain starts again from its full manifest. */
const MAX_CHAIN_LENGTH = 200;
const MANIFEST_CACHE_SIZE = 4;

const manifestCache = new Map<string, Manifest>();

export function parseManifestEntry(entry: string | undefined): FileVersion | null {
  return entry ? { hash: entry.slice(entry.indexOf(" ") + 1), mode: parseInt(entry, 8) } : null;
}

/** Stores the manifest of scan and returns its ID (scan.fingerprint). */
export function saveManifest(tx: Tx, scan: Scan): string {
  ensureManifest(tx, scan.fingerprint, scan.root, scan);
  return scan.fingerprint;
}

export function saveInputManifests(tx: Tx, { scan, layers }: Inputs): void {
  saveManifest(tx, scan);
  for (const [index, { fingerprint, table }] of layers.entries()) {
    ensureManifest(tx, fingerprint, `${scan.root}\n${index}`, table);
  }
}

export function getInputManifestIds({ layers: [scanLayer, ...otherLayers] }: Inputs): InputManifestIds {
  const hasOtherInputs = otherLayers.some(({ table }) => table.count > 0);
  return {
    manifest: scanLayer.fingerprint,
    inputs: hasOtherInputs ? otherLayers.map(({ fingerprint }) => fingerprint) : null,
  };
}

/** Returns undefined if the manifest is not in the store, as for an imported run. */
export function listChangesSince(tx: Tx, manifestId: string | null, scan: Scan): FileChange[] | undefined {
  if (manifestId === scan.fingerprint) return [];
  return manifestId ? loadManifest(tx, manifestId)?.diff(scan.manifest).map(toFileChange) : undefined;
}

/** Like listChangesSince, for every layer of `inputs`. */
export function listInputChangesSince(tx: Tx, ids: InputManifestIds, inputs: Inputs): FileChange[] | undefined {
  if (!ids.manifest) return undefined;
  const layerIds = [ids.manifest, ...ids.inputs ?? []];
  if (JSON.stringify([ids.manifest, ids.inputs]) === JSON.stringify(Object.values(getInputManifestIds(inputs)))) {
    return [];
  }
  const manifests = layerIds.map((id, index) =>
    id === inputs.layers[index]?.fingerprint ? inputs.layers[index].table.manifest : loadManifest(tx, id)
  );
  if (manifests.includes(undefined) || manifests.length > inputs.layers.length) return undefined;
  return diffInputs(manifests, inputs).map(toFileChange);
}

export function diffScans(before: Scan, after: Scan): FileChange[] {
  return before.manifest.diff(after.manifest).map(toFileChange);
}

export function listInputChanges(before: Inputs, after: Inputs): FileChange[] {
  return diffInputs(listManifests(before), after).map(toFileChange);
}

function toFileChange({ path, before, after }: ManifestDifference): FileChange {
  return { path, change: !before ? "added" : after ? "modified" : "deleted" };
}

/** Returns undefined if the store lacks manifest `id`, or a file of its chain. */
export function loadManifest(tx: Tx, id: string): Manifest | undefined {
  const chain = listChain(tx, id);
  return chain && cacheManifest(id, manifestCache.get(id) ?? resolveChain(tx, chain));
}

/** Stores manifest `id` as its differences from the full manifest that its chain starts with. */
export function rebaseOnFullManifest(tx: Tx, id: string, series: string): void {
  const chain = listChain(tx, id);
  if (!chain) return;
  const differences = resolveChain(tx, chain.slice(0, 1)).diff(resolveChain(tx, chain));
  writeManifestRow(tx.db, { id, series, base: chain[0].id, entries: serializeDelta(differences) });
}

function cacheManifest(id: string, manifest: Manifest): Manifest {
  setLruEntry(manifestCache, id, manifest, MANIFEST_CACHE_SIZE);
  return manifest;
}

/** Returns the full manifest that `id` derives from and then each delta up to `id`, or undefined if one is missing. */
function listChain(tx: Tx, id: string): ManifestRow[] | undefined {
  const chain = tx.db.all<ManifestRow>(
    `WITH RECURSIVE chain (id, depth) AS (
       SELECT ?, 0 UNION ALL SELECT base, depth + 1 FROM manifests JOIN chain USING (id) WHERE base IS NOT NULL)
     SELECT id, base, file FROM chain JOIN manifests USING (id) ORDER BY depth DESC`,
    id,
  );
  const isComplete = chain[0]?.base === null && chain.every((row) => getManifestFileSize(tx.db, row) !== undefined);
  return isComplete ? chain : undefined;
}

function resolveChain(tx: Tx, [root, ...deltas]: ManifestRow[]): Manifest {
  const full = cacheManifest(root.id, manifestCache.get(root.id) ?? parseManifest(readManifestEntries(tx.db, root)));
  const readDelta = (row: ManifestRow): [string, string | null][] => JSON.parse(readManifestEntries(tx.db, row));
  return full.apply(new Map(deltas.flatMap(readDelta)));
}

function parseManifest(text: string): Manifest {
  if (!text.startsWith("[")) return new Manifest(text);
  return Manifest.fromEntries((JSON.parse(text) as [string, string][]).sort(([a], [b]) => a < b ? -1 : 1));
}

/** Stores `manifest` unless the store has it. `series` groups the manifests that are likely close. */
function ensureManifest(tx: Tx, id: string, series: string, source: { manifest: Manifest }): void {
  if (listChain(tx, id)) return;
  // A row whose file was lost is stored in full, since a base must be older than the rows that derive from it.
  const isLost = !!tx.db.get("SELECT 1 FROM manifests WHERE id = ?", id);
  const delta = isLost ? undefined : findSmallestDelta(tx, series, source.manifest);
  writeManifestRow(tx.db, { id, series, ...delta ?? { base: null, entries: source.manifest.text } });
}

function findSmallestDelta(tx: Tx, series: string, manifest: Manifest): { base: string; entries: string } | undefined {
  const candidateIds = new Set([
    ...tx.db.values<string>(
      "SELECT id FROM manifests WHERE checkout = ? ORDER BY rowid DESC LIMIT ?",
      series,
      MAX_CANDIDATE_BASES,
    ),
    ...tx.db.values<string>("SELECT id FROM manifests ORDER BY rowid DESC LIMIT ?", MAX_CANDIDATE_BASES),
  ]);
  let closest: { base: string; entries: string } | undefined;
  let maxDifferenceCount = manifest.count * MAX_DELTA_RATIO;
  for (const candidateId of candidateIds) {
    const chain = listChain(tx, candidateId);
    if (!chain) continue;
    if (chain.length > MAX_CHAIN_LENGTH) chain.length = 1;
    const differences = resolveChain(tx, chain).diff(manifest, maxDifferenceCount);
    if (differences.length > maxDifferenceCount) continue;
    closest = { base: chain.at(-1)!.id, entries: serializeDelta(differences) };
    maxDifferenceCount = differences.length - 1;
    if (differences.length <= MAX_CANDIDATE_BASES) break;
  }
  return closest;
}

function serializeDelta(differences: ManifestDifference[]): string {
  return JSON.stringify(differences.map(({ path, after }) => [path, after ?? null]));
}
