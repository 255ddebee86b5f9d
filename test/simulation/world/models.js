import { dirname } from 'node:path';
import { errorOutcome } from '../../../adapters/agents/outcomes.ts';
import { defectsNamedIn } from './code.js';
import { code } from './coders.js';
import { judge } from './judges.js';
import { randomFor } from './random.js';
import { review } from './reviewers.js';
import { phasesOpenIn, SECOND } from './world.js';

const PROBE = { outcome: { status: 'answered', text: 'OK' }, ms: 2 * SECOND };

/** Decides what the model behind an order does. See `conduct.js`. */
export function createModels(world, history, vault) {
  const seats = new Set();

  function conductOf({ key, role, env, prompt, schema, layout, capture, exhibits = [] }) {
    const { CAMPAIGN_PHASE: stage = 'final', CAMPAIGN_LINEAGE: lineage, CAMPAIGN_ROUND: round } = env;
    const call = {
      ...{ world, stage, lineage, round, prompt, schema },
      question: env.CAMPAIGN_QUESTION,
      files: vault.filesOf(layout.tree),
      exhibits: exhibits.filter(({ path }) => /candidates.*patch$/.test(path)).map(({ to }) => vault.filesOf(to)),
      random: randomFor(world.seed, key),
    };
    if (role === 'judge') return judge(call);
    const seat = dirname(key);
    const asked = capture ? defectsNamedIn(prompt, phasesOpenIn(world, stage)).map(({ id }) => id) : [];
    // A unit that is asked again, or that waited for its provider, is still one call.
    if (!seats.has(seat)) history.add({ type: 'called', stage, lineage, round, roundKey: dirname(seat), asked });
    seats.add(seat);
    const conduct = capture ? code(call) : review(call);
    const work = conduct.files && { stage, lineage, asked, tree: vault.put(conduct.files) };
    const facts = work ? [{ type: 'made', ...work }] : conduct.facts;
    return {
      ...conduct,
      facts: facts?.map((fact) => ({ ...fact, roundKey: dirname(seat) })),
      factsIfCut: work && [{ type: 'cut', ...work }],
    };
  }

  return (order) => {
    const conduct = order.probe ? PROBE : conductOf(order);
    const now = history.now();
    const end = now + Math.min(conduct.ms, order.timeoutMs);
    const waits = world.overloads.filter(({ from, to }) => from < end && now < to).map(({ from }) => from - now);
    if (waits.length === 0) return conduct;
    return {
      outcome: errorOutcome('API Error: 529 Overloaded', 0),
      ms: Math.max(Math.min(...waits), SECOND),
      fault: 'call: overloaded',
    };
  };
}
