import { assertEvent, assign, sendParent, setup } from 'xstate';
import { type AlarmInput, effect } from '../effects.ts';

export interface RoundClock {
  /** From the last launch until a round with no passing Sol is ended. */
  timeoutMs: number;
  /** From the first verified Sol pass. */
  warnAfterMs: number;
  cullAfterMs: number;
}

export const SOL_PASS_CLOCK = { warnAfterMs: 4 * 60_000, cullAfterMs: 5 * 60_000 } as const;

export interface SolPass {
  unit: string;
  at: number;
}

export type ArbiterEvent =
  /** `isLead` holds for a Sol. */
  | { type: 'SCORED'; unit: string; isLead: boolean; green: boolean; at: number }
  /**
   * `launching` while a unit has yet to start, `held` while one waits out a usage limit. `startsAnew` is set when a unit
   * has just been found to have no call under way.
   */
  | { type: 'FLEET'; fleet: 'launching' | 'held' | 'running'; at: number; startsAnew?: boolean }
  | { type: 'DISMISS' };

/** What the arbiter tells its round. A unit that finishes after `cutoff` is late. */
export type ArbiterSignal =
  | { type: 'DEADLINE'; cutoff: number | null }
  | { type: 'ARMED'; pass: SolPass; warnAt: number; cullAt: number }
  | { type: 'WARN'; at: number };

export interface ArbiterContext {
  clock: RoundClock;
  timeoutAt: number | null;
  pass: SolPass | null;
  heldSince: number | null;
  /** Time spent on usage limits and interruptions since the pass, which the clock does not count. */
  heldMs: number;
  ending: 'culled' | 'timeout' | 'dismissed';
}

const afterPass = ({ pass, heldSince, heldMs }: ArbiterContext, delay: number): number | null =>
  pass && heldSince === null ? pass.at + heldMs + delay : null;

const cutoffOf = (context: ArbiterContext): number | null =>
  context.pass ? afterPass(context, context.clock.cullAfterMs) : context.timeoutAt;

/** The one clock of a round. There is none for a single unit. */
export const arbiterMachine = setup({
  types: {
    context: {} as ArbiterContext,
    events: {} as ArbiterEvent,
    input: {} as RoundClock,
    output: {} as { ending: ArbiterContext['ending'] },
  },
  actors: { alarm: effect<AlarmInput, void>() },
  guards: {
    isFirstVerifiedSolPass: ({ event }) => event.type === 'SCORED' && event.isLead && event.green,
  },
  actions: {
    followFleet: assign(({ context, event }) => {
      assertEvent(event, 'FLEET');
      const { heldSince, heldMs, pass, clock } = context;
      const timeoutAt = event.fleet === 'running' ? event.at + clock.timeoutMs : null;
      if (event.fleet === 'held') return { timeoutAt, heldSince: heldSince ?? event.at };
      if (event.fleet === 'launching') return { timeoutAt };
      const waited = pass && heldSince !== null ? Math.max(event.at - Math.max(heldSince, pass.at), 0) : 0;
      return { timeoutAt, heldSince: null, heldMs: heldMs + waited };
    }),
    // A unit that an interruption ended did not lose the race, so it gets all of its minutes.
    rewindForRestart: assign(({ context: { pass }, event }) =>
      event.type === 'FLEET' && event.startsAnew && pass ? { heldSince: pass.at, heldMs: 0 } : {},
    ),
    arm: assign(({ event }) => (event.type === 'SCORED' ? { pass: { unit: event.unit, at: event.at } } : {})),
    tellDeadline: sendParent(({ context }): ArbiterSignal => ({ type: 'DEADLINE', cutoff: cutoffOf(context) })),
    tellArmed: sendParent(({ context: { pass, clock } }): ArbiterSignal => {
      const armed = pass as SolPass;
      return { type: 'ARMED', pass: armed, warnAt: armed.at + clock.warnAfterMs, cullAt: armed.at + clock.cullAfterMs };
    }),
    tellWarning: sendParent(
      ({ context }): ArbiterSignal => ({ type: 'WARN', at: afterPass(context, context.clock.warnAfterMs) ?? 0 }),
    ),
  },
}).createMachine({
  id: 'arbiter',
  context: ({ input }) => ({
    clock: input,
    timeoutAt: null,
    pass: null,
    heldSince: null,
    heldMs: 0,
    ending: 'dismissed',
  }),
  initial: 'waiting',
  on: { DISMISS: '.dismissed' },
  states: {
    waiting: {
      entry: 'tellDeadline',
      invoke: { id: 'timeout', src: 'alarm', input: ({ context }) => ({ at: context.timeoutAt }), onDone: 'timedOut' },
      on: {
        SCORED: { guard: 'isFirstVerifiedSolPass', target: 'armed', actions: ['arm', 'tellArmed'] },
        FLEET: { target: 'waiting', reenter: true, actions: 'followFleet' },
      },
    },
    armed: {
      entry: 'tellDeadline',
      invoke: {
        id: 'warning',
        src: 'alarm',
        input: ({ context }) => ({ at: afterPass(context, context.clock.warnAfterMs) }),
        onDone: { target: 'warned', actions: 'tellWarning' },
      },
      on: { FLEET: { target: 'armed', reenter: true, actions: ['followFleet', 'rewindForRestart'] } },
    },
    warned: {
      entry: 'tellDeadline',
      invoke: { id: 'cull', src: 'alarm', input: ({ context }) => ({ at: cutoffOf(context) }), onDone: 'culled' },
      on: { FLEET: { target: 'warned', reenter: true, actions: 'followFleet' } },
    },
    culled: { type: 'final', entry: assign({ ending: 'culled' }) },
    timedOut: { type: 'final', entry: assign({ ending: 'timeout' }) },
    dismissed: { type: 'final' },
  },
  output: ({ context }) => ({ ending: context.ending }),
});
