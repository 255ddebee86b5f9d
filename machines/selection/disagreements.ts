import type { Output } from './probe-script.ts';

/** What the green candidates of a round printed, by tree, for each probe whose output is stable. */
export interface Behaviours {
  probes: string[];
  outputs: Record<string, Output[]>;
  /** The probes that work only on their authors' candidate, and so may lean on its internals. */
  partial: number[];
}

/** A probe, and the candidates that print each of its outputs, by index. */
export interface Disagreement {
  probe: string;
  sides: { candidates: number[]; output: Output }[];
}

export const NO_BEHAVIOURS: Behaviours = { probes: [], outputs: {}, partial: [] };

const MOST_ROWS = 12;

/** How many characters are kept on each side of a place where outputs part. */
interface Context {
  before: number;
  after: number;
}

/** What a candidate printed on the probes that can be trusted to test the public interface. */
export const sharedOutputs = ({ outputs, partial }: Behaviours, tree: string): Output[] =>
  (outputs[tree] ?? []).filter((_, nth) => !partial.includes(nth));

/** Where these trees differ. Each way of dividing them gets a row before any gets a second. */
export function disagreementsAmong(
  { probes, outputs }: Behaviours,
  trees: string[],
  context: Context = { before: 60, after: 120 },
): Disagreement[] {
  const seen: string[] = [];
  const rows = probes.flatMap((probe, nth) => {
    const printed = trees.map((tree) => outputs[tree]?.[nth] ?? null);
    const sides = [...new Set(printed)].map((output) => ({
      candidates: printed.flatMap((each, index) => (each === output ? index : [])),
      output: output && aroundDifferences(output, printed, context),
    }));
    if (sides.length < 2) return [];
    const division = JSON.stringify(sides.map(({ candidates }) => candidates));
    const turn = seen.filter((earlier) => earlier === division).length;
    seen.push(division);
    return { probe, sides, turn };
  });
  return rows
    .sort((a, b) => a.turn - b.turn)
    .slice(0, MOST_ROWS)
    .map(({ probe, sides }) => ({ probe, sides }));
}

/** Whoever shows an output cuts it short, so the long stretches before it parts from each of the others are left out. */
function aroundDifferences(output: string, printed: Output[], context: Context): string {
  const partings = printed.flatMap((other) => (other === null || other === output ? [] : sharedLength(output, other)));
  let shown = '';
  let [from, keptUntil] = [0, 0];
  for (const parting of partings.sort((a, b) => a - b)) {
    if (parting - context.before > keptUntil) {
      shown += `${output.slice(from, keptUntil)}…`;
      from = parting - context.before;
    }
    keptUntil = parting + context.after;
  }
  return shown + output.slice(from);
}

function sharedLength(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/** For each row, the side that more of these votes are for than any other, or null. A vote names a candidate, or none. */
export function rulingsOn(rows: Disagreement[], ballots: (number | null)[][]): (number | null)[] {
  return rows.map(({ sides }, row) => {
    const votes = sides.map(
      ({ candidates }) => ballots.filter((ballot) => candidates.includes(ballot[row] ?? -1)).length,
    );
    const most = Math.max(...votes);
    return votes.filter((count) => count === most).length === 1 ? votes.indexOf(most) : null;
  });
}

/** The rows in which a candidate prints something other than what was ruled right. */
export const missesOf = (rows: Disagreement[], rulings: (number | null)[], candidate: number): Disagreement[] =>
  rows.filter(({ sides }, row) => sides[rulings[row] ?? -1]?.candidates.includes(candidate) === false);
