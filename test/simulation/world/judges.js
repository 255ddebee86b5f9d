import { smallestAnswer } from '../../../adapters/agents/smallest-answer.ts';
import { codeIn, defectsNamedIn, hasDefect } from './code.js';
import { answering, babbling, crashing } from './conduct.js';
import { BOGUS_CLAIM } from './reviewers.js';

/** One ask of an SL or the CMDR. */
export function judge(call) {
  const { world, question, schema, random } = call;
  const kind = random.weighted(world.judges);
  if (kind === 'junk') return { ...random.pick([babbling, babbling, crashing])(random), fault: 'judge: junk' };
  const smallest = smallestAnswer(schema);
  const known = kind === 'knowing' ? KNOWING[question]?.(call, smallest) : undefined;
  return answering({ ...smallest, ...known }, random);
}

/** By question, what a judge who sees the truth changes in the smallest answer. */
const KNOWING = {
  brief: ({ schema, random }) => ({
    guidance: 'Start from the tests.',
    recon: schema.properties.recon.type !== 'null' && random.chance(0.05) ? 'Where is it used?' : null,
  }),
  diagnosis: () => ({ guidance: 'Mend the first failure.' }),
  selection: (call) => ({
    winner: labelOf(soundestExhibit(call)),
    integration: call.random.chance(0.1) ? 'Take in the names of the runner-up.' : null,
  }),
  choice: (call) => ({
    winner: call.schema.properties.winner.enum[soundestExhibit(call)],
    synthesis: call.exhibits.length > 1 && call.random.chance(0.1) ? 'Join both approaches.' : null,
    advisors: call.random.chance(0.5),
  }),
  rulings: (call, { rulings }) => ({
    rulings: byKey(rulings, (id) =>
      isFalse(call, id)
        ? { decision: 'rebut', reason: 'The code does all that is asked.', path: 'README.md', line: 1 }
        : rulings[id],
    ),
  }),
  confirmation: ({ world, prompt, exhibits }, labels) =>
    byKey(labels, (_, index) =>
      defectsNamedIn(prompt, world.phases).some((defect) => hasDefect(exhibits[index], defect)) ? 'not-fixed' : 'fixed',
    ),
  cause: (call, causes) => byKey(causes, (id) => (isFalse(call, id) ? 'other-cause' : 'same-defect')),
};

/** Whether the finding under this id in the prompt is untrue of the judge's tree. */
function isFalse({ world, prompt, files }, id) {
  const text = prompt.split(/^#+ /m).find((section) => section.startsWith(id)) ?? '';
  const named = defectsNamedIn(text, world.phases);
  return named.length > 0 ? !named.some((defect) => hasDefect(files, defect)) : text.includes(BOGUS_CLAIM);
}

function soundestExhibit({ world, exhibits }) {
  const faults = exhibits.map((files) =>
    world.phases
      .map(({ id }) => codeIn(files, id))
      .reduce((sum, code) => sum + code.defects.length + 10 * (code.failing + code.breaksGate + code.isUnsteady), 0),
  );
  return faults.indexOf(Math.min(...faults));
}

const labelOf = (index) => String.fromCharCode(65 + index);

const byKey = (object, make) => Object.fromEntries(Object.keys(object).map((key, index) => [key, make(key, index)]));
