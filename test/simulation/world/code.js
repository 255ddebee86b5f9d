// A tree has one source file for each phase, whose text says what that code does.

export const sourceOf = (phase) => `src/${phase}.txt`;

export const baseFiles = ({ phases }) => ({
  'README.md': 'A simulated project.\n',
  ...Object.fromEntries(
    phases.flatMap(({ id, tests }) => [
      [sourceOf(id), textOf({ failing: tests, defects: [] })],
      [`test/${id}.txt`, `${tests} tests\n`],
    ]),
  ),
});

/** `lineage` is whose work it is, and is missing until a unit has written the phase. */
export function codeIn(files, phase) {
  const lines = files[sourceOf(phase)].split('\n');
  const valuesOf = (word) => lines.filter((line) => line.startsWith(`${word} `)).map((line) => line.split(' ')[1]);
  return {
    lineage: valuesOf('lineage')[0],
    style: valuesOf('style')[0],
    failing: Number(valuesOf('failing')[0]),
    breaksGate: lines.includes('breaks the gate'),
    isUnsteady: lines.includes('one test fails half the time'),
    hangs: lines.includes('never returns'),
    defects: valuesOf('defect'),
  };
}

export const withCode = (files, phase, change) => ({
  ...files,
  [sourceOf(phase)]: textOf({ ...codeIn(files, phase), ...change }),
});

export const hasDefect = (files, { id, phase }) => codeIn(files, phase).defects.includes(id);

/** How a finding names a defect. A patch never has these words, so nobody learns of a defect from one. */
export const symptomOf = ({ id }) => `input #${id}`;

export const defectsNamedIn = (text, phases) =>
  phases.flatMap(({ defects }) => defects).filter((defect) => text.includes(symptomOf(defect)));

const textOf = ({ lineage, style, failing, breaksGate, isUnsteady, hangs, defects }) =>
  [
    `failing ${failing}`,
    lineage && `lineage ${lineage}`,
    style && `style ${style}`,
    breaksGate && 'breaks the gate',
    isUnsteady && 'one test fails half the time',
    hangs && 'never returns',
    ...defects.toSorted().map((id) => `defect ${id}`),
  ]
    .flatMap((line) => (line ? `${line}\n` : []))
    .join('');
