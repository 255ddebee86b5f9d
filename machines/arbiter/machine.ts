import { assertEvent, assign, sendParent, setup } from 'xstate';
import { type AlarmInput, effect } from '../effects.ts';

export interface RoundClock {
  /** From the last launch until a round with no passing Sol is ended. */
  timeoutMs: number;
  /** From the first verified Sol pass. */
  warnAfterMs: number;
  cullAfterMs: number;
  /** How long before the timeout the fleet is warned. The reference runners give no such warning. */
  noticeMs?: number;
}

export const SOL_PASS_CLOCK = { warnAfterMs: 4 * 60_000, cullAfterMs: 5 * 60_000 } as const;

const MINUTE_MS = 60_000;

/** A timeout that is announced a minute ahead, or half way if it has no minute to spare. */
export const announcedTimeout = (timeoutMs: number): Pick<RoundClock, 'timeoutMs' | 'noticeMs'> => ({
  timeoutMs,
  noticeMs: timeoutMs > MINUTE_MS ? MINUTE_MS : timeoutMs / 2,
});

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
  | { type: 'WARN'; at: number }
  /** The timeout that the fleet was warned of has moved. */
  | { type: 'REPRIEVE' };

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

const noticeOf = ({ timeoutAt, clock: { noticeMs } }: ArbiterContext): number | null =>
  timeoutAt === null || noticeMs === undefined ? null : timeoutAt - noticeMs;

/** Units are told that the timeout is the most they have, so a late pass does not put off its warning. */
function warningOf(context: ArbiterContext): number | null {
  if (!context.pass) return noticeOf(context);
  const beforeCull = afterPass(context, context.clock.warnAfterMs);
  return beforeCull === null ? null : Math.min(beforeCull, noticeOf(context) ?? beforeCull);
}

const timeoutAfter = ({ clock }: ArbiterContext, { fleet, at }: ArbiterEvent & { type: 'FLEET' }): number | null =>
  fleet === 'running' ? at + clock.timeoutMs : null;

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
    isTimeoutAnnounced: ({ context }) => context.clock.noticeMs !== undefined,
    movesTimeout: ({ context, event }) => event.type === 'FLEET' && timeoutAfter(context, event) !== context.timeoutAt,
  },
  actions: {
    followFleet: assign(({ context, event }) => {
      assertEvent(event, 'FLEET');
      const { heldSince, heldMs, pass } = context;
      const timeoutAt = timeoutAfter(context, event);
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
    tellArmed: sendParent(({ context }): ArbiterSignal => {
      const pass = context.pass as SolPass;
      const { warnAfterMs, cullAfterMs } = context.clock;
      return {
        type: 'ARMED',
        pass,
        warnAt: warningOf(context) ?? pass.at + warnAfterMs,
        cullAt: pass.at + cullAfterMs,
      };
    }),
    tellWarning: sendParent(({ context }): ArbiterSignal => ({ type: 'WARN', at: warningOf(context) ?? 0 })),
    tellReprieve: sendParent((): ArbiterSignal => ({ type: 'REPRIEVE' })),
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
      invoke: {
        id: 'timeout',
        src: 'alarm',
        input: ({ context }) => ({ at: noticeOf(context) ?? context.timeoutAt }),
        onDone: [{ guard: 'isTimeoutAnnounced', target: 'expiring', actions: 'tellWarning' }, { target: 'timedOut' }],
      },
      on: {
        SCORED: { guard: 'isFirstVerifiedSolPass', target: 'armed', actions: ['arm', 'tellArmed'] },
        FLEET: { target: 'waiting', reenter: true, actions: 'followFleet' },
      },
    },
    expiring: {
      invoke: { id: 'expiry', src: 'alarm', input: ({ context }) => ({ at: context.timeoutAt }), onDone: 'timedOut' },
      on: {
        SCORED: { guard: 'isFirstVerifiedSolPass', target: 'warned', actions: ['arm', 'tellArmed'] },
        FLEET: { guard: 'movesTimeout', target: 'waiting', actions: ['followFleet', 'tellReprieve'] },
      },
    },
    armed: {
      entry: 'tellDeadline',
      invoke: {
        id: 'warning',
        src: 'alarm',
        input: ({ context }) => ({ at: warningOf(context) }),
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
