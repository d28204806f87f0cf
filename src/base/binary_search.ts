/** Returns the number of leading `items` that satisfy `predicate`. All items that satisfy it must come first. */
export function findPartitionPoint<Item>(items: readonly Item[], predicate: (item: Item) => boolean): number {
  let low = 0;
  let high = items.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (predicate(items[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}
