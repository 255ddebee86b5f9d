import { hasDefect, sourceOf } from './code.js';

/** A reproducer of this kind, as one reviewer would write it. `subject` is a defect, or a bogus claim. */
export function scriptOf(kind, { id, phase }, { between, pick }) {
  if (kind === 'missing') return null;
  const file = sourceOf(phase);
  const spellings = {
    sound: [
      `! grep -qx 'defect ${id}' ${file}`,
      `if grep -qx 'defect ${id}' ${file}; then exit 1; fi`,
      `seen${between(1, 999)}=$(grep -x 'defect ${id}' ${file}) && exit 1\nexit 0`,
    ],
    'cannot run': [`./scratch-${between(1, 9)}.sh`],
    'exits 0': [`test -s ${file}`],
    unsteady: [`[ "$(od -An -N1 -tu1 /dev/urandom)" -lt 128 ] # ${id}`],
    unsatisfiable: [`grep -q 'promise ${id}' README.md`, `cat README.md | grep -q 'promise ${id}'`],
  };
  return pick(['', `# Try ${between(1, 999)}\n`, 'set -u\n']) + pick(spellings[kind]);
}

/** What `sh` would make of such a script. */
export function runScript({ phases }, script, files, { chance }) {
  const defect = phases.flatMap(({ defects }) => defects).find(({ id }) => script.includes(`'defect ${id}'`));
  if (defect) {
    const cause = defect.fixRate > 0 ? 'a sound reproducer' : 'the reproducer of a defect that no unit can fix';
    return { exitCode: Number(hasDefect(files, defect)), cause };
  }
  if (script === ':') return { exitCode: 0 };
  if (script.includes('test -s')) return { exitCode: 0 };
  if (script.includes('/dev/urandom')) return { exitCode: Number(chance(0.5)), cause: 'an unsteady reproducer' };
  if (script.includes("'promise ")) return { exitCode: 1, cause: 'a reproducer that no tree can satisfy' };
  const stderr = `sh: 1: ${script.split('\n').at(-1)}: not found\n`;
  return { exitCode: 127, stderr, cause: 'a reproducer that cannot run' };
}
