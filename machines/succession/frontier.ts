export const FRONTIER_VERSION = 1;

/** How many successors in a row may move nothing. */
export const UNMOVED_LIMIT = 3;

/** What a successor is measured against. A higher metric is better. */
export interface Standing {
  step: number;
  passed: number;
  metric: number | null;
}

export interface Claim {
  text: string;
  reference: string;
}

export interface SettledRun {
  id: string;
  generation: number;
  closed: boolean;
  standing: Standing | null;
  /** The reference that a successor branches from. Without one the run is deferred. */
  state: string | null;
  banked: Claim[];
  ruledOut: Claim[];
}

/** Best first. */
export type Grade = 'closed' | 'advanced' | 'ruled-out' | 'unmoved';
export type Decision = 'closed' | 'retired' | 'minted' | 'deferred' | 'paused' | 'exhausted';

export interface Successor {
  generation: number;
  /** The id of the run that it follows. */
  parent: string;
  state: string;
}

export interface GradedRun {
  id: string;
  generation: number;
  grade: Grade;
  decision: Decision;
  successor: Successor | null;
  reason: string;
}

/** All that one arm knows. */
export interface Frontier {
  version: typeof FRONTIER_VERSION;
  arm: string;
  objective: string;
  banked: Claim[];
  ruledOut: Claim[];
  /** Stored claims whose reference has stopped resolving. They count for nothing until it resolves again. */
  lapsed: { banked: Claim[]; ruledOut: Claim[] };
  /** The arm's newest generation, which may not have run yet. */
  generation: number;
  unmovedStreak: number;
  /** The highest standing so far. */
  snapshot: Standing | null;
  /** What the next successor branches from. */
  best: { state: string; standing: Standing | null } | null;
  /** Oldest first. */
  runs: GradedRun[];
}

export const emptyFrontier = (arm: string, objective: string): Frontier => ({
  version: FRONTIER_VERSION,
  arm,
  objective,
  banked: [],
  ruledOut: [],
  lapsed: { banked: [], ruledOut: [] },
  generation: 0,
  unmovedStreak: 0,
  snapshot: null,
  best: null,
  runs: [],
});

/** Tests first, then the metric, then the step. One strict order, so no cycle of trade-offs can pass for progress. */
export function beats(standing: Standing | null, other: Standing | null): boolean {
  if (!standing || !other) return standing !== null;
  if (standing.passed !== other.passed) return standing.passed > other.passed;
  if (standing.metric !== other.metric) return (standing.metric ?? -Infinity) > (other.metric ?? -Infinity);
  return standing.step > other.step;
}
