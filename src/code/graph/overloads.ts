import type { Reference } from "../parse/facts.ts";
import { type GraphSymbol, listSiblings } from "./model/source_file.ts";

/** Whether `reference` may select `symbol` among its overloads, judging by the number of arguments. */
export function isSelectableOverload(symbol: GraphSymbol, { argumentCount }: Reference): boolean {
  if (argumentCount === undefined) return true;
  const acceptsArguments = ({ arity }: GraphSymbol): boolean =>
    !arity || (arity[0] <= argumentCount && argumentCount <= (arity[1] ?? Infinity));
  return acceptsArguments(symbol) || !listSiblings(symbol).some(acceptsArguments);
}
