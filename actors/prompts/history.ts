import { isCounted } from '../../machines/overview/standing.ts';
import { outcomeOf, type Place, type UnitResult } from '../../machines/round/result.ts';
import type { Claim, Frontier } from '../../machines/succession/frontier.ts';
import type { TrialResult } from '../ports/worker.ts';
import type { FindingRecord } from '../records/records.ts';
import { bullets, clipped, fenced, lastLines, section } from './markdown.ts';

const MOST_CLAIMS = 30;
const STDOUT_LENGTH = 12_000;
const STDERR_LENGTH = 6_000;

export const resultsText = (ranking: UnitResult[]): string =>
  bullets(
    ranking.map(
      (result) =>
        `unit ${result.unit}: ${isCounted(result.tally) ? outcomeOf(result) : result.status}${result.reason ? `. ${clipped(result.reason, 600)}` : ''}`,
    ),
  );

export const headlineOf = ({ path, line, title }: Pick<FindingRecord, 'path' | 'line' | 'title'>): string =>
  `${path}:${line}: ${title}`;

/** What earlier generations of this arm, and no other, have proved. */
export function frontierText(frontier: Frontier | undefined, { generation }: Place): string {
  if (!frontier) return '';
  const list = (title: string, claims: Claim[]): string =>
    claims.length > 0
      ? `${title}${claims.length > MOST_CLAIMS ? ` (the last ${MOST_CLAIMS})` : ''}:\n\n${bullets(claims.slice(-MOST_CLAIMS).map(({ text }) => text))}`
      : '';
  return section(
    `Earlier generations (this is generation ${generation})`,
    list('Banked', frontier.banked),
    list('Ruled out, so do not try again', frontier.ruledOut),
  );
}

export function outputText({ output, failures = [] }: TrialResult, share = 1): string {
  const streams = [
    // A runner that writes JUnit XML may print nothing, and a long log ends with tests that passed.
    ['The first tests that failed', failures.join('\n\n')],
    ['End of its output', lastLines(output.stdout, STDOUT_LENGTH * share)],
    ['End of its error output', lastLines(output.stderr, STDERR_LENGTH * share)],
  ] as const;
  return streams.flatMap(([title, text]) => (text.trim() ? [`${title}:\n\n${fenced(text)}`] : [])).join('\n\n');
}
