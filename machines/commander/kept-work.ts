import type { StepInput } from '../proving/setup.ts';
import type { CampaignTask } from '../proving/task.ts';
import type { RoundContext } from '../round/fleet.ts';
import type { RoundSpec } from '../round/spec.ts';
import { progressAfter, type SquadOutcome } from '../supervisor/progress.ts';
import type { Barrier } from './context.ts';
import type { Squad, Wave } from './wave.ts';

/** A round that had been paid for when the plan was edited. */
export type OpenRound = Pick<RoundContext, 'units' | 'results'> & { spec: RoundSpec<CampaignTask> };

/** The step that a squad, or the commander, was in: a round, or an effect by its name. */
export type OpenStep = { round: OpenRound } | { effect: string; input: StepInput };

export interface KeptSquad extends Squad {
  open?: OpenStep;
  /** How it was blocked, if no successor has been minted yet. */
  blocked?: SquadOutcome;
  isCulled?: boolean;
}

/** The phase as an edit found it. */
export interface LeftPhase {
  barrier: Barrier;
  /** The tree of the latest checkpoint. */
  headTree: string;
  open?: OpenStep;
  running: KeptSquad[];
}

export interface KeptCandidate {
  tree: string;
  /** What it was written for. */
  contractRef: string;
  /** The tree that it was written on, if that is not the contract's input. */
  from?: string;
  round: string;
  unit: string;
  lineage?: string;
  wasCut?: true;
}

/** All that was paid for in one phase, under any version of the plan. None of it is proof of anything. */
export interface KeptWork extends Pick<LeftPhase, 'barrier' | 'open'> {
  squads: KeptSquad[];
  code: KeptCandidate[];
  harnesses: KeptCandidate[];
  /** The harness that was adopted. */
  harness: KeptCandidate | null;
  /** The rounds that the candidates were taken from. */
  rounds: string[];
  /** No evidence folder of the phase has this number, or a higher one. */
  serial: number;
}

/** Where each lineage stood. `settled` has the outcomes of the finalists, which the wave no longer holds. */
export function squadsOf(wave: Wave, running: KeptSquad[], settled: SquadOutcome[]): KeptSquad[] {
  const outcomes = [...wave.ungraded, ...wave.held.map(({ outcome }) => outcome), ...settled];
  const all: KeptSquad[] = [
    ...running,
    ...wave.queue,
    ...wave.deferred,
    ...outcomes.map((outcome) => ({
      lineage: outcome.place.lineage ?? '',
      generation: outcome.place.generation,
      progress: progressAfter(outcome),
      ...(outcome.status === 'blocked' && { blocked: outcome }),
    })),
    ...wave.culled.map((squad) => ({ ...squad, isCulled: true })),
  ];
  return all.filter((squad) => all.find(({ lineage }) => lineage === squad.lineage) === squad);
}
