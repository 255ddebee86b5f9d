export interface Clock {
  /** Epoch milliseconds. */
  now(): number;
  /** Calls `wake` once, never before `time` and never synchronously. Returns a function that cancels it. */
  at(time: number, wake: () => void): () => void;
}
