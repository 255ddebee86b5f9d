import type { Finding } from '../../machines/proving/findings.ts';
import { outcomeOf, type Place, type UnitResult } from '../../machines/round/result.ts';
import type { Claim, Frontier } from '../../machines/succession/frontier.ts';
import type { TrialResult } from '../ports/worker.ts';
import { shortHash } from '../records/hash.ts';
import type { FindingRecord, Records } from '../records/records.ts';
import { bullets, clipped, fenced, lastLines, paragraphs, section } from './markdown.ts';

const FINDINGS_LENGTH = 300_000;
const STDOUT_LENGTH = 12_000;
const STDERR_LENGTH = 6_000;

export const resultsText = (ranking: UnitResult[]): string =>
  bullets(
    ranking.map(
      (result) => `unit ${result.unit}: ${outcomeOf(result)}${result.reason ? `. ${clipped(result.reason, 600)}` : ''}`,
    ),
  );

export const headlineOf = ({ path, line, title }: Pick<FindingRecord, 'path' | 'line' | 'title'>): string =>
  `${path}:${line}: ${title}`;

export function findingsText(records: Records, findings: Finding[]): string {
  const described = findings.map(({ id }) => {
    const { title, detail, path, line, reproducer, output, flaw, also = [] } = records.get('finding', id);
    const proof =
      reproducer === null
        ? `It has no reproducer${flaw ? `: the script that came with it ${flaw}` : ''}.`
        : `Its reproducer, run by sh from the root, exits non-zero:\n\n${fenced(reproducer)}`;
    const others = also.length > 0 && `Other reports that may be of the same defect:\n\n${bullets(also)}`;
    return clipped(
      paragraphs(`### ${shortHash(id)}: ${title}`, `At ${path}:${line}. ${detail}`, proof, output, others),
      FINDINGS_LENGTH / findings.length,
    );
  });
  return paragraphs(...described);
}

/** What earlier generations of this arm, and no other, have proved. */
export function frontierText(frontier: Frontier | undefined, { generation }: Place): string {
  if (!frontier) return '';
  const list = (title: string, claims: Claim[]): string =>
    claims.length > 0 ? `${title}:\n\n${bullets(claims.slice(-30).map(({ text }) => text))}` : '';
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
