import type { Place } from '../../machines/round/result.ts';
import { type Disagreement, disagreementsAmong, missesOf, rulingsOn } from '../../machines/selection/disagreements.ts';
import { labelsFor } from '../prompts/answers.ts';
import { clipped } from '../prompts/markdown.ts';
import { askedField, ballotOf, disagreementsText } from '../prompts/probes.ts';
import type { EvidenceFolder } from '../records/evidence.ts';
import { behavioursIn } from './probing.ts';
import type { Announce } from './tools.ts';

const REPORTED_OUTPUT = 400;
/** The terminal has one line for an output, and three places where it parts from others should fit in it. */
const REPORTED_CONTEXT = { before: 20, after: 20 };

/** Where the candidates of one comparison differ, for those who rule on it. They are known by their letters. */
export interface Differences {
  rows: Disagreement[];
  text: string;
  field: ReturnType<typeof askedField>;
  /** These candidates, with those first that go against what most of these answers rule in fewer rows. */
  byRulings(labels: string[], answers: (object | undefined)[]): string[];
  /** What most of these answers rule on each row, in words. */
  rulingsText(answers: object[]): string[];
  /** A choice is sound unless another candidate does better by the judge's own rulings. */
  contradiction(answer: { winner: string }): string | null;
  /** A row that the judge left unclear is settled by the reviewers. `units` are the candidates' authors. */
  announce(
    announce: Announce,
    place: Place,
    units: string[],
    answer: object | undefined,
    reviews?: (object | undefined)[],
  ): void;
}

export function differencesAmong(evidence: EvidenceFolder, round: string | undefined, trees: string[]): Differences {
  const behaviours = behavioursIn(evidence, round);
  const rows = disagreementsAmong(behaviours, trees);
  const labels = labelsFor(trees.length);
  const rulingsOf = (answers: (object | undefined)[]) =>
    rulingsOn(
      rows,
      answers.map((answer) => ballotOf(rows, trees.length, answer)),
    );
  const misses = (label: string, answers: (object | undefined)[]): Disagreement[] =>
    missesOf(rows, rulingsOf(answers), labels.indexOf(label));
  return {
    rows,
    text: disagreementsText(rows, trees.length),
    field: askedField(rows, trees.length),
    byRulings: (order, answers) => order.toSorted((a, b) => misses(a, answers).length - misses(b, answers).length),
    rulingsText: (answers) =>
      rulingsOf(answers).flatMap((side, row) => {
        const names = rows[row]?.sides[side ?? -1]?.candidates.map((index) => labels[index]);
        return names
          ? `On probe ${row + 1}, most who ruled say that the objective asks for the output of ${names.join(' and ')}.`
          : [];
      }),
    contradiction(answer) {
      const missed = misses(answer.winner, [answer]);
      const better = labels.find((label) => {
        const own = misses(label, [answer]);
        return own.length < missed.length && own.every((row) => missed.includes(row));
      });
      return better
        ? `By your own "asked", ${better} is right wherever ${answer.winner} is, and on more probes. Change one or the other.`
        : null;
    },
    announce(announce, place, units, answer, reviews = []) {
      if (rows.length === 0) return;
      const [own, theirs] = [rulingsOf([answer]), rulingsOf(reviews)];
      const table = disagreementsAmong(behaviours, trees, REPORTED_CONTEXT).map(({ probe, sides }, row) => ({
        probe,
        sides: sides.map(({ candidates, output }, side) => ({
          units: candidates.map((index) => units[index] ?? '').sort(),
          output: output && clipped(output, REPORTED_OUTPUT),
          isAsked: side === (own[row] ?? theirs[row]),
        })),
      }));
      announce({ type: 'candidates.differed', place, table });
    },
  };
}
