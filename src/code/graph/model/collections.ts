/** Returns the value of `key` in `map`, calling `compute` and storing its result on a cache miss. */
export function getOrCompute<Key, Value>(map: Map<Key, Value>, key: Key, compute: (key: Key) => Value): Value {
  const cachedValue = map.get(key);
  if (cachedValue !== undefined || map.has(key)) return cachedValue as Value;
  const value = compute(key);
  map.set(key, value);
  return value;
}

/** Returns the first non-empty result of `find`. Later items are not evaluated. */
export function findFirstNonEmpty<Item, Result>(items: Iterable<Item>, find: (item: Item) => Result[]): Result[] {
  for (const item of items) {
    const found = find(item);
    if (found.length > 0) return found;
  }
  return [];
}

export function removeDuplicates<Item>(items: Item[]): Item[] {
  return items.length < 2 ? items : [...new Set(items)];
}

/** Yields the items of `start` and every item reachable from them, in breadth-first order, each once. */
export function* traverseBreadthFirst<Item>(
  start: Iterable<Item>,
  getSuccessors: (item: Item) => Iterable<Item>,
): Generator<Item> {
  const seen = new Set(start);
  for (const item of seen) {
    yield item;
    for (const successor of getSuccessors(item)) seen.add(successor);
  }
}

/** Returns `start` and every item reachable from it in post-order. Iterative, since depth may exceed the call stack. */
export function traversePostOrder<Item>(start: Item, getSuccessors: (item: Item) => Item[]): Item[] {
  const seen = new Set([start]);
  const stack = [{ item: start, rest: getSuccessors(start).values() }];
  const postOrder: Item[] = [];
  while (stack.length > 0) {
    const item = stack.at(-1)!.rest.find((successor) => !seen.has(successor));
    if (item === undefined) {
      postOrder.push(stack.pop()!.item);
    } else {
      seen.add(item);
      stack.push({ item, rest: getSuccessors(item).values() });
    }
  }
  return postOrder;
}
