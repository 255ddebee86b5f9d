import * as z from 'zod';
import type { Disagreement } from '../../machines/selection/disagreements.ts';
import { PROBE_LIMITS } from '../../machines/selection/probe-script.ts';
import { labelsFor } from './answers.ts';
import { clipped, fenced, paragraphs, section } from './markdown.ts';

const SHOWN_OUTPUT = 600;

export const probesField = z
  .array(z.string().max(PROBE_LIMITS.length))
  .max(PROBE_LIMITS.perUnit)
  .describe('Short sh scripts that each print what the public interface does with an input that the tests leave out');

export const PROBES_TEXT = section(
  'Probes',
  `Answer with up to ${PROBE_LIMITS.perUnit} "probes": short sh scripts that each print what the code does with one input that the tests leave out, such as an edge where an implementation could go wrong. They are run from the root of a clean copy, on your work and on every rival's, to find where those differ. So use only the interface that the objective names, and no file that you made. A probe needs no expected value. It should exit 0 within seconds, print an error that it expects by its kind alone, and print the same every time.`,
);

/** The candidates are those of the prompt, under the same letters. */
export function disagreementsText(rows: Disagreement[], size: number): string {
  const labels = labelsFor(size);
  const described = rows.map(({ probe, sides }, index) =>
    paragraphs(
      `### Probe ${index + 1}`,
      fenced(probe),
      ...sides.map(({ candidates, output }) => {
        const who = candidates.map((candidate) => labels[candidate]).join(' and ');
        if (output === null) return `It fails or hangs on ${who}.`;
        return `On ${who} it prints${output ? `:\n\n${fenced(clipped(output, SHOWN_OUTPUT))}` : ' nothing.'}`;
      }),
    ),
  );
  return section(
    'Where the candidates differ',
    rows.length > 0 &&
      'These scripts were run on each candidate. For each, say under "asked" which candidate does what the objective asks for: "unclear" if it allows several, or the script leans on internals, and "none" if all are wrong. How many agree proves nothing.',
    ...described,
  );
}

/** The part of a schema that rules on those rows. It is empty where there are none. */
export function askedField(rows: Disagreement[], size: number): object {
  const verdict = z.enum(['unclear', ...labelsFor(size), 'none']);
  const probes = Object.fromEntries(rows.map((_, index) => [probeName(index), verdict]));
  return rows.length > 0 ? { asked: z.strictObject(probes) } : {};
}

/** An answer's `asked`, as the index of a candidate for each row. */
export function ballotOf(rows: Disagreement[], size: number, answer: object | undefined): (number | null)[] {
  const { asked } = (answer ?? {}) as { asked?: Record<string, string> };
  const indices = rows.map((_, index) => labelsFor(size).indexOf(asked?.[probeName(index)] ?? ''));
  return indices.map((index) => (index < 0 ? null : index));
}

const probeName = (index: number): string => `probe${index + 1}`;
