import assert from 'node:assert/strict';
import { test } from 'vitest';
import { roundMachine } from '../../../machines/round/machine.ts';
import { ROSTERS } from '../../../machines/round/roster.ts';
import { prove } from '../../support/graph.js';

const CUTOFF = 500;
const LEFT = { candidate: 'half-done', lines: 1 };
const isSol = (unit) => Number(unit) <= 4;

/**
 * Ten free units have too many interleavings, so each input frees some units in some ways. The others come first, in
 * order, and are red.
 */
const FREEDOMS = {
  'a Sol against a Luna': { roster: 'fleet', free: ['01', '05'], moving: [] },
  'a usage limit': { roster: 'advisors', free: ['02'], moving: ['02'] },
  'a timeout that is announced': { roster: 'advisors', free: ['02'], moving: [], noticeMs: 60 },
};

const inputs = Object.entries(FREEDOMS).map(([key, { roster, noticeMs }]) => ({
  key,
  kind: 'generate',
  place: { generation: 0 },
  roster,
  clock: { noticeMs },
  medianRule: false,
  task: {},
}));

test('on every path each unit is launched and scored once, a late one is cut, and only a green one is champion', () => {
  prove(roundMachine, {
    transitions: new URL('transitions.txt', import.meta.url),
    inputs,
    effects: {
      openRound: [null, 'window'].map((refusedBy) => ({ refusedBy, at: 0 })),
      arbiter: (_, snapshot) => arbiterEndings(snapshot).map((ending) => ({ ending })),
      closeRound: ({ ranking }) => [{ ranking, at: 900 }],
      runUnit: [],
      scoreUnit: [],
      signalUnits: [],
    },
    events: (snapshot) => [...unitReports(snapshot), ...arbiterSignals(snapshot)],
    serialize: ({ context: { units, results, cutoff, pass }, children }) => [
      units,
      results.map(({ unit, status }) => unit + status).sort(),
      Object.keys(units).map((unit) => children[`score-${unit}`]?.getSnapshot().input.entry.failure),
      cutoff,
      pass?.unit,
    ],
    check(trace) {
      checkUnits(trace);
      checkEnding(trace);
    },
  });
});

const nextScripted = ({ spec, units }) =>
  ROSTERS[spec.roster].find(({ unit }) => !FREEDOMS[spec.key].free.includes(unit) && units[unit] !== 'scored')?.unit;

const solPass = ({ results }) => results.find(({ unit, status }) => isSol(unit) && status === 'GREEN');

const isAllScored = ({ units }) => Object.values(units).every((state) => state === 'scored');

/** The arbiter answers at once, so nothing else happens while it owes the round one of these. */
function owedSignal({ context }) {
  if (context.cutoff === null) return { type: 'DEADLINE', cutoff: CUTOFF };
  const unit = !context.pass && solPass(context)?.unit;
  return unit ? { type: 'ARMED', pass: { unit, at: 200 }, warnAt: 440, cullAt: CUTOFF } : undefined;
}

function arbiterSignals(snapshot) {
  if (!snapshot.matches('running')) return [];
  if (owedSignal(snapshot)) return [owedSignal(snapshot)];
  const { context, value } = snapshot;
  if (isAllScored(context) || value.running === 'warned') return [];
  if (value.running === 'expiring') return [{ type: 'REPRIEVE' }];
  return value.running === 'armed' || context.spec.clock.noticeMs ? [{ type: 'WARN', at: 440 }] : [];
}

function arbiterEndings(snapshot) {
  if (owedSignal(snapshot) || nextScripted(snapshot.context)) return [];
  if (isAllScored(snapshot.context)) return ['dismissed'];
  const timesOutFrom = snapshot.context.spec.clock.noticeMs ? 'expiring' : 'open';
  return { [timesOutFrom]: ['timeout'], warned: ['culled'] }[snapshot.value.running] ?? [];
}

function unitReports(snapshot) {
  const { context, children } = snapshot;
  if (snapshot.matches('running') && owedSignal(snapshot)) return [];
  const { free, moving } = FREEDOMS[context.spec.key];
  const scripted = nextScripted(context);
  return (scripted ? [scripted] : free).flatMap((unit) => {
    const returned = (at, entry = { candidate: `tree-${unit}`, lines: 1 }) => ({
      type: 'UNIT_RETURNED',
      unit,
      entry,
      at,
      tokens: 1,
      contextTokens: unit === '02' ? 200_001 : 200_000,
      dropped: [],
    });
    const entry = children[`score-${unit}`]?.getSnapshot().input.entry;
    if (entry) {
      const statuses = entry.failure ? [entry.failure] : scripted ? ['RED'] : ['GREEN', 'RED'];
      return statuses.map((status) => ({ type: 'UNIT_SCORED', at: 200, result: resultOf(unit, status, entry) }));
    }
    if (children[`cut-${unit}`])
      return [{ ...returned(CUTOFF + 1, null), left: LEFT }, ...(moving.includes(unit) ? [returned(CUTOFF)] : [])];
    if (!children[`unit-${unit}`]) return [];
    if (!moving.includes(unit)) return [returned(CUTOFF)];
    const moves = ['launching', 'held', 'running'].map((state) => ({ type: 'UNIT_MOVED', unit, state, at: 10 }));
    return [...moves, returned(CUTOFF), returned(CUTOFF + 1)];
  });
}

const resultOf = (unit, status, { candidate = null }) => ({
  unit,
  status,
  reason: '',
  tally: candidate && { passed: status === 'GREEN' ? 5 : 4, total: 5, metric: Number(unit), format: 'tap' },
  candidate,
  lines: 1,
});

function checkUnits({ input, log }) {
  const states = new Map();
  let [hasPass, isCut, returned, scored] = [false, false, undefined, undefined];
  for (const { event, effect, input: job, sent } of log) {
    if (event?.type === 'ARMED') hasPass = true;
    if (event?.actorId === 'arbiter') isCut = true;
    if (event?.type === 'UNIT_RETURNED') returned = event;
    if (event?.type === 'UNIT_SCORED') scored = event.result;
    if (event?.type === 'UNIT_SCORED') states.set(scored.unit, 'scored');
    if (effect === 'runUnit') {
      assert.equal(job.spec, input);
      assert.deepEqual([states.get(job.unit), job.cut], isCut ? ['launched', true] : [undefined, undefined]);
      assert.equal(job.keepsWork, isCut ? !hasPass : undefined);
      states.set(job.unit, isCut ? 'cut' : 'launched');
    }
    if (effect === 'scoreUnit') {
      assert.equal(states.get(job.unit), isCut ? 'cut' : 'launched');
      states.set(job.unit, 'scoring');
      if (returned.at <= CUTOFF) assert.equal(job.entry, returned.entry);
      else
        assert.deepEqual(
          [job.entry.failure, job.entry.left],
          hasPass ? ['CULLED', undefined] : ['TIMEOUT', returned.entry ?? LEFT],
        );
    }
    if (sent?.type === 'SCORED') {
      assert.deepEqual(
        [sent.unit, sent.isLead, sent.green],
        [scored.unit, isSol(scored.unit), scored.status === 'GREEN'],
      );
    }
    if (sent?.type === 'DISMISS' || effect === 'closeRound') {
      assert.deepEqual([...states.values()], Array(input.roster === 'fleet' ? 10 : 2).fill('scored'));
    }
  }
}

function checkEnding({ events, effects, emitted, log, snapshot }) {
  const count = (type) => events.filter((event) => event.type === type).length;
  const cutAt = events.findIndex(({ actorId }) => actorId === 'arbiter');
  const scoredInPlay = events.slice(0, cutAt < 0 ? undefined : cutAt).filter(({ type }) => type === 'UNIT_SCORED');
  assert.equal(log.filter(({ sent }) => sent?.type === 'SCORED').length, scoredInPlay.length);
  const signals = effects.filter(({ effect }) => effect === 'signalUnits');
  assert.equal(signals.length, count('ARMED') + count('WARN') + count('REPRIEVE'));
  assert.equal(signals.at(-1)?.input.warnedAt ?? null, count('WARN') > count('REPRIEVE') ? 440 : null);
  if (snapshot.status !== 'done') return;

  const { refusedBy, ranking, oversized } = snapshot.output;
  assert.equal(refusedBy, events[0].output.refusedBy);
  if (refusedBy) return assert.deepEqual([effects.length, ranking], [1, []]);
  const results = events.flatMap(({ result }) => result ?? []);
  const greens = results.filter(({ status }) => status === 'GREEN').map(({ unit }) => unit);
  assert.deepEqual(new Set(ranking), new Set(results));
  assert.deepEqual(oversized, ['02']);
  // The metric is the unit's number, so a green Luna beats a green Sol.
  assert.equal(emitted.at(-1).champion, greens.sort().at(-1) ?? null);
}
