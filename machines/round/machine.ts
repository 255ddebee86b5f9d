import { assertEvent, assign, enqueueActions, sendTo, setup } from 'xstate';
import { arbiterMachine } from '../arbiter/machine.ts';
import { effect, reporter } from '../effects.ts';
import type { RoundEvent } from './events.ts';
import {
  entryInTime,
  fleetState,
  isEveryUnitScored,
  moveUnit,
  type RoundContext,
  UNIT_TOKEN_LIMIT,
  unfinishedUnits,
} from './fleet.ts';
import type { CloseInput, RoundMachineEvent, ScoreInput, SignalInput, UnitInput } from './protocol.ts';
import { isGreen, rankResults } from './ranking.ts';
import type { UnitResult } from './result.ts';
import { ROSTERS, tierOf } from './roster.ts';
import type { RoundOutcome, RoundSpec, SpentBudget } from './spec.ts';

const signalOf = ({ context: { spec, pass, warnedAt } }: { context: RoundContext }): SignalInput => ({
  spec,
  pass,
  warnedAt,
});

const BEFORE_ANY_SIGNAL = {
  ARMED: { target: 'armed', actions: 'recordPass' },
  WARN: { target: 'expiring', actions: 'recordWarning' },
} as const;

/** One fleet on one prompt. Every kind of round is this machine with another spec. */
export const roundMachine = setup({
  types: {
    emitted: {} as RoundEvent,
    context: {} as RoundContext,
    events: {} as RoundMachineEvent,
    input: {} as RoundSpec,
    output: {} as RoundOutcome,
  },
  actors: {
    arbiter: arbiterMachine,
    openRound: effect<RoundSpec, { refusedBy: SpentBudget | null; at: number }>(),
    runUnit: reporter<UnitInput>(),
    scoreUnit: reporter<ScoreInput>(),
    workMeanwhile: reporter<RoundSpec>(),
    signalUnits: effect<SignalInput, void>(),
    closeRound: effect<CloseInput, { ranking: UnitResult[]; at: number }>(),
  },
  guards: {
    isOverBudget: (_, refusedBy: SpentBudget | null) => refusedBy !== null,
    isEveryUnitScored: ({ context }) => isEveryUnitScored(context),
  },
  actions: {
    launchUnits: enqueueActions(({ context: { spec }, enqueue }) => {
      const { key: round, kind, place, roster } = spec;
      enqueue.emit({ type: 'round.started', round, kind, place, roster });
      for (const { unit } of ROSTERS[roster])
        enqueue.spawnChild('runUnit', { id: `unit-${unit}`, input: { spec, unit } });
      if (kind === 'refute') enqueue.spawnChild('workMeanwhile', { id: 'meanwhile', input: spec });
    }),
    followUnit: enqueueActions(({ context, event, enqueue }) => {
      assertEvent(event, 'UNIT_MOVED');
      const { unit, state, at } = event;
      const round = context.spec.key;
      if (state === 'launching' && context.cutoff !== null && at > context.cutoff)
        enqueue.assign({ overtime: { from: context.cutoff, to: at } });
      if (context.units[unit] === state) return;
      enqueue.assign(moveUnit(context, unit, state, at));
      if (state === 'running') enqueue.emit({ type: 'unit.started', round, unit, at });
      if (state === 'held') enqueue.emit({ type: 'unit.held', round, unit });
    }),
    tellFleet: sendTo('arbiter', ({ context, event }) => {
      assertEvent(event, ['UNIT_MOVED', 'UNIT_RETURNED']);
      const fleet = fleetState(context);
      const at = fleet === 'running' ? context.launchedAt : (context.heldSince ?? event.at);
      return { type: 'FLEET', fleet, at, startsAnew: event.type === 'UNIT_MOVED' && event.state === 'launching' };
    }),
    scoreEntry: enqueueActions(({ context, event, enqueue }) => {
      assertEvent(event, 'UNIT_RETURNED');
      const { unit, at, tokens, dropped } = event;
      const { spec } = context;
      const oversized = event.contextTokens > UNIT_TOKEN_LIMIT;
      enqueue.stopChild(`unit-${unit}`);
      enqueue.stopChild(`cut-${unit}`);
      enqueue.assign({
        ...moveUnit(context, unit, 'scoring', at),
        oversized: oversized ? [...context.oversized, unit] : context.oversized,
      });
      enqueue.emit({ type: 'unit.returned', round: spec.key, unit, at, tokens, oversized, dropped });
      enqueue.spawnChild('scoreUnit', {
        id: `score-${unit}`,
        input: { spec, unit, entry: entryInTime(context, event), dropped },
      });
    }),
    recordScore: enqueueActions(({ context, event, enqueue }) => {
      assertEvent(event, 'UNIT_SCORED');
      const { result } = event;
      enqueue.stopChild(`score-${result.unit}`);
      enqueue.assign({ units: { ...context.units, [result.unit]: 'scored' }, results: [...context.results, result] });
      enqueue.emit({ type: 'unit.scored', round: context.spec.key, ...result });
    }),
    tellScore: enqueueActions(({ context, event, enqueue }) => {
      assertEvent(event, 'UNIT_SCORED');
      const { result, at } = event;
      const isLead = tierOf(context.spec.roster, result.unit) !== 'breadth';
      enqueue.sendTo('arbiter', { type: 'SCORED', unit: result.unit, isLead, green: isGreen(result), at });
      if (isEveryUnitScored(context)) enqueue.sendTo('arbiter', { type: 'DISMISS' });
    }),
    recordDeadline: enqueueActions(({ context, event, enqueue }) => {
      assertEvent(event, 'DEADLINE');
      if (event.cutoff === context.cutoff) return;
      enqueue.assign({ cutoff: event.cutoff });
      enqueue.emit({ type: 'round.deadline', round: context.spec.key, at: event.cutoff });
    }),
    recordPass: enqueueActions(({ context, event, enqueue }) => {
      assertEvent(event, 'ARMED');
      const { pass, warnAt, cullAt } = event;
      enqueue.assign({ pass });
      enqueue.emit({ type: 'round.armed', round: context.spec.key, ...pass, warnAt, cullAt });
    }),
    recordWarning: enqueueActions(({ context, event, enqueue }) => {
      assertEvent(event, 'WARN');
      enqueue.assign({ warnedAt: event.at });
      enqueue.emit({ type: 'round.warned', round: context.spec.key });
    }),
    cutUnfinished: enqueueActions(({ context, enqueue }) => {
      const { spec } = context;
      const units = unfinishedUnits(context);
      if (units.length === 0) return;
      const cause = context.pass ? 'culled' : 'timeout';
      enqueue.emit({ type: 'round.cut', round: spec.key, cause, units });
      for (const unit of units) {
        enqueue.stopChild(`unit-${unit}`);
        enqueue.spawnChild('runUnit', {
          id: `cut-${unit}`,
          input: { spec, unit, cut: true, keepsWork: !context.pass },
        });
      }
    }),
    recordRanking: enqueueActions(({ context, enqueue }, { ranking, at }: { ranking: UnitResult[]; at: number }) => {
      enqueue.assign({ results: ranking, closedAt: at });
      const champion = ranking.find(isGreen)?.unit ?? null;
      enqueue.emit({ type: 'round.ended', round: context.spec.key, ranking, champion });
    }),
  },
}).createMachine({
  id: 'round',
  meta: { spawns: ['unit-', 'cut-', 'score-', 'meanwhile'] },
  context: ({ input: spec }) => ({
    spec,
    units: Object.fromEntries(ROSTERS[spec.roster].map(({ unit }) => [unit, 'launching'])),
    results: [],
    oversized: [],
    launchedAt: 0,
    cutoff: null,
    overtime: null,
    pass: null,
    warnedAt: null,
    heldSince: null,
    waitedMs: 0,
    refusedBy: null,
    closedAt: 0,
  }),
  initial: 'opening',
  states: {
    opening: {
      invoke: {
        id: 'open',
        src: 'openRound',
        input: ({ context }) => context.spec,
        onDone: [
          {
            guard: { type: 'isOverBudget', params: ({ event }) => event.output.refusedBy },
            target: 'refused',
            actions: assign(({ event }) => ({ refusedBy: event.output.refusedBy, closedAt: event.output.at })),
          },
          { target: 'running', actions: 'launchUnits' },
        ],
      },
    },
    running: {
      invoke: {
        id: 'arbiter',
        src: 'arbiter',
        input: ({ context }) => context.spec.clock,
        onDone: { target: 'ending', actions: 'cutUnfinished' },
      },
      on: {
        UNIT_MOVED: { actions: ['followUnit', 'tellFleet'] },
        UNIT_RETURNED: { actions: ['scoreEntry', 'tellFleet'] },
        UNIT_SCORED: { actions: ['recordScore', 'tellScore'] },
        DEADLINE: { actions: 'recordDeadline' },
      },
      initial: 'open',
      states: {
        open: { on: BEFORE_ANY_SIGNAL },
        expiring: {
          invoke: { id: 'notice', src: 'signalUnits', input: signalOf },
          on: {
            ARMED: { target: 'warned', actions: 'recordPass' },
            REPRIEVE: { target: 'reprieved', actions: assign({ warnedAt: null }) },
          },
        },
        // A unit that starts anew has a whole timeout, and must not find the warning that its earlier call got.
        reprieved: { invoke: { id: 'withdraw', src: 'signalUnits', input: signalOf }, on: BEFORE_ANY_SIGNAL },
        armed: {
          invoke: { id: 'pass', src: 'signalUnits', input: signalOf },
          on: { WARN: { target: 'warned', actions: 'recordWarning' } },
        },
        warned: { invoke: { id: 'warn', src: 'signalUnits', input: signalOf } },
      },
    },
    // A unit that returned in time is scored, even if its scoring ends after the cull.
    ending: {
      always: { guard: 'isEveryUnitScored', target: 'closing' },
      on: { UNIT_RETURNED: { actions: 'scoreEntry' }, UNIT_SCORED: { actions: 'recordScore' } },
    },
    closing: {
      invoke: {
        id: 'close',
        src: 'closeRound',
        input: ({ context }) => ({
          ...signalOf({ context }),
          ranking: rankResults(context.results, context.spec.medianRule),
        }),
        onDone: { target: 'closed', actions: { type: 'recordRanking', params: ({ event }) => event.output } },
      },
    },
    closed: { type: 'final' },
    refused: { type: 'final' },
  },
  output: ({ context: { spec, refusedBy, results, oversized, waitedMs, closedAt } }) => ({
    key: spec.key,
    kind: spec.kind,
    refusedBy,
    ranking: results,
    oversized,
    waitedMs,
    at: closedAt,
  }),
});
