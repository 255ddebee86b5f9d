import { assign } from 'xstate';
import { afterCodeRound } from '../proving/code-rounds.ts';
import { codeTaskOf } from '../proving/task.ts';
import { type Candidate, crown, hasGreen } from '../proving/work.ts';
import type { RoundOutcome } from '../round/spec.ts';
import {
  beforeSettingAside,
  beforeStopping,
  blockedBecause,
  codeRound,
  diagnosis,
  gate,
  record,
  refutation,
  repairing,
  repairOrBlock,
  review,
  round,
  squadInput,
  unreviewed,
  withdrawing,
} from './commissions.ts';
import { stepInputOf } from './context.ts';
import { type Ending, rivalsOf } from './progress.ts';
import { supervisorSetup } from './setup.ts';
import type { Step } from './steps.ts';

/** The steps that a squad can be cut, handed over or blocked at. */
const RESUMABLE_STEPS: Step[] = ['context', 'generate', 'score', 'judge', 'integrate', 'gate', 'refute'];

const enter = (step: Step) => ({ type: 'enterStep', params: step }) as const;

/** One lineage in one phase, in the twelve steps of campaign law. */
export const supervisorMachine = supervisorSetup.createMachine({
  id: 'supervisor',
  context: ({ input }) => ({
    ...input,
    sl: { startedAt: null, now: 0, waitedMs: 0, tokens: 0, rounds: 0 },
    worstCaseMs: null,
    ending: null,
    reportRef: null,
  }),
  initial: 'starting',
  on: { DISMISS: { actions: 'dismissFindings' } },
  states: {
    starting: {
      always: [
        ...RESUMABLE_STEPS.map((step) => ({ guard: { type: 'stoodAt', params: step } as const, target: step })),
        'preflight',
      ],
    },

    preflight: {
      entry: enter('preflight'),
      invoke: {
        id: 'preflight',
        src: 'checkPreflight',
        input: ({ context }) => stepInputOf(context, 'preflight'),
        onDone: { target: 'budget', actions: record(() => ({})) },
      },
    },

    budget: { entry: [enter('budget'), 'computeWorstCase'], always: 'context' },

    context: {
      entry: enter('context'),
      initial: 'deciding',
      states: {
        deciding: {
          always: [
            { guard: 'wantsRecon', target: 'scouting' },
            { guard: 'hasBrief', target: '#supervisor.fitness' },
            'briefing',
          ],
        },
        briefing: {
          invoke: {
            id: 'brief',
            src: 'writeBrief',
            input: squadInput('brief'),
            onDone: {
              target: 'deciding',
              actions: record(({ guidanceRef, wantsRecon }, { recon }) => ({
                guidanceRef,
                recon: recon ?? (wantsRecon ? 'wanted' : null),
              })),
            },
          },
        },
        scouting: {
          ...round('recon', ({ guidanceRef }) => ({ type: 'recon', guidanceRef: guidanceRef as string }), {
            target: 'deciding',
            actions: record<RoundOutcome>(({ key }) => ({ recon: { round: key }, guidanceRef: null })),
          }),
          // It is an SL's first round, so there is nothing to hand over yet.
          always: [],
        },
      },
    },

    fitness: {
      entry: enter('fitness'),
      invoke: {
        id: 'fitness',
        src: 'adoptFitness',
        input: ({ context }) => stepInputOf(context, 'fitness'),
        onDone: { target: 'generate', actions: record(({ medianRule }) => ({ medianRule })) },
      },
    },

    generate: { entry: enter('generate'), ...codeRound('generate', 'score') },

    score: {
      entry: enter('score'),
      initial: 'deciding',
      states: {
        deciding: {
          always: [
            { guard: 'hasGreenCandidate', target: '#supervisor.judge' },
            ...repairOrBlock('No candidate was green'),
          ],
        },
        diagnosing: diagnosis,
        repairing,
        reconsidering: beforeStopping,
        withdrawing,
      },
    },

    judge: {
      entry: enter('judge'),
      initial: 'deciding',
      states: {
        deciding: {
          always: [
            { guard: 'hasOneFinalist', target: '#supervisor.integrate', actions: 'acceptOnlyFinalist' },
            'comparing',
          ],
        },
        comparing: review(
          'judge',
          ({ finalists }) => ({
            type: 'compare',
            round: (finalists[0] as Candidate).round,
            trees: finalists.map(({ tree }) => tree),
          }),
          { target: 'selecting', change: () => ({}) },
          unreviewed('judge'),
        ),
        selecting: {
          invoke: {
            id: 'select',
            src: 'selectChampion',
            input: squadInput('selection'),
            onDone: {
              target: '#supervisor.integrate',
              actions: record(({ champion, ranked, override, integrationRef }, { guidanceRef }) => ({
                ...crown(champion),
                finalists: ranked,
                selection: { compared: true, override, wantsIntegration: integrationRef !== null },
                guidanceRef: integrationRef ?? guidanceRef,
              })),
            },
          },
        },
      },
    },

    // A scored candidate is already a whole tree, so applying it takes no work.
    integrate: {
      entry: enter('integrate'),
      initial: 'deciding',
      states: {
        deciding: { always: [{ guard: 'wantsIntegration', target: 'integrating' }, '#supervisor.gate'] },
        integrating: round(
          'integrate',
          (progress) =>
            codeTaskOf(
              progress,
              true,
              rivalsOf(progress).map(({ tree }) => tree),
            ),
          {
            target: '#supervisor.gate',
            actions: record<RoundOutcome>((outcome, progress) =>
              hasGreen(outcome) ? { ...afterCodeRound(progress, outcome), finalists: progress.finalists } : {},
            ),
          },
        ),
      },
    },

    gate: {
      entry: enter('gate'),
      initial: 'deciding',
      states: {
        deciding: {
          always: [
            { guard: 'isUngated', target: 'running' },
            { guard: 'isGateGreen', target: '#supervisor.evidence' },
            { guard: 'hasRunnerUp', target: 'running', actions: 'crownRunnerUp' },
            ...repairOrBlock('The gate is red'),
          ],
        },
        running: gate(() => 'local', 'deciding'),
        diagnosing: diagnosis,
        repairing,
        reconsidering: beforeStopping,
        withdrawing,
      },
    },

    evidence: {
      entry: enter('evidence'),
      invoke: {
        id: 'evidence',
        src: 'writeReport',
        input: ({ context }) => ({
          ...squadInput('evidence')({ context }),
          ending: null,
          worstCaseMs: context.worstCaseMs,
        }),
        onDone: { target: 'refute', actions: record(() => ({})) },
      },
    },

    refute: {
      entry: enter('refute'),
      initial: 'deciding',
      states: {
        deciding: {
          always: [
            { guard: 'isUnrefuted', target: 'reviewing' },
            { guard: 'isBeyondRepair', target: 'reconsidering' },
            { guard: 'hasOpenFinding', target: 'ruling' },
            { guard: 'hasOnlyMergedFindings', target: 'reproducing' },
            { guard: 'hasNoUpheldFinding', target: '#supervisor.report' },
            { guard: 'isUnderRepairCap', target: 'repairing' },
            blockedBecause('A finding stands unrepaired, and the repair rounds are spent.'),
          ],
        },
        ...refutation('refute', unreviewed('refute')),
        reconsidering: beforeSettingAside,
      },
    },

    report: {
      initial: 'gating',
      states: {
        gating: { entry: enter('report'), ...gate(() => 'local', 'concluding') },
        concluding: { always: [{ guard: 'isProven', target: 'writing', actions: 'complete' }, '#supervisor.gate'] },
        writing: {
          invoke: {
            id: 'report',
            src: 'writeReport',
            input: ({ context }) => ({
              ...squadInput('report')({ context }),
              ending: context.ending,
              worstCaseMs: context.worstCaseMs,
            }),
            onDone: {
              target: '#supervisor.released',
              actions: assign({ reportRef: ({ event }) => event.output.reportRef }),
            },
          },
        },
      },
    },

    released: { type: 'final' },
  },
  output: ({ context: { ending, place, progress, reportRef } }) => ({
    ...(ending as Ending),
    place,
    progress,
    reportRef,
  }),
});
