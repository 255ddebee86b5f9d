import { assign, setup } from 'xstate';
import { effect } from '../effects.ts';
import { roundMachine } from '../round/machine.ts';
import type { UnitResult } from '../round/result.ts';
import type { RoundSpec } from '../round/spec.ts';
import type { AttemptVerdict } from './verdict.ts';

/** What the ledger says between attempts, and whether the user asked to go on past a kept result. */
export interface LedgerStanding {
  iteration: number;
  remaining: number;
  hasKept: boolean;
  explores: boolean;
}

export interface Proposals {
  spec: RoundSpec;
  ranking: UnitResult[];
}

export interface OptimizerContext {
  iteration: number;
  /** These three describe the attempt under way. The earlier ones are in the ledger. */
  spec: RoundSpec | null;
  ranking: UnitResult[];
  verdict: AttemptVerdict | null;
}

const specOf = ({ context }: { context: OptimizerContext }): RoundSpec => context.spec as RoundSpec;
const verdictOf = ({ context }: { context: OptimizerContext }): AttemptVerdict => context.verdict as AttemptVerdict;

/** A numeric campaign whose attempts are made by fleets: one round, one comparison and one record each. */
export const optimizerMachine = setup({
  types: { context: {} as OptimizerContext },
  actors: {
    verifyLedger: effect<undefined, LedgerStanding>(),
    prepareRound: effect<undefined, RoundSpec>(),
    beginAttempt: effect<RoundSpec, void>(),
    round: roundMachine,
    measureCandidates: effect<Proposals, AttemptVerdict>(),
    applyWinner: effect<AttemptVerdict, void>(),
    recordAttempt: effect<AttemptVerdict, void>(),
    completeCampaign: effect<undefined, void>(),
  },
  guards: {
    stopsAtFirstKept: (_, { hasKept, explores }: LedgerStanding) => hasKept && !explores,
    isBudgetSpent: (_, { remaining }: LedgerStanding) => remaining === 0,
    isConfirmedImprovement: ({ context }) => context.verdict?.decision === 'kept',
  },
}).createMachine({
  id: 'optimizer',
  context: { iteration: 0, spec: null, ranking: [], verdict: null },
  initial: 'verifying',
  states: {
    verifying: {
      invoke: {
        id: 'verify',
        src: 'verifyLedger',
        onDone: [
          { guard: { type: 'stopsAtFirstKept', params: ({ event }) => event.output }, target: 'completing' },
          { guard: { type: 'isBudgetSpent', params: ({ event }) => event.output }, target: 'completing' },
          { target: 'preparing', actions: assign({ iteration: ({ event }) => event.output.iteration }) },
        ],
      },
    },
    // Whatever can refuse the attempt comes before it is begun.
    preparing: {
      invoke: {
        id: 'prepare',
        src: 'prepareRound',
        onDone: { target: 'beginning', actions: assign({ spec: ({ event }) => event.output }) },
      },
    },
    beginning: { invoke: { id: 'begin', src: 'beginAttempt', input: specOf, onDone: 'proposing' } },
    proposing: {
      invoke: {
        id: 'round',
        src: 'round',
        input: specOf,
        onDone: { target: 'measuring', actions: assign({ ranking: ({ event }) => event.output.ranking }) },
      },
    },
    // The round has closed, so no unit competes with a measurement for the machine.
    measuring: {
      invoke: {
        id: 'measure',
        src: 'measureCandidates',
        input: ({ context }) => ({ spec: specOf({ context }), ranking: context.ranking }),
        onDone: { target: 'deciding', actions: assign({ verdict: ({ event }) => event.output }) },
      },
    },
    // Only a winner reaches the checkout, so a fleet's other attempts need no restore.
    deciding: { always: [{ guard: 'isConfirmedImprovement', target: 'applying' }, { target: 'recording' }] },
    applying: { invoke: { id: 'apply', src: 'applyWinner', input: verdictOf, onDone: 'recording' } },
    recording: {
      invoke: {
        id: 'record',
        src: 'recordAttempt',
        input: verdictOf,
        onDone: { target: 'verifying', actions: assign({ spec: null, ranking: [], verdict: null }) },
      },
    },
    completing: { invoke: { id: 'complete', src: 'completeCampaign', onDone: 'complete' } },
    complete: { type: 'final' },
  },
});
