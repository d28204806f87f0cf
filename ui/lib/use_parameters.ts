import { useLocation } from "preact-iso/router";
import { appendParameters, type Parameters } from "./links.ts";

export interface UrlState {
  parameters: Parameters;
  /** Returns the URL of another view of this page: the filters in changes are applied, and lists are one page long. */
  buildLink(changes: Parameters): string;
  /** Navigates to buildLink(changes), adding a history entry unless replace is true. */
  navigate(changes: Parameters, replace?: boolean): void;
  /** Records a change within the view, such as a longer list, keeping the history entry and the scroll position. */
  updateParameters(changes: Parameters): void;
}

/** Reads and updates the URL's query parameters, which hold the whole state of a view. */
export function useParameters(): UrlState {
  const { path, query, route } = useLocation();
  const filters = Object.fromEntries(Object.entries(query).filter(([name]) => !name.endsWith("limit")));
  const buildLink = (changes: Parameters): string => appendParameters(path, { ...filters, ...changes });
  return {
    parameters: query,
    buildLink,
    navigate: (changes, replace) => route(buildLink(changes), replace),
    updateParameters(changes): void {
      // The router clears history.state, which identifies the entry for scroll restoration.
      const { state } = history;
      route(appendParameters(path, { ...query, ...changes }), true);
      history.replaceState(state, "");
    },
  };
}

export interface PageLimit {
  limit: number;
  showMore(): void;
}

/** Returns the length of a list with "Show more". A page with several lists gives each its own `parameter`. */
export function usePageLimit(pageSize: number, parameter: `${string}limit` = "limit"): PageLimit {
  const { parameters, updateParameters } = useParameters();
  const requestedLimit = Number(parameters[parameter]);
  const limit = Number.isSafeInteger(requestedLimit) && requestedLimit > 0 ? requestedLimit : pageSize;
  return { limit, showMore: () => updateParameters({ [parameter]: `${limit + Math.max(limit, 2 * pageSize)}` }) };
}
