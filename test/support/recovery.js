import { abortable, defer } from '../../actors/host/deferred.ts';
import { createScriptedAgents } from '../../index.ts';
import { planOf } from './arithmetic.js';
import { createArena, createTestClock, startScripted, until } from './campaigns.js';

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const never = () => defer().promise;

/** Ends a campaign after its first round, for tests that need no more. */
export const ONE_ROUND = { budgets: { calls: 10 } };

/**
 * One scripted campaign over several runs, with one clock. `turns` and `events` hold those of every run.
 * The coordinator never hears the end of a call for which `isUnheard` holds, as if it were no longer there.
 */
export function createHistory(script, plan = planOf()) {
  const arena = createArena();
  const clock = createTestClock();
  const [turns, probes, events] = [[], [], []];
  const eventsOf = (type) => events.filter((event) => event.type === type);
  const agents = createScriptedAgents((turn) => {
    ((turn.round ?? turn.question) ? turns : probes).push(turn);
    // A real probe never ends in the millisecond of the failure that it looks into.
    if (!(turn.round ?? turn.question)) clock.advance(1);
    return script(turn, clock);
  }, clock);

  function start({ isUnheard, ...options } = {}) {
    const begin = async (call) => {
      const running = await agents.start(call);
      return isUnheard?.(call.env) ? { ...running, wait: (signal) => abortable(never(), signal) } : running;
    };
    const ports = { clock, agents: { ...agents, start: begin }, ...options.ports };
    const { run } = startScripted(arena, undefined, { plan, ...options, ports });
    const result = (async () => {
      for await (const event of run.events) events.push(event);
      return run.result;
    })();
    return { ...run, result };
  }

  return {
    ...arena,
    clock,
    turns,
    probes,
    events,
    eventsOf,
    start,
    run: (options) => start(options).result,
    untilEvents: (type, count = 1) => until(() => eventsOf(type).length >= count),
    unitsCalled: (round) =>
      turns
        .filter((turn) => turn.round === round)
        .map(({ unit }) => unit)
        .sort(),
    statusesOf: (index) =>
      Object.fromEntries(eventsOf('round.ended')[index].ranking.map(({ unit, status }) => [unit, status])),
  };
}

export const FLEET = ['01', '02', '03', '04', '05', '06', '07', '08', '09', '10'];

/** The fleet, and once more each of these units. */
export const fleetAnd = (...units) => [...FLEET, ...units].sort();
