import { getByteLength, truncateToBytes } from "../../text/format.ts";

export function computeJsonBytes(value: unknown): number {
  return getByteLength(JSON.stringify(value));
}

const BYTES_PER_ITEM = 200;
const RETRIEVAL_PATH = "snapshot.retrieval";
/** The bytes added to a response by listing RETRIEVAL_PATH as truncated. */
const RETRIEVAL_PATH_BYTES = 50;

/** Truncates `result` to `maxBytes`. A claim drops retrieval results first, from the end, to keep task and rules. */
export function truncateResult(result: object, maxBytes: number): { value: object; cut: string[] } {
  const { snapshot } = result as { snapshot?: { retrieval: unknown[] } | null };
  if (!snapshot?.retrieval.length) return truncateJson(result, maxBytes);
  const retrieval = [...snapshot.retrieval];
  const reducedResult = { ...result, snapshot: { ...snapshot, retrieval } };
  let excessBytes = computeJsonBytes(result) - maxBytes + RETRIEVAL_PATH_BYTES;
  while (excessBytes > 0 && retrieval.length > 0) excessBytes -= computeJsonBytes(retrieval.pop());
  const { value, cut: truncatedPaths } = truncateJson(reducedResult, maxBytes - RETRIEVAL_PATH.length);
  return { value, cut: [RETRIEVAL_PATH, ...truncatedPaths] };
}

/**
 * Returns a copy of `value` that fits in `maxBytes` and has the same structure. Binary search finds the largest limit,
 * shared by all strings and arrays, that fits, so only large values are truncated. `cut` lists their paths.
 */
function truncateJson<Value>(value: Value, maxBytes: number): { value: Value; cut: string[] } {
  let best = truncateValues(value, 0);
  for (let low = 1, high = maxBytes * BYTES_PER_ITEM; low <= high;) {
    const valueLimit = (low + high) >> 1;
    const attempt = truncateValues(value, valueLimit);
    if (computeJsonBytes(attempt) > maxBytes) high = valueLimit - 1;
    else [best, low] = [attempt, valueLimit + 1];
  }
  return best;
}

function truncateValues<Value>(root: Value, valueLimit: number): { value: Value; cut: string[] } {
  const truncatedPaths = new Set<string>();
  // Short strings (IDs, paths and timestamps) are useless if truncated.
  const maxStringBytes = Math.max(valueLimit, BYTES_PER_ITEM);
  const maxItems = Math.ceil(valueLimit / BYTES_PER_ITEM);
  const copyTruncated = (value: unknown, path: string): unknown => {
    if (typeof value === "string") {
      const prefix = truncateToBytes(value, maxStringBytes);
      return prefix.length === value.length ? value : (truncatedPaths.add(path), `${prefix}…`);
    }
    if (Array.isArray(value)) {
      if (value.length > maxItems) truncatedPaths.add(path);
      return value.slice(0, maxItems).map((item) => copyTruncated(item, `${path}[]`));
    }
    if (typeof value !== "object" || value === null) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [key, copyTruncated(item, path ? `${path}.${key}` : key)]),
    );
  };
  return { value: copyTruncated(root, "") as Value, cut: [...truncatedPaths] };
}
