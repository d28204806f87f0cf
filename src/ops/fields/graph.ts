import { EDGE_KINDS, type EdgeKind } from "../../code/graph/edge_kinds.ts";
import type { TraversalOptions } from "../../code/graph/queries/entries.ts";
import type { Page } from "../../store/lookup.ts";
import {
  enumField,
  type Field,
  integerField,
  lineField,
  listField,
  makeRequired,
  type Optional,
} from "../framework/fields.ts";
import type { FrontEnd } from "../framework/operation_context.ts";
import { PAGE, toPage } from "./common.ts";

/** An MCP page must fit in one response. */
const PAGE_SIZE = { model: 25, other: 500 };

export const NAME_SYNTAX_HELP =
  "A name may be qualified (Pool.close) or follow a path (src/pool.ts:close, src/pool.ts:12).";

export function nameField(description: string, positional: string, aliases: string[] = []): Field<string> {
  return makeRequired(lineField(description, { positional, aliases }));
}

type TraversalFields = typeof PAGE & { kind: Optional<EdgeKind[]>; max_depth: Optional<number> };

/** Finds the kind that `rawValue` names. Also accepts variants such as `call`, `inheritance` and `implementations`. */
function findEdgeKind<Kind extends string>(kinds: readonly Kind[], rawValue: string): Kind | undefined {
  const word = rawValue.toLowerCase().replace(/^inherit/, "extend");
  return kinds.find((kind) => word.startsWith(kind.slice(0, -1)));
}

export function buildTraversalFields(defaultKinds: string, defaultDepth: number): TraversalFields {
  return {
    kind: listField(
      enumField(`An edge to follow; the default is ${defaultKinds}`, EDGE_KINDS, {
        aliases: ["kinds"],
        find: findEdgeKind,
      }),
    ),
    max_depth: integerField(`Maximum traversal depth; the default is ${defaultDepth}`, {
      min: 1,
      max: 100,
      aliases: ["depth"],
    }),
    ...PAGE,
  };
}

export function toGraphPage(input: Partial<Page>, frontEnd: FrontEnd): Page {
  return toPage(input, frontEnd === "mcp" ? PAGE_SIZE.model : PAGE_SIZE.other);
}

export function buildTraversalOptions(
  input: Partial<Page> & { kind?: EdgeKind[]; max_depth?: number },
  frontEnd: FrontEnd,
  defaultDepth: number = 1,
): TraversalOptions {
  return { kinds: input.kind, maxDepth: input.max_depth ?? defaultDepth, ...toGraphPage(input, frontEnd) };
}
