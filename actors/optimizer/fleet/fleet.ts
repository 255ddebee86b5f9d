import type { RoundClock } from '../../../machines/arbiter/machine.ts';
import type { Noise } from '../../../machines/optimizer/comparison.ts';
import type { OptimizerEvent } from '../../../machines/optimizer/events.ts';
import type { Expectation } from '../../../machines/round/tally.ts';
import type { Effects } from '../../host/effects.ts';
import type { Vault } from '../../ports/vault.ts';
import type { Worker } from '../../ports/worker.ts';
import type { EvidenceFolder } from '../../records/evidence.ts';
import type { Ledger } from '../ledger.ts';

/** The task of one attempt's round. */
export interface OptimizeTask {
  iteration: number;
  /** The current best source. */
  tree: string;
  /** What the guard reported on it, which no candidate may undercut. */
  expect: Expectation;
  noise: Noise;
  /** One run of each command on it, in a workspace. */
  trial?: { metric: number; metricMs: number; guardMs: number };
}

/** All that the effects of `optimize run` share. */
export interface Fleet {
  evidence: EvidenceFolder;
  vault: Vault;
  worker: Worker;
  effects: Effects<OptimizerEvent>;
  /** Reads the ledger afresh. The run holds its lock. */
  ledger(): Ledger;
  roundClock: RoundClock;
  timeoutMs: number;
}
