/** Maps `items` in order, with at most `limit` calls in progress. After an error, it awaits those and starts no other. */
export async function mapConcurrently<Item, Result>(
  items: readonly Item[],
  limit: number,
  callback: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  const errors: unknown[] = [];
  const entries = items.entries();
  const runWorker = async (): Promise<void> => {
    for (const [index, item] of entries) {
      if (errors.length > 0) return;
      results[index] = await callback(item);
    }
  };
  await Promise.all(Array.from({ length: limit }, () => runWorker().catch((error) => errors.push(error))));
  if (errors.length > 0) throw errors[0];
  return results;
}
