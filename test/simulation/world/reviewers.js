import { smallestAnswer } from '../../../adapters/agents/smallest-answer.ts';
import { codeIn, hasDefect, sourceOf, symptomOf } from './code.js';
import { answering, babbling, crashing, slowly } from './conduct.js';
import { scriptOf } from './scripts.js';
import { phasesOpenIn, times } from './world.js';

const MOST_FINDINGS = 5;
const TITLES = ['Wrong result for', 'Mishandles', 'Off by one on', 'The objective is not met for', 'Data is lost on'];
const REMARKS = ['The caller cannot tell.', 'No test covers it.', 'The objective asks for more.', 'It fails silently.'];
export const BOGUS_CLAIM = 'ought to be promised in the README';

/** A unit of a round that reads and does not write. */
export function review(call) {
  const kind = call.random.weighted(call.world.reviewers);
  return { ...REVIEWERS[kind](call), fault: kind === 'careful' ? undefined : `reviewer: ${kind}` };
}

const REVIEWERS = {
  careful,
  crashing: ({ random }) => crashing(random),
  slow: (call) => slowly(careful(call), call.random),
  junk: ({ random }) => babbling(random),
  miscited({ schema, random }) {
    const finding = { title: 'Unclear', detail: 'See there.', path: 'src/nowhere.txt', line: 7, reproducer: null };
    return schema.properties.findings ? answering({ findings: [finding] }, random) : babbling(random);
  },
};

function careful(call) {
  const { schema, random } = call;
  const answer = smallestAnswer(schema);
  if (answer.ranking) answer.ranking = random.shuffled(answer.ranking);
  const raised = answer.findings ? [...realFindings(call), ...bogusFindings(call)].slice(0, MOST_FINDINGS) : [];
  if (answer.findings) answer.findings = raised.map(({ finding }) => finding);
  return { ...answering(answer, random), facts: [{ type: 'reviewed' }, ...raised.map(({ fact }) => fact)] };
}

function realFindings({ world, stage, files, random }) {
  const noticed = phasesOpenIn(world, stage)
    .flatMap(({ defects }) => defects)
    .filter((defect) => hasDefect(files, defect) && random.chance(world.noticeRate));
  const wordings = noticed.flatMap((defect) => times(world.mostWordings, () => defect));
  return random.shuffled(wordings).map((defect) => {
    const script = random.weighted(world.reproducers);
    const path = sourceOf(defect.phase);
    const ownLine = files[path].split('\n').indexOf(`defect ${defect.id}`) + 1;
    const remarks = times(random.between(1, 20), () => random.pick(REMARKS));
    const { lineage } = codeIn(files, defect.phase);
    const fault = script === 'sound' ? undefined : `real finding, reproducer: ${script}`;
    return {
      fact: { type: 'reported', defect: defect.id, lineage, script, fault },
      finding: {
        title: `${random.pick(TITLES)} ${symptomOf(defect)}`,
        detail: `Given ${symptomOf(defect)}, the result is wrong. ${remarks.join(' ')}`,
        path,
        line: random.chance(0.8) ? ownLine : 1,
        reproducer: scriptOf(script, defect, random),
      },
    };
  });
}

/** Each phase has the same few false claims, so the advisors raise again what a squad has settled. */
function bogusFindings({ world, stage, round, random }) {
  const rate = round === 'advise' ? 2 * world.bogusRate : world.bogusRate;
  if (world.bogusReproducers.length === 0 || !random.chance(rate)) return [];
  const phase = random.pick(phasesOpenIn(world, stage)).id;
  const script = random.pick(world.bogusReproducers);
  const id = `${phase}-claim-${world.bogusReproducers.indexOf(script) + 1}`;
  const finding = {
    title: `Feature ${id} ${BOGUS_CLAIM}`,
    detail: `Users will expect feature ${id}.`,
    path: sourceOf(phase),
    line: 1,
    reproducer: scriptOf(script, { id, phase }, random),
  };
  return [{ finding, fact: { type: 'claimed', claim: id, script, fault: `bogus finding, reproducer: ${script}` } }];
}
