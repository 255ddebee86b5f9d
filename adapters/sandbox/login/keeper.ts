/** Plain data, for the sidecar. */
export type Keeping = Record<string, never>;

/** Runs outside the sandbox for as long as the job does. What it returns is awaited once the job has ended. */
export async function keepLogin(_keeping: Keeping): Promise<() => Promise<void>> {
  return async () => {};
}
