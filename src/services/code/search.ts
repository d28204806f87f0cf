import { withFreshIndex } from "../../code/index/location.ts";
import { searchCode } from "../../code/ranking/search.ts";
import type { SearchResults } from "../../code/ranking/snippets/results.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import { getIndexLocation, type QueryScope } from "./location.ts";

/** Caps `offset + limit`. Ranking adds extra candidates to the limit, and the sum must be a safe integer. */
const MAX_RESULT_COUNT = 2 ** 31;

export interface SearchRequest {
  query: string;
  limit: number;
  offset: number;
  paths?: string[];
  languages?: string[];
}

export function searchCheckout(
  context: ServiceContext,
  scope: QueryScope,
  { query, limit, offset, paths, languages }: SearchRequest,
): Promise<SearchResults> {
  return withFreshIndex(getIndexLocation(context, scope), async (index) => {
    const isIncluded = (paths || languages) &&
      await (await import("./filter.ts")).buildPathFilter(scope.directory, index, paths, languages);
    const searchResults = searchCode(index, { query, limit: Math.min(offset + limit, MAX_RESULT_COUNT), isIncluded });
    return { ...searchResults, results: searchResults.results.slice(offset) };
  });
}
