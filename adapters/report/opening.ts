import { movedBaseText } from '../../actors/campaign/moved-base.ts';
import { SET_ASIDE_HEADING } from '../../actors/commander/messages/composing.ts';
import { fenced, paragraphs, section } from '../../actors/prompts/markdown.ts';
import { linesOf, REFERENCE } from '../../machines/messages/references.ts';
import type { CheckpointOverview } from '../../machines/overview/overview.ts';
import { isReview } from '../../machines/overview/rounds.ts';
import { describeFleet } from '../../machines/round/seating.ts';
import { counted, shortCommit } from '../text/figures.ts';
import { plainText } from '../text/plain-text.ts';
import type { Dossier } from './dossier.ts';
import { type Chapter, choiceOf, FINALIZATION, type FindingLog, roundsOf } from './history.ts';
import { text, within } from './markdown-parts.ts';
import { missionText } from './mission.ts';
import { passagesOf } from './outcome.ts';
import * as say from './phrases.ts';

const SHARES = { revisions: 6000, outcome: 7000, changes: 7000, commands: 2500, findings: 4000, phases: 2000 };
const MOST_FILES = 12;

/** What a reviewer reads first. It needs nothing from the machine that ran the campaign. */
export function openingOf(dossier: Dossier): string {
  const { overview } = dossier;
  const state = say.campaignLabel(overview).word;
  return paragraphs(
    `# ${text(titleOf(dossier), 100)}`,
    overview.status !== 'complete' && `**Not finished (${state}).** See what is left, below.`,
    section('What and why', whatAndWhy(dossier)),
    section('What changed', changes(dossier)),
    section('How it was proved', proof(dossier)),
    section('What is left', whatIsLeft(dossier) || 'Nothing that the tests or the reviews found.'),
  );
}

const whatAndWhy = ({ overview: { mission }, revisions }: Dossier): string =>
  paragraphs(
    mission && missionText(mission),
    ...revisions.flatMap((words) => ['**Then revised:**', missionText(words, SHARES.revisions / revisions.length)]),
  );

export function outcomeText(message: string): string {
  const parts = passagesOf(message).map(({ isQuote, lines }) =>
    isQuote ? fenced(plainText(lines.join('\n'))) : line(lines.join('\n'), 800),
  );
  return within(SHARES.outcome, parts, '\n\n');
}

/** At the start of a line, these would begin a list or a rule. */
const line = (words: string, length: number): string => text(words.trim(), length).replace(/^(\d*)([-+=.)])/, '$1\\$2');

/** The subject of the only phase's commit, or else the start of the mission. */
function titleOf({ overview: { phases, checkpoints, mission, name } }: Dossier): string {
  const subject = phases.length === 1 && checkpoints[0]?.message?.split('\n')[0];
  const first = linesOf(mission ?? '')
    .map(({ text, part }) => (part === 'prose' ? text.replace(/^[\s#>]+ /, '').trim() : ''))
    .find((words) => /\p{L}/u.test(words.replace(REFERENCE, '')));
  return subject || first?.split(/(?<=\w{3})\.(?: |$)/)[0] || name || 'Campaign';
}

/** The final checkpoint is often the last phase's commit again. */
const commitsOf = ({ overview: { checkpoints } }: Dossier): CheckpointOverview[] =>
  checkpoints.filter(({ commit }, index) => commit !== checkpoints[index - 1]?.commit);

function changes(dossier: Dossier): string {
  const items = commitsOf(dossier).map(({ phase, commit, message, patch }) => {
    const [subject = '', ...rest] = (message ?? phase ?? FINALIZATION).trim().split('\n\n');
    // The proof and the findings have sections of their own.
    const body = rest.slice(0, -1);
    const findingsAt = body.indexOf(SET_ASIDE_HEADING);
    const why = body.slice(0, findingsAt < 0 ? undefined : findingsAt).flatMap((part) => part.split(/\n(?=[-*] )/));
    const { files = [], omission } = dossier.patches.get(patch) ?? {};
    const names = files.slice(0, MOST_FILES).map(({ path }) => text(path, 120));
    const touched = `${say.changeSummary(files)}: ${names.join(', ')}${files.length > MOST_FILES ? ', …' : ''}`;
    return [
      `- **${text(subject)}** (${shortCommit(commit)})`,
      ...why.map((words) => (/^[-*] /.test(words) ? `- ${line(words.slice(2), 800)}` : line(words, 800))),
      ...(omission || files.length === 0 ? [] : [touched]),
    ].join('\n\n  ');
  });
  if (dossier.ownWork && items.length > 0)
    items.unshift(`- **The author's own work** (${shortCommit(dossier.ownWork)}), which the agents started from`);
  return within(SHARES.changes, items, '\n\n') || 'Nothing is committed yet.';
}

function proof(dossier: Dossier): string {
  const { overview, chapters } = dossier;
  const commits = commitsOf(dossier);
  const fleet = overview.fleet ? `${text(describeFleet(overview.fleet), 1000)}.` : '';
  if (commits.length === 0) return fleet;
  const tallies = commits.flatMap(({ phase, tally }) =>
    say.tallyText(tally) ? `${text(phase ?? FINALIZATION)}: ${say.tallyText(tally)}` : [],
  );
  const commands = overview.commands.map((command) => fenced(plainText(command)));
  const reviews = chapters
    .flatMap(roundsOf)
    .filter(({ overview: round, ranking }) => ranking && isReview(round) && /^(refute|advise)$/.test(round.kind));
  const outcomes = findingsOf(chapters).map((finding) => say.findingLabel(finding).word);
  const settled = [...new Set(outcomes)].map((word) => `${outcomes.filter((each) => each === word).length} ${word}`);
  return paragraphs(
    `Coding agents wrote this change${dossier.ownWork ? ', but for its first commit. Each of theirs' : '. Each commit'} passed ${dossier.isUngated ? '' : 'the gate and '}the tests of its phase in a clean copy${tallies.length > 0 ? ` (${tallies.slice(-10).join('; ')})` : ''}. ${overview.status === 'complete' ? 'The last one passed all of these:' : "The campaign's commands, not all of which may pass yet:"}`,
    within(SHARES.commands, commands, '\n\n'),
    dossier.caveats && `**${text(dossier.caveats)}**`,
    reviews.length > 0 &&
      `Other agents tried to break the work in ${counted(reviews.length, 'round')} of review, and reported ${outcomes.length > 0 ? `${counted(outcomes.length, 'finding')} on the chosen code: ${settled.join('; ')}` : 'nothing on the chosen code'}.`,
    fleet,
  );
}

/** Those that lapsed, or of a lineage that lost, are about code that nobody is asked to merge. */
const findingsOf = (chapters: Chapter[]): FindingLog[] =>
  chapters.flatMap((chapter) => {
    const own = [...chapter.findings.values()].filter(
      ({ lineage, settled }) => settled?.outcome !== 'lapsed' && (!lineage || lineage === choiceOf(chapter)?.from),
    );
    return [...new Map(own.map((finding) => [finding.raised.finding, finding])).values()];
  });

function whatIsLeft({ overview: { status, message, phases, baseMoved }, chapters }: Dossier): string {
  const findings = findingsOf(chapters)
    .filter(say.isStanding)
    .map((finding) => {
      const { title, path, line, detail } = finding.raised;
      return `- **${say.findingLabel(finding).word}:** ${text(title)} (${text(path)}:${line}). ${text(detail)}`;
    });
  const open = phases.flatMap(({ id, objective, status }) =>
    status === 'done' ? [] : `- **not committed:** ${text(id)}. ${text(objective, 200)}`,
  );
  return paragraphs(
    status === 'complete' ? baseMoved && outcomeText(movedBaseText(baseMoved, true)) : outcomeText(message),
    within(SHARES.findings, findings, '\n'),
    within(SHARES.phases, open, '\n'),
    status === 'running' && 'The campaign is still running.',
  );
}
