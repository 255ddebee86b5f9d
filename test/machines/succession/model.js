import { blankFrontier } from './law.js';

const ARM = 'parser/pratt';

const standing = (passed, metric = null, step = 6) => ({ step, passed, metric });
const claim = (reference, text = `about ${reference}`) => ({ text, reference });

/** Every combination of one change from each list. */
const combined = (...lists) => lists.reduce((all, list) => all.flatMap((a) => list.map((b) => ({ ...a, ...b }))));

const RUN = { id: 'this', generation: 3, closed: false, standing: standing(5), state: 'own', banked: [], ruledOut: [] };

const inputs = (runs, options = [{}]) =>
  combined(
    runs.map((run) => ({
      arm: ARM,
      objective: 'Parse it',
      wanted: true,
      generations: 10,
      unpause: false,
      run: { ...RUN, ...run },
    })),
    options,
  );

const measuredAt = (level) => ({ snapshot: level, best: { state: 'best', standing: level } });

const graded = (decision, id = 'this') => ({
  id,
  generation: 3,
  grade: decision === 'closed' ? 'closed' : 'ruled-out',
  decision,
  successor: decision === 'minted' ? { generation: 4, parent: id, state: 'best' } : null,
  reason: `It was ${decision}.`,
});

const PARENT = graded('minted', 'parent');

const frontiers = (changes) =>
  changes.map((change) => ({
    ...blankFrontier(ARM),
    objective: 'As it was first worded',
    generation: 3,
    unmovedStreak: 1,
    ...measuredAt(standing(5)),
    runs: [PARENT],
    ...change,
  }));

/** Everything resolves but `lost`, and at times one of `others`. */
const losing =
  (...others) =>
  ({ references }) =>
    ['lost', ...others].map((other) => references.filter((it) => it !== 'lost' && it !== other));

const STANDINGS = [null, standing(4, 9, 9), standing(5), standing(5, null, 7), standing(5, -2, 9), standing(5, -1)];
const OPTIONS = [{}, { wanted: false }, { generations: 4 }, { generations: 5 }, { unpause: true }];

export const shared = { effects: { saveFrontier: [undefined], enqueueSuccessors: [undefined] } };

/** Each part varies what one rule reads. */
export const parts = [
  {
    name: 'standings',
    inputs: inputs(
      combined(
        STANDINGS.map((level) => ({ standing: level })),
        [{ closed: false }, { closed: true }],
        [{ banked: [claim('proof')] }],
      ),
    ),
    effects: {
      loadFrontier: [null, ...frontiers(STANDINGS.map(measuredAt))],
      resolveReferences: losing('own', 'best'),
    },
  },
  {
    name: 'claims',
    inputs: inputs(
      combined(
        [{ standing: null }, { standing: standing(6) }],
        [
          { banked: [claim('result', 'in other words')], ruledOut: [claim('proof', 'about dead end')] },
          { banked: [claim('proof'), claim('proof'), claim('proof', 'twice'), claim('lost')] },
          { ruledOut: [claim('dead end', 'another'), claim('proof'), claim('lost')] },
        ],
      ),
    ),
    effects: {
      loadFrontier: frontiers(
        combined(
          [measuredAt(null), {}],
          [
            { banked: [claim('result')], ruledOut: [claim('dead end')] },
            { lapsed: { banked: [claim('result')], ruledOut: [claim('dead end')] } },
          ],
        ),
      ),
      resolveReferences: losing('result', 'dead end', 'proof'),
    },
  },
  {
    name: 'decisions',
    inputs: inputs(
      [{}, { closed: true }, { standing: standing(6) }, { state: null }, { generation: 0 }, { generation: 1 }],
      OPTIONS,
    ),
    effects: {
      loadFrontier: frontiers([0, 1, 2, 3].map((unmovedStreak) => ({ unmovedStreak }))),
      resolveReferences: losing('own'),
    },
  },
  {
    name: 'settled again',
    inputs: inputs([{ standing: standing(4) }], OPTIONS),
    effects: {
      loadFrontier: frontiers([
        { unmovedStreak: 3, runs: [graded('minted', 'first'), PARENT, graded('paused')] },
        { unmovedStreak: 3, runs: [graded('paused'), graded('paused', 'later')] },
        { generation: 4, runs: [PARENT, graded('minted')] },
        ...['closed', 'deferred', 'exhausted', 'retired'].map((decision) => ({ runs: [PARENT, graded(decision)] })),
      ]),
      resolveReferences: losing('own', 'best'),
    },
  },
];
