export interface Clock {
  /** Epoch milliseconds. */
  now(): number;
  /**
   * Calls `wake` once, never before `time` and never synchronously. Returns a function that cancels it. Nothing waits
   * for a notice, so a clock that skips ahead should not skip to one.
   */
  at(time: number, wake: () => void, isNotice?: boolean): () => void;
}
