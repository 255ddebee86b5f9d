/** Shares the latest results by key. A failure is not kept. */
export function createRecent<Value>(capacity = 64): (key: unknown[], compute: () => Promise<Value>) => Promise<Value> {
  const results = new Map<string, Promise<Value>>();
  return (parts, compute) => {
    const key = JSON.stringify(parts);
    const result =
      results.get(key) ??
      compute().catch((error) => {
        results.delete(key);
        throw error;
      });
    results.delete(key);
    results.set(key, result);
    const [oldest = ''] = results.keys();
    if (results.size > capacity) results.delete(oldest);
    return result;
  };
}
