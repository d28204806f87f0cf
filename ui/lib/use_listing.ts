import { useDebouncedValue } from "./use_debounced_value.ts";
import { type PageLimit, usePageLimit, useParameters } from "./use_parameters.ts";

const PAGE_SIZE = 50;

export interface Listing<Choice> extends PageLimit {
  /** The selected tab, as the array that list operations accept. */
  filter?: Choice[];
  /** The debounced search text. */
  searchText?: string;
}

/** Returns the query state of a page with tabs, search and "Show more". `parameter` is the tab's URL parameter. */
export function useListing<Choice extends string>(parameter: string, pageSize: number = PAGE_SIZE): Listing<Choice> {
  const { [parameter]: choice, q } = useParameters().parameters;
  return {
    filter: choice ? [choice as Choice] : undefined,
    searchText: useDebouncedValue(q?.trim() || undefined),
    ...usePageLimit(pageSize),
  };
}
