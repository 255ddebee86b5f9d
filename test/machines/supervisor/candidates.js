export const hasGreen = ({ ranking }) => ranking.some(({ status }) => status === 'GREEN');

/** What the units of a round handed in, best first. */
export const candidatesOf = ({ key, ranking }) =>
  ranking
    .filter(({ candidate }) => candidate)
    .map(({ candidate, unit, status, tally }) => ({ tree: candidate, round: key, unit, status, tally }));

/** Up to four green candidates that differ in their tree, or in how many tests it ran. */
export function finalistsOf(round) {
  const distinct = new Map();
  for (const candidate of candidatesOf(round).filter(({ status }) => status === 'GREEN')) {
    const identity = `${candidate.tree} ${candidate.tally?.total}`;
    if (!distinct.has(identity)) distinct.set(identity, candidate);
  }
  return [...distinct.values()].slice(0, 4);
}

/** Tests that ran beat a failed build. A champion under repair has only its tally to go by. */
export function isFitter(one, other) {
  const fitness = ({ status, tally }) => (status === 'BUILD_FAIL' ? -1 : tally.passed);
  return fitness(one) > fitness(other);
}
