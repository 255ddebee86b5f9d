import { type CampaignOverview, type FindingOverview, findingId, isStanding } from '../../../index.ts';
import { inline, placeName } from './words.ts';

export const findingLine = ({ finding, place, path, line, title }: FindingOverview): string =>
  `${findingId(finding)} (${placeName(place)}, ${inline(path)}:${line}): ${inline(title)}`;

export const standingLines = ({ findings }: CampaignOverview): string[] =>
  listed(
    'Findings that stand:',
    findings.filter(isStanding).map((one) => `${findingLine(one)}${one.outcome ? ' (set aside)' : ''}`),
  );

/** For `status`: the findings that the user can act on, and all that they have said. */
export function steeringLines(overview: CampaignOverview): string[] {
  const dismissed = overview.findings
    .filter(({ dismissal }) => dismissal !== null)
    .map((one) => `${findingLine(one)}${one.dismissal ? `. Your reason: ${inline(one.dismissal)}` : ''}`);
  const notes = overview.notes.map(({ text }, index) => `${index + 1}. ${inline(text, 1000)}`);
  const lines = [
    ...standingLines(overview),
    ...listed('Dismissed by you:', dismissed),
    ...listed('Your notes:', notes),
  ];
  return lines.length > 0 ? ['', ...lines] : [];
}

const listed = (title: string, items: string[]): string[] =>
  items.length > 0 ? [title, ...items.map((item) => `  ${item}`)] : [];
