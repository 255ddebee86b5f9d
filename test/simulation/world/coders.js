import { codeIn, defectsNamedIn, withCode } from './code.js';
import { answering, babbling, crashing, slowly } from './conduct.js';
import { phasesOpenIn, phasesThrough } from './world.js';

/** A unit of a generation, repair or integration round. */
export function code(call) {
  const kind = call.random.weighted(call.world.coders);
  return { ...CODERS[kind](call), fault: kind === 'right' ? undefined : `unit: ${kind}` };
}

const CODERS = {
  right: (call) => handingIn(call, rightWork(call)),
  wrong: (call) => handingIn(call, spoiled(call, { failing: phaseAtHand(call).tests })),
  'partly right': (call) =>
    handingIn(call, spoiled(call, { failing: call.random.between(1, phaseAtHand(call).tests - 1) })),
  breaking: (call) => handingIn(call, breakingWork(call)),
  unsteady: (call) => handingIn(call, spoiled(call, { isUnsteady: true })),
  lazy: (call) => handingIn(call, call.files),
  crashing: ({ random }) => crashing(random),
  slow: (call) => slowly(handingIn(call, call.random.chance(0.5) ? rightWork(call) : call.files), call.random),
  junk: (call) => call.random.pick(JUNK)(call),
};

const JUNK = [
  ({ random }) => babbling(random),
  ({ random }) => answering({ outcome: 'impossible', summary: 'The tests contradict each other.' }, random),
  (call) => handingIn(call, spoiled(call, { hangs: true })),
];

const handingIn = ({ random }, files) => ({
  ...answering({ outcome: 'done', summary: 'All tests pass.' }, random),
  files,
});

const phaseAtHand = ({ world, stage }) => phasesThrough(world, stage).at(-1);

/** Passes every test, and may fix the defects that its prompt names. With nothing to mend, it changes nothing. */
function rightWork(call) {
  const { world, stage, lineage, round, prompt, random } = call;
  const named = defectsNamedIn(prompt, phasesOpenIn(world, stage));
  const fixed = named.filter(({ fixRate }) => random.chance(fixRate)).map(({ id }) => id);
  let { files } = call;
  for (const phase of phasesThrough(world, stage)) {
    const before = codeIn(files, phase.id);
    const drafted = () => phase.defects.filter(({ rate }) => random.chance(rate)).map(({ id }) => id);
    files = withCode(files, phase.id, {
      lineage: before.lineage ?? lineage,
      failing: 0,
      breaksGate: false,
      isUnsteady: false,
      hangs: false,
      defects: (before.lineage ? before.defects : drafted()).filter((id) => !fixed.includes(id)),
    });
  }
  const isSame = Object.keys(files).every((path) => files[path] === call.files[path]);
  if (isSame && round !== 'integrate') return files;
  return withCode(files, phaseAtHand(call).id, { style: random.between(1, world.styles) });
}

const spoiled = (call, change) => withCode(rightWork(call), phaseAtHand(call).id, change);

/** Passes its own fitness, and breaks the gate or an earlier phase. */
function breakingWork(call) {
  const earlier = phasesThrough(call.world, call.stage).slice(0, -1);
  if (earlier.length === 0 || call.random.chance(0.6)) return spoiled(call, { breaksGate: true });
  return withCode(rightWork(call), call.random.pick(earlier).id, { failing: 1 });
}
