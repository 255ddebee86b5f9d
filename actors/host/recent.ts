export type Recent<Value> = (key: unknown[], compute: () => Promise<Value>) => Promise<Value>;

/** Shares the latest results by key, as many as weigh `capacity` together. A failure is not kept. */
export function createRecent<Value>(capacity = 64, weigh: (value: Value) => number = () => 1): Recent<Value> {
  const results = new Map<string, { result: Promise<Value>; weight: number }>();
  let total = 0;

  function keep(key: string, weight: number): void {
    const entry = results.get(key);
    if (!entry) return;
    total += weight - entry.weight;
    entry.weight = weight;
    for (const oldest of results.keys()) {
      if (total <= capacity) break;
      forget(oldest);
    }
  }

  function forget(key: string): void {
    total -= results.get(key)?.weight ?? 0;
    results.delete(key);
  }

  return (parts, compute) => {
    const key = JSON.stringify(parts);
    const known = results.get(key);
    const entry = known ?? { result: compute(), weight: 0 };
    results.delete(key);
    results.set(key, entry);
    if (!known)
      entry.result.then(
        (value) => keep(key, weigh(value)),
        () => forget(key),
      );
    return entry.result;
  };
}
