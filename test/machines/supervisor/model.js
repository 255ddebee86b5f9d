const MINUTE = 60_000;
const START = 1000 * MINUTE;

export const unit = (status, passed, rest) => ({
  status,
  tally: { passed, total: 9, metric: null, format: 'tap' },
  ...rest,
});
export const GREEN = unit('GREEN', 9);
export const RED = unit('RED', 5);
const UNBUILT = { status: 'BUILD_FAIL', tally: null };
const IMPOSSIBLE = { status: 'IMPOSSIBLE', tally: null, candidate: null };
const UNCHANGED = { ...IMPOSSIBLE, status: 'NO_OUTPUT' };
const CRASHED = { ...IMPOSSIBLE, status: 'CRASH' };
const leaving = (unmet, passed = 9) => unit('RED', passed, { unmet });
const UNFINISHED = unit('UNFINISHED', 9, { wasCut: true });
const BY_EXIT_CODE = { tally: { passed: 0, total: 1, metric: null, format: 'exit' } };
const twin = (total) => ({ ...GREEN, candidate: 'twin', tally: total && { ...GREEN.tally, total } });

const RIVALS = [GREEN, GREEN, RED];
export const REFUSED = { refusedBy: 'window' };

/** Each answer takes no time and no tokens unless it says so. */
export const answers =
  (samples) =>
  (input, { context }) =>
    (Array.isArray(samples) ? samples : samples(input)).map(({ minutes = 0, ...sample }) => ({
      at: (context.sl.now || START) + minutes * MINUTE,
      ...sample,
    }));

/** By kind of round, its possible rankings, or its whole outcomes. Any other kind has one green unit. */
export const rounds = (byKind) =>
  answers(({ key, kind }) =>
    (byKind[kind] ?? [[GREEN]]).map((sample) => {
      const { ranking = [], ...rest } = Array.isArray(sample) ? { ranking: sample } : sample;
      const results = ranking.map((it, index) => ({ unit: `0${index + 1}`, candidate: `${key}/${index}`, ...it }));
      return { key, kind, refusedBy: null, ranking: results, oversized: ['01'], waitedMs: 0, ...rest };
    }),
  );

const guidance = (...samples) =>
  answers(({ key }) => samples.map((sample) => ({ guidanceRef: `words of ${key}`, ...sample })));

const diagnoses = (...samples) =>
  guidance(...samples.map((it) => ({ givesUp: null, ruledOutRefs: ['dead end'], ...it })));

const selections = (...samples) =>
  answers(({ progress: { finalists } }) =>
    samples.map(({ rank = 1, ...rest }) => ({
      champion: finalists[rank],
      ranked: finalists.toReversed(),
      override: rank > 0,
      integrationRef: null,
      ...rest,
    })),
  );

const gates = (...greens) =>
  answers(({ key, tree }) =>
    greens.map((green) => ({ key, tree, green, tally: null, gatePassed: green ? undefined : 2 })),
  );

/** Each sample lists the states of the findings, which are numbered from 0. A merged one then turns out open, or gone. */
export const reproductions = (...samples) =>
  answers(({ known }) =>
    known.some(({ state }) => state === 'merged')
      ? [{ findings: [] }, { findings: [{ id: 'later', reproduced: false, state: 'open' }] }]
      : samples.map((states) => ({
          findings: states.map((state, id) => ({ id, reproduced: state === 'open', state })),
        })),
  );

/** Each sample lists the rulings on the open findings. Its last one goes for the rest. */
export const rulings = (...samples) =>
  answers(({ key, work }) =>
    samples.map((states) => ({
      guidanceRef: `words of ${key}`,
      findings: work.findings
        .filter(({ state }) => state === 'open')
        .map((finding, index) => ({ ...finding, state: states[index] ?? states.at(-1) })),
    })),
  );

/** None, or once a tree that meets every finding. Only one that repairs a finding counts as reviewed. */
const standIns = answers(({ key, work: { stoodIn, findings } }) => {
  const standIn = {
    candidate: { tree: `${key}/tree`, round: 'an earlier round', unit: '01', ...GREEN },
    findings: findings.map((finding) => ({ ...finding, state: 'repaired' })),
    isReviewed: findings.length > 0,
  };
  return [{ standIn: null }, ...(stoodIn ? [] : [{ standIn }])];
});

/** A squad for which everything goes well. */
export const smooth = {
  checkPreflight: answers([{}]),
  writeBrief: guidance({ wantsRecon: false }),
  adoptFitness: answers([{ medianRule: true }]),
  round: rounds({}),
  diagnose: diagnoses({}),
  selectChampion: selections({}),
  runGate: gates(true),
  runReproducers: reproductions([]),
  ruleOnFindings: rulings(['upheld']),
  reconsiderTrees: answers([{ standIn: null }]),
  withdrawWork: answers([{}]),
  writeReport: answers(({ key }) => [{ reportRef: `report of ${key}` }]),
};

const EITHER = [[GREEN], [RED]];
const slow = (ranking, minutes = 40) => ({ ranking, minutes });
const interrupted = (...rankings) => [...rankings, ...rankings.map((ranking) => slow(ranking)), REFUSED];

/**
 * Each part lets some effects end in several ways, under its own repair cap. In a part with `successors`, an SL that
 * does not complete is followed by another.
 */
export const parts = [
  {
    name: 'every step green or red',
    repairs: 2,
    effects: {
      round: rounds({
        generate: [RIVALS, [RED]],
        repair: EITHER,
        judge: EITHER,
        integrate: EITHER,
        refute: EITHER,
      }),
      selectChampion: selections({}, { integrationRef: 'merge them' }),
      runGate: gates(true, false),
      runReproducers: reproductions(['open']),
      ruleOnFindings: rulings(['rebutted'], ['upheld']),
    },
  },
  {
    name: 'context and score',
    repairs: 1,
    successors: true,
    effects: {
      writeBrief: guidance({ wantsRecon: true }),
      adoptFitness: answers([{ medianRule: false }]),
      round: rounds({ recon: interrupted([GREEN]), generate: interrupted([RED]), repair: [...EITHER, REFUSED] }),
      diagnose: diagnoses({}, { givesUp: 'It cannot be done.' }),
    },
  },
  {
    name: 'judge and integrate',
    repairs: 1,
    successors: true,
    effects: {
      round: rounds({ generate: [RIVALS], judge: interrupted([GREEN], [RED]), integrate: [...EITHER, REFUSED] }),
      selectChampion: selections({ rank: 0 }, { integrationRef: 'merge them' }),
    },
  },
  {
    name: 'gate and report',
    repairs: 1,
    successors: true,
    effects: {
      round: rounds({ generate: [[twin(9)], slow([twin(9)])], repair: [[twin(9)], [RED], REFUSED] }),
      diagnose: diagnoses({}, { givesUp: 'It cannot be done.' }),
      runGate: gates(true, false),
    },
  },
  {
    name: 'refute',
    repairs: 1,
    successors: true,
    effects: {
      round: rounds({ refute: [[GREEN], slow([GREEN]), [RED], REFUSED], repair: [...EITHER, REFUSED] }),
      runReproducers: reproductions(['not-reproduced'], ['open', 'not-reproduced', 'open']),
      ruleOnFindings: rulings(['rebutted'], ['upheld', 'rebutted']),
    },
  },
  {
    name: 'findings that are merged, repaired in part or set aside',
    repairs: 3,
    effects: {
      round: rounds({
        repair: [
          [GREEN],
          [leaving([1, 2]), leaving([2], 8), leaving([2]), leaving([1])],
          [CRASHED, UNCHANGED],
          [CRASHED],
        ],
      }),
      runReproducers: reproductions(['open', 'open', 'open'], ['open', 'merged']),
    },
  },
  {
    name: 'a finding with one repair round',
    isLastGeneration: true,
    repairs: 1,
    effects: {
      round: rounds({ repair: [[IMPOSSIBLE], [RED], [CRASHED]] }),
      runReproducers: reproductions(['open']),
    },
  },
  {
    name: 'echoes, cut work and the last calls',
    repairs: 3,
    effects: {
      round: rounds({
        repair: [[RED], [unit('RED', 9, { wasCut: true })], [leaving([1])], REFUSED, { refusedBy: 'calls' }],
      }),
      runReproducers: answers(
        [
          [true, true],
          [true, false],
        ].map((echoes) => ({
          findings: echoes.map((isEcho, id) => ({ id, reproduced: true, state: 'open', isEcho })),
        })),
      ),
    },
  },
  {
    name: 'near misses',
    repairs: 3,
    effects: {
      round: rounds({ repair: [[RED], ...[3, 4].map((passed) => [RED, unit('RED', passed, { isNearMiss: true })])] }),
      runReproducers: reproductions(['open']),
    },
  },
  {
    name: 'runners-up',
    repairs: 1,
    effects: {
      round: rounds({ generate: [[GREEN, GREEN, GREEN]], repair: [[GREEN, GREEN]] }),
      runGate: gates(true, false),
      runReproducers: reproductions([], ['not-reproduced'], ['open', 'not-reproduced']),
    },
  },
  {
    name: 'stand-ins for red work',
    repairs: 1,
    effects: {
      round: rounds({ generate: EITHER, repair: [[RED], { refusedBy: 'calls' }] }),
      diagnose: diagnoses({}, { givesUp: 'It cannot be done.' }),
      runGate: gates(true, false),
      reconsiderTrees: standIns,
    },
  },
  {
    name: 'stand-ins that fix a finding',
    repairs: 2,
    effects: {
      round: rounds({ repair: [[RED], { refusedBy: 'calls' }] }),
      runReproducers: reproductions(['open']),
      reconsiderTrees: standIns,
    },
  },
  {
    name: 'finalists',
    repairs: 0,
    effects: {
      round: rounds({
        generate: [Array(5).fill(GREEN), [twin(9), twin(9)], [twin(9), twin(8), twin(null), twin(null)]],
      }),
    },
  },
  {
    name: 'the best candidate',
    repairs: 2,
    effects: {
      round: rounds({
        generate: [[GREEN], [RED], [UNFINISHED], [UNBUILT], [IMPOSSIBLE], [{ ...RED, ...BY_EXIT_CODE }]],
        repair: [
          [IMPOSSIBLE, RED, UNBUILT],
          ...[2, 3].map((gatePassed) => [unit('RED', 9, { gatePassed })]),
          [UNBUILT],
          [IMPOSSIBLE],
        ],
      }),
      runGate: gates(false),
    },
  },
  {
    name: "the SL's limits",
    repairs: 0,
    effects: {
      checkPreflight: answers([{}, { minutes: 90, waitedMs: 90 * MINUTE }]),
      writeBrief: guidance({ tokens: 0 }, { tokens: 125_000 }, { tokens: 250_000 }),
      round: rounds({
        generate: [slow(RIVALS, 39), slow(RIVALS), { ...slow(RIVALS, 69), waitedMs: 30 * MINUTE }],
        judge: [[GREEN], slow([GREEN], 1)],
      }),
      selectChampion: selections({ tokens: 124_999 }, { tokens: 125_000 }),
    },
  },
];
