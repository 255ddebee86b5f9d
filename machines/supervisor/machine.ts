import { assign } from 'xstate';
import {
  blockedBecause,
  championTree,
  codeRound,
  diagnosis,
  fleetRound,
  localGate,
  record,
  reviewRound,
  squadErrand,
} from './commissions.ts';
import { codeTaskOf, errandOf } from './context.ts';
import type { Ending, Progress } from './progress.ts';
import { supervisorSetup } from './setup.ts';
import type { Step } from './steps.ts';
import { afterCodeRound, afterRulings, crown, finalistsOf } from './work.ts';

/** The steps that commission rounds, which are the only ones that a squad can be cut or handed over at. */
const RESUMABLE_STEPS: Step[] = ['context', 'generate', 'score', 'judge', 'integrate', 'gate', 'refute'];

const enter = (step: Step) => ({ type: 'enterStep', params: step }) as const;

const lastRound = (progress: Progress): string => progress.rounds.at(-1)?.key ?? '';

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
        input: ({ context }) => errandOf(context, 'preflight'),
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
            input: squadErrand('brief'),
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
          ...fleetRound(
            'recon',
            ({ guidanceRef }) => ({ type: 'recon', guidanceRef: guidanceRef ?? '' }),
            'deciding',
            ({ key }) => ({ recon: { round: key }, guidanceRef: null }),
          ),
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
        input: ({ context }) => errandOf(context, 'fitness'),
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
            { guard: 'isUnderRepairCap', target: 'diagnosing' },
            blockedBecause('No candidate was green, and the repair rounds are spent.'),
          ],
        },
        diagnosing: diagnosis,
        repairing: codeRound('repair', 'deciding'),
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
        comparing: reviewRound(
          'judge',
          ({ finalists }) => ({ type: 'compare', trees: finalists.map(({ tree }) => tree) }),
          {
            reviewed: 'selecting',
            again: 'deciding',
          },
        ),
        selecting: {
          invoke: {
            id: 'select',
            src: 'selectChampion',
            input: squadErrand('selection'),
            onDone: {
              target: '#supervisor.integrate',
              actions: record(({ champion, override, integrationRef }, { guidanceRef }) => ({
                ...crown(champion),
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
        integrating: fleetRound(
          'integrate',
          (progress) =>
            codeTaskOf(progress, {
              guidanceRef: progress.guidanceRef,
              rivals: progress.finalists.map(({ tree }) => tree).filter((tree) => tree !== championTree(progress)),
              gated: true,
            }),
          '#supervisor.gate',
          (outcome, progress) => (finalistsOf(outcome).length > 0 ? afterCodeRound(progress, outcome) : {}),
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
            { guard: 'isUnderRepairCap', target: 'diagnosing' },
            blockedBecause('The gate is red, and the repair rounds are spent.'),
          ],
        },
        running: localGate('deciding'),
        diagnosing: diagnosis,
        repairing: codeRound('repair', 'deciding'),
      },
    },

    evidence: {
      entry: enter('evidence'),
      invoke: {
        id: 'evidence',
        src: 'writeReport',
        input: ({ context }) => ({
          ...squadErrand('evidence')({ context }),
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
            { guard: 'hasOpenFinding', target: 'ruling' },
            { guard: 'hasNoUpheldFinding', target: '#supervisor.report' },
            { guard: 'isUnderRepairCap', target: 'repairing' },
            blockedBecause('A finding stands unrepaired, and the repair rounds are spent.'),
          ],
        },
        reviewing: reviewRound('refute', (progress) => ({ type: 'refute', tree: championTree(progress) }), {
          reviewed: 'reproducing',
          again: 'deciding',
        }),
        reproducing: {
          invoke: {
            id: 'reproduce',
            src: 'runReproducers',
            input: ({ context }) => ({
              ...errandOf(context, 'reproducers'),
              round: lastRound(context.progress),
              tree: championTree(context.progress),
            }),
            onDone: {
              target: 'deciding',
              actions: record(({ findings }, progress) => ({
                ...afterRulings(progress, findings),
                refutation: lastRound(progress),
              })),
            },
          },
        },
        ruling: {
          invoke: {
            id: 'rule',
            src: 'ruleOnFindings',
            input: ({ context }) => ({ ...errandOf(context, 'rulings'), work: context.progress }),
            onDone: {
              target: 'deciding',
              actions: record(({ findings, guidanceRef }, progress) => ({
                ...afterRulings(progress, findings),
                guidanceRef,
              })),
            },
          },
        },
        repairing: codeRound('repair', 'deciding'),
      },
    },

    report: {
      initial: 'gating',
      states: {
        gating: { entry: enter('report'), ...localGate('concluding') },
        concluding: { entry: 'conclude', always: 'writing' },
        writing: {
          invoke: {
            id: 'report',
            src: 'writeReport',
            input: ({ context }) => ({
              ...squadErrand('report')({ context }),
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
