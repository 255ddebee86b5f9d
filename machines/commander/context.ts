import type { Finding } from '../proving/findings.ts';
import type { StepInput } from '../proving/setup.ts';
import { type Candidate, NO_WORK, type Work } from '../proving/work.ts';
import type { Place } from '../round/result.ts';
import type { SpentBudget } from '../round/spec.ts';
import { commanderFolder, numbered } from '../state-folder.ts';
import type { SquadLimits } from '../supervisor/context.ts';
import type { Choices } from './choices.ts';
import type { CampaignStatus, NextStep } from './events.ts';
import { type Finalist, NO_WAVE, type Wave } from './wave.ts';

export interface CommanderInput {
  /** The user's plan, or null to derive one from the mission. */
  planRef: string | null;
  choices: Choices;
  carried?: Carried;
  sequel?: Sequel;
}

/** Where a revision or a rebase takes up a campaign that was complete. */
export type Sequel = Pick<CommanderContext, 'plan' | 'head' | 'phaseIndex' | 'dismissed' | 'proven' | 'replay'>;

/** What the commander of an edited plan takes over from the one before it. */
export type Carried = { plan: PlanFacts } & Pick<
  CommanderContext,
  'planRef' | 'head' | 'phaseIndex' | 'splitThrough' | 'dismissed' | 'proven' | 'kept' | 'leftRef'
>;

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
  /** The trees of the commits after the base, up to this one. */
  checkpoints?: string[];
}

export interface PhaseFacts {
  /** Null during finalization. */
  id: string | null;
  contractRef: string;
  lineages: string[];
  needsHarness: boolean;
  /** By the plan, or later by the CMDR or for a synthesis. */
  wantsAdvisors: boolean;
  medianRule: boolean;
  /** The first free number in the commander's evidence folder, where that has been used before. */
  firstSerial?: number;
}

/** What the commander holds of the current phase. It is dropped at the checkpoint, so the snapshot does not grow. */
export interface Barrier {
  phase: PhaseFacts;
  serial: number;
  harness: { candidates: Candidate[]; reviewRound: string | null; objectionsRef: string | null; failures: number };
  wave: Wave;
  /** The wave's finalists that still stand. */
  finalists: Finalist[];
  work: Work;
  /** The other finalists, while a synthesis is ordered. */
  synthesis: string[] | null;
  /** The work from before an edit, once it has been scored again. */
  keptRef?: string;
}

export interface Wait {
  status: Exclude<CampaignStatus, 'refused' | 'failed'>;
  message: string;
  nextStep: NextStep;
  /** The repair cap, not a budget, is what stopped it. */
  isBlocked?: true;
  /** The state that `RESUME` goes on in. */
  resumeAt: 'approving' | 'harness' | 'wave' | 'proving' | 'checkpointing' | 'pushing';
}

export interface CommanderContext extends Omit<CommanderInput, 'carried' | 'sequel'> {
  plan: PlanFacts | null;
  /** The plan has commands that the user has not seen. */
  needsApproval: boolean;
  head: Head;
  phaseIndex: number;
  /** Phases below this index have been offered for a split. */
  splitThrough: number;
  barrier: Barrier;
  /** The findings that were rebutted or set aside on the way to the checkpoints. */
  dismissed?: Finding[];
  /** Those whose reproducers went from red to green, and stay in every later gate. */
  proven?: Finding[];
  /** The phase that an edit interrupted, until its work is listed in `kept`. */
  leftRef?: string;
  /** The records of work that has yet to be scored again, by the commander's folder in its phase. */
  kept?: Record<string, string>;
  /** The campaign has been finalized, and this is a revision or a rebase. */
  isSequel?: true;
  /** The record of a rebase, and how many of its steps are committed. */
  replay?: { ref: string; done: number; count: number };
  /** Why the campaign waits, or last waited. */
  wait: Wait | null;
}

export const barrierOf = (phase: PhaseFacts): Barrier => ({
  phase,
  serial: phase.firstSerial ?? 1,
  harness: { candidates: [], reviewRound: null, objectionsRef: null, failures: 0 },
  wave: NO_WAVE,
  finalists: [],
  work: NO_WORK,
  synthesis: null,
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

export const generationsOf = (context: CommanderContext): number =>
  context.choices.budgets.generations ?? planOf(context).generations;

export const barrierPlace = ({ barrier: { phase } }: CommanderContext): Place => ({
  ...(phase.id === null ? {} : { phase: phase.id }),
  generation: 0,
});

export function barrierInput(context: CommanderContext, name: string): StepInput {
  const { phase, serial } = context.barrier;
  const key = `${commanderFolder(phase.id)}/${numbered(serial, name)}`;
  return { key, contractRef: phase.contractRef, place: barrierPlace(context) };
}

export function waitForBudget(spent: SpentBudget | null, resumeAt: Wait['resumeAt']): Wait {
  return spent === 'window'
    ? {
        status: 'window-spent',
        message: 'The budget window is spent. Resuming opens the next one.',
        nextStep: 'resume',
        resumeAt,
      }
    : {
        status: 'not-achieved',
        message: `The limit on ${spent} leaves no room for another round. "campaign resume --${spent} N" goes on with a higher total.`,
        nextStep: spent === 'tokens' ? 'raise-tokens' : 'raise-calls',
        resumeAt,
      };
}

export const pendingPush = (cause: string): Wait => ({
  status: 'pending-checkpoint',
  message: `Every checkpoint is made, but not pushed. ${cause}`,
  nextStep: 'resume',
  resumeAt: 'pushing',
});
