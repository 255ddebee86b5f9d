export const PHASE = 'parse';

export const placeOf = (lineage, generation = 0) => ({ phase: PHASE, lineage, generation });

export const resultOf = (unit, status, reason = '') => ({
  unit,
  status,
  reason,
  tally: { passed: status === 'GREEN' ? 3 : 1, total: 3, metric: null, format: 'tap' },
  candidate: unit,
  lines: 1,
});

export const STARTED = {
  type: 'campaign.started',
  resumed: false,
  repo: '/repo',
  state: '/state',
  base: 'a'.repeat(40),
  grants: ['commit'],
  sandbox: true,
};

export const timed = (events) => events.map((event, time) => ({ time, ...event }));

/** A campaign in the middle of its first wave. Each squad's round has the lineage as its key. */
export const midWave = (lineages = ['fast', 'slow'], objective = 'Parse it.') => [
  STARTED,
  {
    type: 'campaign.planned',
    name: 'ranges',
    mission: 'Match ranges.',
    phases: [PHASE, 'match'].map((id) => ({ id, objective, lineages })),
    commands: ['npm test'],
    worstCase: { calls: 900, cleanCalls: 122, hours: 30, diskBytes: 1e9 },
  },
  { type: 'phase.started', phase: PHASE, input: 'a'.repeat(40) },
  { type: 'wave.started', phase: PHASE, lineages },
  ...lineages.slice(0, 4).flatMap((round) => [
    { type: 'squad.started', place: placeOf(round) },
    { type: 'squad.step', place: placeOf(round), step: 'generate' },
    { type: 'round.started', round, kind: 'generate', place: placeOf(round), roster: 'fleet' },
    { type: 'round.deadline', round, at: 1_200_000 },
    { type: 'unit.started', round, unit: '02', at: 0 },
    { type: 'unit.returned', round, unit: '01', at: 0, tokens: 1500, oversized: false, dropped: [] },
    { type: 'unit.scored', round, ...resultOf('01', 'GREEN') },
  ]),
];
