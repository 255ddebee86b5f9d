import { CampaignError } from '../../machines/errors.ts';
import { type FindingOverview, findingId, isInGate, isStanding } from '../../machines/overview/findings.ts';
import type { CampaignOverview } from '../../machines/overview/overview.ts';
import { headlineOf } from '../prompts/history.ts';
import { oneLine, plainText } from '../text/plain-text.ts';
import type { Directions } from './directions.ts';

/** Every note goes into every later prompt. */
const LIMITS = { notes: 20, note: 4000, reason: 1000 };
const SHORTEST_ID = 4;
const MOST_LISTED = 20;

type Campaign = Pick<CampaignOverview, 'status' | 'findings'>;

/** The same words twice in a row are one note, so a command that was killed can be given again. */
export function addNote(directions: Directions, campaign: Campaign, given: string, time: number): void {
  const text = wordsOf(given, 'note');
  if (!text) throw refusal('The note is empty. Give the guidance as text, such as "Keep the old API".');
  requireUnfinished(campaign, 'no round is left to read a note');
  directions.add((earlier) => {
    const notes = earlier.filter((direction) => direction.type === 'note');
    if (notes.at(-1)?.text === text) return null;
    if (notes.length < LIMITS.notes) return { type: 'note', text, time };
    throw refusal(
      `The campaign has ${LIMITS.notes} notes, which is the limit, since every prompt holds them all. Put further guidance in the plan.`,
    );
  });
}

export function addDismissal(
  directions: Directions,
  campaign: Campaign,
  request: { finding: string; reason?: string },
  time: number,
): FindingOverview {
  const reason = wordsOf(request.reason ?? '', 'reason');
  requireUnfinished(campaign, 'no finding holds it back');
  const named = findingNamed(campaign.findings, request.finding);
  const { finding } = named;
  directions.add((earlier) =>
    named.dismissal !== null || earlier.some((old) => old.type === 'dismissal' && old.finding === finding)
      ? null
      : { type: 'dismissal', finding, reason, time },
  );
  return named;
}

function findingNamed(findings: FindingOverview[], given: string): FindingOverview {
  const id = String(given).trim().toLowerCase();
  const matches = distinct(findings.filter(({ finding }) => id.length >= SHORTEST_ID && finding.startsWith(id)));
  if (matches.length === 1) return matches[0] as FindingOverview;
  const shown = JSON.stringify(oneLine(String(given), 80));
  const cause =
    matches.length > 1
      ? `${shown} begins the ids of ${matches.length} findings. Give more of it.`
      : id.length < SHORTEST_ID
        ? `${shown} is too short for a finding's id. Give at least ${SHORTEST_ID} of its characters.`
        : `There is no finding ${shown}.`;
  // Two may begin alike for longer than the short form shows.
  const idOf = (finding: string): string =>
    matches.some((match) => match.finding === finding) ? finding : findingId(finding);
  const listing = (title: string, listed: FindingOverview[]): string[] => {
    const lines = distinct(listed).map((one) => `    ${idOf(one.finding)}  ${oneLine(headlineOf(one), 200)}`);
    const more = lines.length > MOST_LISTED ? [`and ${lines.length - MOST_LISTED} earlier ones, in the report.`] : [];
    return lines.length > 0 ? [title, ...lines.slice(-MOST_LISTED), ...more] : [];
  };
  const standing = listing(`${cause} These stand:`, findings.filter(isStanding));
  const gated = listing('These were repaired, and their reproducers are in the gate:', findings.filter(isInGate));
  throw refusal([...(standing.length > 0 ? standing : [`${cause} No finding stands.`]), ...gated].join('\n'));
}

const distinct = (findings: FindingOverview[]): FindingOverview[] => [
  ...new Map(findings.map((one) => [one.finding, one])).values(),
];

function wordsOf(given: unknown, kind: 'note' | 'reason'): string {
  if (typeof given !== 'string') throw refusal(`A ${kind} has to be text.`);
  const limit = LIMITS[kind];
  // A character is two code units at most, and so is a line's end.
  const text = given.length > 4 * limit ? null : plainText(given).trim();
  if (text !== null && [...text].length <= limit) return text;
  throw refusal(`The ${kind} is longer than ${limit} characters, which is the limit. Shorten it.`);
}

function requireUnfinished({ status }: Campaign, consequence: string): void {
  if (status === 'complete')
    throw refusal(`The campaign is complete, so ${consequence}. To change its result, use "campaign revise TEXT".`);
}

const refusal = (message: string): CampaignError => new CampaignError('BAD_INPUT', message);
