import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 4;

/** A loop that lets timers fire while it runs. Synchronous file calls in slices are several times faster than promises. */
export async function forEachPaced<Item>(items: Iterable<Item>, visit: (item: Item) => unknown): Promise<void> {
  let sliceEnd = performance.now() + SLICE_MS;
  for (const item of items) {
    const work = visit(item);
    if (work instanceof Promise) await work;
    if (performance.now() < sliceEnd) continue;
    await setImmediate();
    sliceEnd = performance.now() + SLICE_MS;
  }
}

export async function mapPaced<Item, Result>(
  items: Iterable<Item>,
  convert: (item: Item) => Result,
): Promise<Result[]> {
  const results: Result[] = [];
  await forEachPaced(items, (item) => results.push(convert(item)));
  return results;
}
