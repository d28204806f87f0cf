/** Yields `indexes` by descending `scores`, and then in ascending order. It sorts only as far as it is iterated. */
export function* iterateByScore(indexes: ArrayLike<number>, scores: Float64Array): Generator<number> {
  const heap = new Uint32Array(indexes);
  const precedes = (a: number, b: number): boolean => scores[a] > scores[b] || (scores[a] === scores[b] && a < b);
  const siftDown = (position: number, length: number): void => {
    const index = heap[position];
    for (let child; (child = 2 * position + 1) < length; position = child) {
      if (child + 1 < length && precedes(heap[child + 1], heap[child])) child++;
      if (!precedes(heap[child], index)) break;
      heap[position] = heap[child];
    }
    heap[position] = index;
  };
  for (let position = (heap.length >> 1) - 1; position >= 0; position--) siftDown(position, heap.length);
  for (let length = heap.length; length > 0;) {
    yield heap[0];
    heap[0] = heap[--length];
    siftDown(0, length);
  }
}
