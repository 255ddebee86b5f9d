import type { CampaignStatus, Grant } from '../events.ts';
import type { RoundKind } from '../round/result.ts';
import type { RoundSpec, SpentBudget } from '../round/spec.ts';
import { type Errand, numbered, type SquadLimits, specOf, type TaskOrder } from '../supervisor/context.ts';
import { type Candidate, NO_WORK, type Work } from '../supervisor/work.ts';
import { type Contender, NO_WAVE, type Wave } from './wave.ts';

/** What only the user can give. No model's answer ever reaches these. */
export interface Authority {
  grants: Grant[];
  /** A yes to the plan that is waiting, and with `always` to any that the CMDR derives later. */
  approval: 'none' | 'once' | 'always';
  unpause: boolean;
  /** Replaces the plan's limit. */
  generations: number | null;
}

export interface CommanderInput {
  /** The user's plan, or null to derive one from the mission. */
  planRef: string | null;
  authority: Authority;
}

/** What the commander needs of a stored plan. */
export interface PlanFacts {
  ref: string;
  name: string;
  phaseCount: number;
  generations: number;
  limits: SquadLimits;
}

/** A proven commit: the base, or the latest checkpoint. */
export interface Head {
  commit: string;
  tree: string;
  /** The evidence folder of its green gate. */
  gateKey: string;
}

export interface PhaseFacts {
  /** Null during finalization. */
  id: string | null;
  contractRef: string;
  lineages: string[];
  needsHarness: boolean;
  wantsAdvisors: boolean;
  medianRule: boolean;
}

/** What the commander holds of the current phase. It is dropped at the checkpoint, so the snapshot does not grow. */
export interface Barrier {
  phase: PhaseFacts;
  serial: number;
  harness: { candidates: Candidate[]; reviewRound: string | null; objectionsRef: string | null; failures: number };
  wave: Wave;
  contenders: Contender[];
  work: Work;
  guidanceRef: string | null;
  /** The other finalists, while a synthesis is ordered. */
  synthesis: string[] | null;
  /** The advisor pair: not wanted, wanted, or the key of its round. */
  advice: null | 'wanted' | { round: string };
}

export interface Wait {
  status: Exclude<CampaignStatus, 'refused' | 'failed'>;
  message: string;
  /** The repair cap, not a budget, is what stopped it. */
  isBlocked?: true;
  /** The state that `RESUME` goes on in. */
  resumeAt: 'approving' | 'harness' | 'wave' | 'proving' | 'checkpointing' | 'pushing';
}

export interface CommanderContext extends CommanderInput {
  plan: PlanFacts | null;
  /** The plan has commands that the user has not seen. */
  needsApproval: boolean;
  head: Head;
  phaseIndex: number;
  /** Phases below this index have been offered for a split. */
  splitThrough: number;
  barrier: Barrier;
  /** Why the campaign waits, or last waited. */
  wait: Wait | null;
}

export const barrierOf = (phase: PhaseFacts): Barrier => ({
  phase,
  serial: 1,
  harness: { candidates: [], reviewRound: null, objectionsRef: null, failures: 0 },
  wave: NO_WAVE,
  contenders: [],
  work: NO_WORK,
  guidanceRef: null,
  synthesis: null,
  advice: phase.wantsAdvisors ? 'wanted' : null,
});

export const NO_BARRIER = barrierOf({
  id: null,
  contractRef: '',
  lineages: [],
  needsHarness: false,
  wantsAdvisors: false,
  medianRule: true,
});

export function planOf({ plan }: CommanderContext): PlanFacts {
  if (!plan) throw new Error('The commander has no plan yet.');
  return plan;
}

export const barrierFolder = (phase: string | null): string => (phase === null ? 'final' : `phases/${phase}/commander`);

export function commanderErrand({ barrier: { phase, serial } }: CommanderContext, name: string): Errand {
  const place = { ...(phase.id === null ? {} : { phase: phase.id }), generation: 0 };
  return { key: `${barrierFolder(phase.id)}/${numbered(serial, name)}`, contractRef: phase.contractRef, place };
}

export const commanderRound = (context: CommanderContext, kind: RoundKind, task: TaskOrder): RoundSpec =>
  specOf(commanderErrand(context, kind), kind, task, planOf(context).limits.clock, context.barrier.phase.medianRule);

export function waitForBudget(spent: SpentBudget | null, resumeAt: Wait['resumeAt']): Wait {
  return spent === 'window'
    ? { status: 'window-spent', message: 'The budget window is spent. Resuming opens the next one.', resumeAt }
    : {
        status: 'not-achieved',
        message: `The total of ${spent} is spent. Resume with --${spent} and a higher total to go on.`,
        resumeAt,
      };
}
