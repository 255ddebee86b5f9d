import { firstWave } from '../../../machines/commander/wave.ts';
import { NO_WORK } from '../../../machines/proving/work.ts';
import { FRESH_PROGRESS } from '../../../machines/supervisor/progress.ts';

const clock = { timeoutMs: 1, warnAfterMs: 1, cullAfterMs: 1 };
const planOf = (phaseCount, repairs = 1) => ({
  ref: 'plan',
  name: 'plan',
  phaseCount,
  generations: 2,
  limits: { repairs, clock },
});
const phaseOf = (id, rest) => ({
  id,
  contractRef: `contract of ${id}`,
  lineages: ['a'],
  needsHarness: false,
  wantsAdvisors: false,
  medianRule: true,
  ...rest,
});
const opened = (index, phase, rest) => ({
  phase: phaseOf(`phase-${index}`, phase),
  isAlreadyMet: false,
  fitsWindow: true,
  ...rest,
});
const opening = (phase) => ({ openPhase: ({ index }) => [opened(index, phase)] });
const findings = (id, ...states) => states.map((state) => ({ findings: [{ id, reproduced: true, state }] }));

// Only the first went from red to green.
const FINDINGS_OF_B = [
  { id: 'bug of b', reproduced: true, state: 'repaired' },
  { id: 'untested', reproduced: false, state: 'repaired' },
  { id: 'rebutted', reproduced: true, state: 'rebutted' },
];

const choicesOf = (given) => ({ allow: ['commit'], unpause: false, budgets: {}, ...given });
const inputOf = (given, planRef = 'plan') => ({ planRef, choices: choicesOf(given) });
const sequelOf = (phaseCount, replay) => ({
  ...inputOf(),
  sequel: { plan: planOf(phaseCount), head: { commit: 'base', tree: 'base', gateKey: 'gate' }, phaseIndex: 1, replay },
});
const authorize = (given) => ({ type: 'AUTHORIZE', choices: choicesOf(given) });
const resume = (snapshot) => (snapshot.matches('waiting') ? [{ type: 'RESUME' }] : []);

/** A campaign of one phase and one lineage in which everything goes well. */
export const smooth = {
  inputs: [inputOf()],
  events: resume,
  // The serial only numbers folders, tries count only up to two, and a wait is read only while it lasts.
  serialize: (snapshot) => ({
    ...snapshot.context,
    barrier: JSON.stringify({ ...snapshot.context.barrier, serial: 0 }, (key, value) =>
      key === 'tries' ? Math.min(value, 2) : value,
    ),
    wait: snapshot.matches('waiting') && snapshot.context.wait,
  }),
  effects: {
    proveBase: [{ commit: 'base', tree: 'base', gateKey: 'gate' }],
    derivePlan: ['plan'],
    validatePlan: [planOf(1)],
    ...opening(),
    watchSquads: [],
    supervisor: squads('complete'),
    dismissSquad: ({ place }) => [{ place, status: 'culled', cutBy: null, progress: FRESH_PROGRESS }],
    describeRun: (outcome) => [{ arm: outcome.place.lineage, run: outcome }],
    succession: gradings('minted'),
    retestFinalists: ({ finalists }) => [{ finalists, salvage: null }],
    crossCheckFinalists: ({ finalists }) => [{ finalists, salvage: null }],
    chooseWinner: ({ finalists }) => [{ winner: finalists[0], synthesisRef: null, wantsAdvisors: false }],
    round: rounds(() => false),
    runReproducers: [{ findings: [] }],
    reconsiderTrees: [{ standIn: null }],
    runGate: gates(() => false),
    createCheckpoint: ({ gate }) => [{ head: headOf(gate), pending: null }],
    revisePlan: (_, { context }) => [context.plan],
    openFinalization: [phaseOf(null, { lineages: [], wantsAdvisors: true })],
  },
};

/** Each part lets one stretch of the smooth campaign end in every way, and walks it from the base to completion. */
export const parts = [
  {
    name: 'approval and splitting',
    inputs: [inputOf({}, null), inputOf({ approve: 'always' }, null), inputOf()],
    events: (snapshot) => {
      const isAsked = ['deriving', 'opening', 'waiting'].includes(snapshot.value) && snapshot.context.phaseIndex === 0;
      return [
        ...resume(snapshot),
        ...(isAsked ? [authorize({ approve: snapshot.context.choices.approve ?? 'once' })] : []),
      ];
    },
    effects: {
      openPhase: ({ index }) =>
        (index === 0 ? [{}, { fitsWindow: false }] : [{}, { isAlreadyMet: true }]).map((how) => opened(index, {}, how)),
      splitPhase: [
        { plan: planOf(1), hasNewCommands: false },
        { plan: planOf(2), hasNewCommands: true },
      ],
    },
  },
  {
    name: 'harness',
    effects: {
      ...opening({ needsHarness: true }),
      round: rounds(({ kind }) => kind !== 'advise'),
      adoptHarness: [{ contractRef: 'contract with harness' }, { objectionsRef: 'objections' }],
    },
  },
  {
    name: 'an edit',
    inputs: [0, 1].map((phaseIndex) => ({ ...inputOf({}, null), carried: carriedAt(phaseIndex) })),
    effects: {
      keepWork: ({ index }) => [{}, { [index === 0 ? 'phases/phase-0/commander' : 'final']: 'kept' }],
      openPhase: ({ index }) => [opened(index, { needsHarness: true }), opened(index, {}, { isAlreadyMet: true })],
      adoptHarness: [{ contractRef: 'contract with harness' }],
      rescoreWork({ barrier }) {
        const { phase, work } = barrier;
        const champion = { tree: 'kept', status: 'GREEN', tally: null };
        const proving = { next: 'proving', barrier: { ...barrier, work: { ...work, champion, best: champion } } };
        if (work.champion) return [proving];
        const harnessed = { ...phase, contractRef: 'contract with harness' };
        const wave = { next: 'wave', barrier: { ...barrier, phase: harnessed, wave: firstWave(phase.lineages) } };
        return [wave, proving, ...(phase.contractRef === harnessed.contractRef ? [] : [{ next: 'harness', barrier }])];
      },
    },
  },
  {
    name: 'one lineage',
    events: culling('a'),
    effects: {
      supervisor: squads('complete', 'blocked', 'handed-over', 'window', 'calls'),
      succession: gradings('minted', 'deferred', 'paused'),
    },
  },
  {
    name: 'two lineages',
    events: culling('b'),
    effects: {
      ...opening({ lineages: ['a', 'b'] }),
      supervisor: (input) =>
        squads('complete', 'window', ...(input.place.lineage === 'a' ? ['blocked'] : ['calls']))(input),
      succession: (input) => gradings(input.arm === 'a' ? 'deferred' : 'minted')(input),
    },
  },
  {
    name: 'six lineages',
    events: culling('b', 'f'),
    effects: {
      ...opening({ lineages: [...'abcdef'] }),
      // Only the squad that has run longest ends. The first wins, and the next two may also be stopped.
      supervisor: (input, { context }) => {
        const { lineage } = input.place;
        if (context.barrier.wave.active.find(({ isCulled }) => !isCulled).lineage !== lineage) return [];
        return squads(...({ b: ['window', 'calls', 'complete'], c: ['handed-over'] }[lineage] ?? ['complete']))(input);
      },
    },
  },
  {
    name: 'consolidation',
    effects: {
      ...opening({ lineages: ['a', 'b'] }),
      supervisor: (input, { context }) =>
        context.barrier.wave.active[0].lineage === input.place.lineage ? squads('complete')(input) : [],
      retestFinalists: ({ finalists }) => [{ finalists, salvage: null }, salvaged(finalists[0], [])],
      crossCheckFinalists: ({ finalists }) => [
        { finalists, salvage: null },
        salvaged(finalists[0], findings('bug of b', 'upheld')[0].findings),
      ],
      chooseWinner: ({ finalists }) =>
        [{}, { wantsAdvisors: true }, { synthesisRef: 'merge them' }].map((choice) => ({
          winner: finalists[1],
          synthesisRef: null,
          wantsAdvisors: false,
          ...choice,
        })),
      round: rounds(({ kind }) => kind !== 'advise'),
      ruleOnFindings: rulings,
      runGate: gates(({ purpose }) => purpose === 'phase'),
    },
  },
  {
    name: 'finalization',
    effects: {
      round: rounds(() => true),
      runReproducers: findings('advice', 'not-reproduced', 'open'),
      ruleOnFindings: rulings,
      runGate: gates(({ purpose }) => purpose === 'final'),
    },
  },
  {
    name: 'repairs that lead nowhere',
    effects: {
      validatePlan: [planOf(1, 3)],
      round: rounds(({ kind }) => kind === 'repair', 'calls'),
      runReproducers: ({ known }) =>
        known.length > 0
          ? [{ findings: [] }]
          : [{ findings: ['open', 'merged'].flatMap((state) => findings(state, state)[0].findings) }],
      ruleOnFindings: (input) => rulings(input).slice(1),
      runGate: (input, { context }) =>
        gates(() => input.purpose === 'final' && context.barrier.work.refutation === null)(input),
    },
  },
  {
    name: 'stand-ins',
    effects: {
      round: rounds(({ kind }) => kind === 'repair', 'calls'),
      runGate: gates(({ purpose }) => purpose === 'phase'),
      reconsiderTrees: ({ work, stocks }) => [
        { standIn: null },
        ...(work.stoodIn ? [] : [true, false]).map((isReviewed) => {
          const { lineage, champion, findings } = stocks.at(-1);
          return { standIn: { lineage, candidate: { ...champion, tree: 'stand-in' }, findings, isReviewed } };
        }),
      ],
    },
  },
  {
    name: 'advice that the user dismisses',
    events: dismissing(({ work }) => work.findings),
    effects: {
      round: rounds(({ kind }) => kind === 'repair'),
      runReproducers: findings('advice', 'open'),
      ruleOnFindings: (input) => rulings(input).slice(1),
      withdrawWork: [{}],
    },
  },
  {
    name: 'a lineage that the user reprieves',
    events: dismissing(({ wave }) =>
      [...wave.ungraded, ...wave.held.map(({ outcome }) => outcome), ...wave.deferred].flatMap(
        ({ progress }) => progress.findings,
      ),
    ),
    effects: {
      ...opening({ lineages: ['a', 'c'] }),
      supervisor: (input, { context }) => {
        if (context.barrier.wave.active[0].lineage !== input.place.lineage) return [];
        const [[complete], [blocked]] = ['complete', 'blocked'].map((ending) => squads(ending)(input));
        if (input.progress.isReprieved) return [complete];
        const standing = { ...complete.progress, step: 'refute', ...findings('bug of a', 'upheld')[0] };
        return [input.place.lineage === 'a' ? { ...blocked, progress: standing } : blocked];
      },
      succession: (input) => gradings('paused', ...(input.arm === 'a' ? ['deferred'] : []))(input),
    },
  },
  {
    name: 'a revision',
    inputs: [sequelOf(2)],
    effects: {
      openRevision: [phaseOf('revision')],
      round: rounds(() => true),
      runGate: gates(() => true),
    },
  },
  {
    name: 'a rebase',
    inputs: [sequelOf(1, { ref: 'rebase', done: 0, count: 2 })],
    effects: {
      openReplay: ({ replay: { done } }) =>
        (done === 0 ? [false, true] : [false]).map((hasConflicts) => ({
          phase: phaseOf(done === 0 ? 'phase-0' : null, { lineages: [] }),
          tree: `${hasConflicts ? 'conflict' : 'merge'} ${done}`,
          hasConflicts,
        })),
      round: rounds(({ kind }) => kind !== 'advise'),
      runGate: gates(({ purpose }) => purpose === 'phase'),
    },
  },
  {
    name: 'grants',
    inputs: [[], ['push'], ['commit', 'push']].map((allow) => inputOf({ allow })),
    events: (snapshot) => {
      const { allow } = snapshot.context.choices;
      const lacking = snapshot.matches('waiting') ? ['commit', 'push'].filter((grant) => !allow.includes(grant)) : [];
      return [...resume(snapshot), ...lacking.map((grant) => authorize({ allow: [...allow, grant].sort() }))];
    },
    effects: {
      createCheckpoint: ({ gate, parent }) => [
        { head: headOf(gate), pending: null },
        { head: parent, pending: 'The branch has moved.' },
      ],
      pushCheckpoints: [{ pending: null }, { pending: 'The remote refused.' }],
    },
  },
];

function carriedAt(phaseIndex) {
  const head = { commit: 'base', tree: 'base', gateKey: 'gate' };
  return { plan: planOf(1), head, phaseIndex, splitThrough: 0, leftRef: 'left' };
}

function headOf({ tree, key }) {
  return { commit: `commit of ${tree}`, tree, gateKey: key };
}

function dismissing(findingsIn) {
  return (snapshot) => [
    ...resume(snapshot),
    ...findingsIn(snapshot.context.barrier)
      .filter(({ state }) => state !== 'rebutted')
      .map(({ id }) => ({ type: 'DISMISS', findings: [id] })),
  ];
}

function culling(...lineages) {
  return (snapshot) => [
    ...resume(snapshot),
    ...(snapshot.matches({ wave: 'running' }) ? lineages.map((lineage) => ({ type: 'CULL', lineage })) : []),
  ];
}

/** A squad that stops early has reached `generate`. It is handed over only before that, or it could be for ever. */
function squads(...endings) {
  return ({ place, progress }) =>
    endings.map((ending) => {
      const cutBy = ['window', 'calls'].includes(ending) ? ending : null;
      const status = cutBy ? 'cut' : ending === 'handed-over' && progress.step === 'generate' ? 'complete' : ending;
      const champion = { tree: `${place.phase}/${place.lineage}`, status: 'GREEN', tally: null };
      const proven = place.lineage === 'b' ? { findings: FINDINGS_OF_B } : {};
      const reached = status === 'complete' ? { step: 'report', champion, ...proven } : { step: 'generate' };
      return { place, status, cutBy, reason: '', reportRef: 'report', progress: { ...FRESH_PROGRESS, ...reached } };
    });
}

function gradings(...decisions) {
  return ({ arm, run, wanted, generations }) => {
    const generation = run.place.generation + 1;
    const open = decisions.map((it) => (it === 'minted' && generation >= generations ? 'exhausted' : it));
    return (run.status === 'complete' ? ['closed'] : wanted ? open : ['retired']).map((decision) => ({
      arm,
      decision,
      reason: '',
      successor: decision === 'minted' ? { generation } : null,
    }));
  };
}

function rounds(mayFail, refusedBy = 'window') {
  return (spec, { context }) => {
    const { kind } = spec;
    const outcome = (status) => ({
      key: kind,
      kind,
      refusedBy: null,
      ranking: [{ unit: '01', status, tally: null, candidate: `${status} ${kind} in ${context.barrier.phase.id}` }],
    });
    const refused = { ...outcome(), ranking: [], refusedBy };
    return mayFail(spec) ? [outcome('GREEN'), outcome('RED'), refused] : [outcome('GREEN')];
  };
}

function gates(mayFail) {
  return (input) =>
    (mayFail(input) ? [true, false] : [true]).map((green) => ({ key: 'gate', tree: input.tree, green, tally: null }));
}

function rulings({ work }) {
  const open = work.findings.find(({ state }) => state === 'open');
  return ['rebutted', 'upheld'].map((state) => ({ findings: [{ ...open, state }], guidanceRef: null }));
}

function salvaged({ champion }, standing) {
  return { finalists: [], salvage: { ...NO_WORK, best: champion, findings: standing } };
}
