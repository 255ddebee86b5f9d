import { MINUTE, SECOND } from './world.js';

// A conduct is what a model will do with one call: its `outcome`, after `ms`. `files` is what it leaves in its
// workspace, also when it is cut. `facts` enter the history if it answers. `fault` is counted.

export const answering = (structured, { between }) => ({
  outcome: { status: 'answered', text: JSON.stringify(structured), structured },
  ms: between(20 * SECOND, 4 * MINUTE),
});

export const crashing = ({ between }) => ({
  outcome: { status: 'failed', message: 'The program exited with 1.' },
  ms: between(SECOND, 3 * MINUTE),
});

/** An answer that fits no schema. */
export function babbling(random) {
  const conduct = answering(random.pick([undefined, null, [], { verdict: 'fine' }, 'Done!']), random);
  return { ...conduct, outcome: { ...conduct.outcome, text: 'Looks good to me.' } };
}

/** Past the cull, and mostly past the round timeout. Some stop at their warning. */
export const slowly = (conduct, { between, chance }) => ({
  ...conduct,
  ms: between(10 * MINUTE, 60 * MINUTE),
  msAfterWarning: chance(0.3) ? between(SECOND, 50 * SECOND) : undefined,
});
