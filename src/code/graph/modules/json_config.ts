import { parse } from "jsonc-parser";
import type { ModuleContext } from "./module_system.ts";

export type JsonObject = Record<string, unknown>;

export function asObject(value: unknown): JsonObject {
  return typeof value === "object" && value !== null ? value as JsonObject : {};
}

/** Returns all strings nested in `value`, in order. */
export function collectStrings(value: unknown): string[] {
  return typeof value === "string" ? [value] : Object.values(asObject(value)).flatMap(collectStrings);
}

/** Reads the JSONC file at `path` (comments and trailing commas allowed). Returns `{}` if it cannot be read. */
export function readConfig(graph: ModuleContext, path: string): JsonObject {
  try {
    return asObject(parse(graph.index.readText(path)));
  } catch {
    return {};
  }
}

/** Maps `specifier` through a `paths` or `exports` table, by exact key or else by the longest matching pattern. */
export function mapSpecifier(table: JsonObject, specifier: string): string[] {
  if (Object.hasOwn(table, specifier)) return collectStrings(table[specifier]);
  const [best] = Object.keys(table).map((key) => key.split("*"))
    .filter(([start, end]) =>
      end !== undefined && specifier.startsWith(start) && specifier.slice(start.length).endsWith(end)
    )
    .sort(([left], [right]) => right.length - left.length);
  if (!best) return [];
  const matched = specifier.slice(best[0].length, specifier.length - best[1].length);
  return collectStrings(table[best.join("*")]).map((target) => target.replaceAll("*", () => matched));
}
