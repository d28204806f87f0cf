import type { Tool as ToolDefinition } from "@modelcontextprotocol/server";
import type { FieldSyntax } from "../../ops/framework/fields.ts";
import { getCoreIndexUrl } from "../../system/runtime.ts";
import type { ToolSelection } from "./settings.ts";

/** What a hint needs in order to cite a listed tool. */
export interface ToolSignature {
  name: string;
  command: string;
  fields: Record<string, FieldSyntax>;
  listedArguments: string[];
}

/** The default tool set. The build derives it from the operations, so that a server loads only those that are called. */
export interface CoreIndex {
  signatures: ToolSignature[];
  definitions: ToolDefinition[];
}

export const DEFAULT_SELECTION: ToolSelection = { profile: "worker", tools: "core" };

/** Returns undefined if `selection` is not the default one, or when running from source. */
export function readCoreIndex({ profile, tools }: ToolSelection): CoreIndex | undefined {
  const url = getCoreIndexUrl();
  const isDefault = profile === DEFAULT_SELECTION.profile && tools === DEFAULT_SELECTION.tools;
  return url && isDefault ? JSON.parse(Deno.readTextFileSync(url)) : undefined;
}
