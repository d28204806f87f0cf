import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { changeCount } from "./changes.ts";
import { type CheckoutReference, subscribeToCheckout } from "./checkout_changes.ts";
import { type ApiName, type ApiResult, type Arguments, buildQueryPath, fetchResult } from "./client.ts";

const MAX_CACHED_RESULTS = 50;

export interface Query<Result> {
  /** While the query for new arguments is loading, this is the result for the previous arguments. */
  data?: Result;
  error?: Error;
  isLoading: boolean;
}

/** LRU cache of results by request path. A cached result is displayed while it is fetched again. */
const resultCache = new Map<string, unknown>();

export interface QueryOptions {
  /** Whether to refetch when the database changes. The default is true. */
  live?: boolean;
  /** Refetches when the files of this checkout change. Set it for every result that depends on files. */
  checkout?: CheckoutReference;
}

/** Runs a read operation and keeps its result current. Does nothing if input is undefined. */
export function useQuery<Name extends ApiName>(
  name: Name,
  input: Arguments<Name> | undefined,
  options?: QueryOptions,
): Query<ApiResult<Name>> {
  return useResource(input && buildQueryPath(name, input), options);
}

/** Like useQuery, for any path under /api. */
export function useResource<Result>(
  path: string | undefined,
  { live = true, checkout }: QueryOptions = {},
): Query<Result> {
  const [response, setResponse] = useState<{ path?: string; data?: unknown; error?: Error }>({});
  const refreshRef = useRef<() => void>(undefined);

  useLayoutEffect(() => {
    if (!path) return setResponse({});
    let isActive = true;
    let isFetching = false;
    let isOutdated = false;
    // Changes that arrive during a fetch are coalesced into one more fetch.
    const refreshResult = async (): Promise<void> => {
      isOutdated = isFetching;
      if (isFetching || !isActive) return;
      isFetching = true;
      const outcome = await fetchResult(path).then(
        (data) => ({ data: cacheResult(path, data) }),
        (error) => ({ error }),
      );
      if (isActive) {
        setResponse((previous) =>
          previous.path === path && "data" in outcome && previous.data === outcome.data
            ? previous
            : { path, ...outcome }
        );
      }
      isFetching = false;
      if (isOutdated) refreshResult();
    };
    refreshRef.current = refreshResult;
    const unsubscribe = live ? changeCount.subscribe(refreshResult) : void refreshResult();
    return () => {
      isActive = false;
      unsubscribe?.();
    };
  }, [path]);
  const watchedCheckout = path ? checkout : undefined;
  useLayoutEffect(() => watchedCheckout && subscribeToCheckout(watchedCheckout, () => refreshRef.current!()), [
    JSON.stringify(watchedCheckout),
  ]);

  if (!path) return { isLoading: false };
  const isCurrent = response.path === path;
  const data = resultCache.get(path) ?? (isCurrent || !response.error ? response.data : undefined);
  return {
    data: data as Result | undefined,
    error: isCurrent ? response.error : undefined,
    isLoading: !isCurrent,
  };
}

/** Caches the result of a read operation. An error is left for the useQuery that follows to display. */
export async function prefetchQuery<Name extends ApiName>(name: Name, input: Arguments<Name>): Promise<void> {
  const path = buildQueryPath(name, input);
  await fetchResult(path).then((data) => cacheResult(path, data), () => undefined);
}

/** Returns the cached object if it equals result, so that a change elsewhere does not render the page again. */
function cacheResult(path: string, result: unknown): unknown {
  const cachedResult = resultCache.get(path);
  const data = cachedResult && JSON.stringify(cachedResult) === JSON.stringify(result) ? cachedResult : result;
  resultCache.delete(path);
  resultCache.set(path, data);
  if (resultCache.size > MAX_CACHED_RESULTS) resultCache.delete(resultCache.keys().next().value!);
  return data;
}
