import { GATE, phaseOf, planOf } from './project.js';

const MISSION = { mission: 'Double numbers.', gate: GATE };
const HARNESSED = {
  plan: planOf([phaseOf('double', ['direct'], { harness: ['test/harness.sh'], fitness: 'sh test/harness.sh' })]),
};
const TWO_PHASES = { plan: planOf([phaseOf('double'), phaseOf('triple')]) };
const NO_REPAIRS = { plan: planOf(undefined, { limits: { repairs: 0 } }) };
const beside = (lineage) => ({ plan: planOf([phaseOf('double', [lineage, 'watchful'])]) });

const RED_ROUND = { story: 'red-round', wins: 'repaired', shown: { repair: 'double of 2 gave 2' } };
const ADVISED = { story: 'advised', wins: 'repaired', shown: { repair: 'Large inputs give 0' } };
const PROVEN = { story: 'proven', wins: 'repaired' };
const LATE = { story: 'late', wins: 'late', at: { round: 'generate', units: ['09', '10'] } };

const DEFAULTS = { story: 'plain', source: { plan: planOf() }, start: {}, resume: {}, end: 'stop', wins: 'generated' };

/**
 * - `story` steers stand-in.sh, and `wins` is the comment on the line that must be committed.
 * - `source` is the plan or mission, `start` the other options of the first run, and `resume` those of the next.
 * - `at` names the jobs that are held back while the run is ended with `end`. Without it, the run ends by itself.
 * - `shown` has words that the prompts of the resumed run must hold.
 */
const CAMPAIGNS = {
  recon: { story: 'scouted', at: { round: 'recon' } },
  harness: { source: HARNESSED, at: { round: 'harness' } },
  generate: { story: 'early', wins: 'early', at: { round: 'generate' } },
  judge: { story: 'compared', wins: 'rare', at: { round: 'judge' } },
  integrate: { story: 'adapted', wins: 'integrated', at: { round: 'integrate' }, shown: { integrate: '# common' } },
  repair: { ...RED_ROUND, at: { round: 'repair' } },
  refute: { source: MISSION, start: { approve: 'always' }, at: { round: 'refute' } },
  advise: { at: { round: 'advise', units: ['02'] } },
  'second-phase': { source: TWO_PHASES, at: { round: 'refute', phase: 'triple' } },

  'diagnosis-of-round': {
    ...RED_ROUND,
    at: { question: 'diagnosis' },
    shown: { diagnosis: 'double of 2 gave 2', repair: 'double of 2 gave 2' },
  },
  'diagnosis-of-gate': {
    story: 'red-gate',
    at: { question: 'diagnosis' },
    shown: { diagnosis: 'keep of 1 gave broken', repair: 'keep of 1 gave broken' },
  },

  'commander-retest': { ...PROVEN, source: beside('careless'), at: { check: 'retest/watchful' } },
  'commander-cross-check': { ...PROVEN, source: beside('careless'), at: { check: 'cross-check/careless' } },
  'commander-choice': { ...PROVEN, source: beside('sound'), at: { question: 'choice' } },
  'commander-synthesis': {
    story: 'synthesis',
    wins: 'integrated',
    source: beside('sound'),
    at: { round: 'integrate' },
    shown: { integrate: '# sound' },
  },
  'commander-reproducers': { ...ADVISED, at: { check: 'final/\\d+-reproducers' } },
  'commander-ruling': { ...ADVISED, at: { question: 'rulings' } },
  'commander-repair': { ...ADVISED, at: { round: 'repair' } },

  killed: { ...LATE, end: 'kill' },
  detached: { ...LATE, end: 'detach' },
  paused: { ...LATE, end: 'pause' },

  'awaiting-approval': { source: MISSION, resume: { approve: 'once' } },
  'pending-checkpoint': { start: { allow: [] }, resume: { allow: ['commit', 'tag'] } },
  'window-spent': { ...RED_ROUND, start: { budgets: { windowCalls: 10 } }, resume: { budgets: { windowCalls: 100 } } },
  'calls-spent': { start: { budgets: { calls: 10 } }, resume: { budgets: { calls: 100 } } },
  'generations-spent': {
    story: 'stuck-until-1',
    wins: 'at last',
    source: NO_REPAIRS,
    start: { budgets: { generations: 1 } },
    resume: { budgets: { generations: 4 } },
  },
  'stop-guard': { story: 'stuck-until-4', wins: 'at last', source: NO_REPAIRS, resume: { unpause: true } },
  complete: {},

  'own-store': { ...RED_ROUND, hasOwnStore: true, at: { question: 'diagnosis' } },
};

export const campaigns = Object.fromEntries(
  Object.entries(CAMPAIGNS).map(([name, campaign]) => [name, { ...DEFAULTS, ...campaign }]),
);
