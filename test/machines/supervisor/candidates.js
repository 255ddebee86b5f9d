export const hasGreen = ({ ranking }) => ranking.some(({ status }) => status === 'GREEN');

/** What the units of a round handed in, best first. */
export const candidatesOf = ({ key, ranking }) =>
  ranking
    .filter(({ candidate }) => candidate)
    .map(({ candidate, unmet: _, isNearMiss: __, ...rest }) => ({ tree: candidate, round: key, ...rest }));

/** Up to four green candidates that differ in their tree, or in how many tests it ran. */
export function finalistsOf(round) {
  const distinct = new Map();
  for (const candidate of candidatesOf(round).filter(({ status }) => status === 'GREEN')) {
    const identity = `${candidate.tree} ${candidate.tally?.total}`;
    if (!distinct.has(identity)) distinct.set(identity, candidate);
  }
  return [...distinct.values()].slice(0, 4);
}

/** Tests that ran beat a failed build, and then the gate's tests count. A champion under repair has only its tallies to go by. */
export function isFitter(one, other) {
  const fitness = ({ status, tally, gatePassed = 0 }) =>
    status === 'BUILD_FAIL' ? -1 : tally.passed * 100 + gatePassed;
  return fitness(one) > fitness(other);
}

/** Of the candidates that pass as many tests as the champion, and leave fewer findings, the first that leaves the fewest. */
export function partialRepairOf(round, { champion, findings }) {
  const standing = findings.filter(({ state }) => state === 'upheld').length;
  for (let left = 1; left < standing; left++) {
    const result = round.ranking.find(
      ({ unmet, tally }) => unmet?.length === left && tally.passed >= champion.tally.passed,
    );
    if (result)
      return {
        unmet: result.unmet,
        champion: { ...candidatesOf({ ...round, ranking: [result] })[0], status: 'GREEN' },
      };
  }
}
