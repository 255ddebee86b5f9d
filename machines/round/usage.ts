/** The tokens of a call, by what a provider charges for them. No token is in two kinds. */
export interface Usage {
  input: number;
  cacheRead: number;
  cacheWrite: number;
  output: number;
  /** Only where the program's own figure is real, as Claude's is for its own models. */
  dollars?: number;
}

/** Dollars for a million tokens. */
export type Price = Pick<Usage, 'input' | 'output'> & Partial<Pick<Usage, 'cacheRead' | 'cacheWrite'>>;
