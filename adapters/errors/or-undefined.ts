/** The result of a call whose failure means only that there is none. With `codes`, any other error is still thrown. */
export function orUndefined<Value>(call: () => Value, codes?: string[]): Value | undefined {
  try {
    return call();
  } catch (error) {
    if (codes && !codes.includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
    return undefined;
  }
}
