import { fenced, paragraphs, section } from '../../actors/prompts/markdown.ts';
import { findingId } from '../../machines/overview/findings.ts';
import { isReview } from '../../machines/overview/rounds.ts';
import { counted, grouped, shortCommit, spelledOut } from '../text/figures.ts';
import { groupUnits } from '../text/unit-groups.ts';
import type { Dossier } from './dossier.ts';
import { type Chapter, choiceOf, entriesOf, FINALIZATION, type Lane, roundsOf } from './history.ts';
import { folded, shortened, table, text, within } from './markdown-parts.ts';
import { openingOf, outcomeText } from './opening.ts';
import * as say from './phrases.ts';
import { type RoundLog, rankedUnits } from './round-log.ts';
import { modelTable, spendOf, tokensText, totalOf } from './spend.ts';

/** GitHub takes 65,536 characters in a pull request. Each list has its own share, and the diffs get what is left. */
const MOST_BYTES = 60_000;
const SHARES = {
  checkpoints: 7000,
  winners: 14_000,
  differences: 5000,
  notes: 2000,
  edits: 1500,
  findings: 8000,
  dropped: 3000,
  frontiers: 4000,
  rounds: 8000,
};
const DIFF_LINES_PER_FILE = 120;

export function markdownOf(dossier: Dossier): string {
  const { overview, chapters } = dossier;
  const { name, status, message } = overview;
  const opening = openingOf(dossier);
  const sections = [
    paragraphs(
      `## Campaign${name ? ` ${text(name)}` : ''}: ${say.campaignLabel(overview).word}`,
      status === 'complete' && outcomeText(message),
    ),
    section('Checkpoints', checkpoints(dossier)),
    section('Winners', within(SHARES.winners, chapters.flatMap(winner), '\n\n')),
    section('Where candidates differed', differences(chapters)),
    section('Notes from the user', notes(dossier)),
    section('Edits of the plan', edits(chapters)),
    section('Findings', findings(chapters)),
    section('Dropped changes', dropped(chapters)),
    section('Frontiers', frontiers(dossier)),
    section('Spend', paragraphs(spendByModel(dossier), spend(dossier))),
    section('Rounds', rounds(chapters)),
  ].filter(Boolean);
  const room = MOST_BYTES - Buffer.byteLength(opening) - 400;
  // A long opening takes its room from the end of the details.
  const kept = within(room, sections, '\n\n');
  const shown =
    kept === paragraphs(...sections)
      ? section('Diffs', within(room - Buffer.byteLength(kept), diffs(dossier), '\n\n'))
      : '';
  return `${paragraphs(opening, folded('Details', paragraphs(kept, shown)))}\n`;
}

function checkpoints({ overview, patches }: Dossier): string {
  const made = overview.checkpoints.map(({ phase, commit, tag, tally, patch }) => [
    text(phase ?? FINALIZATION),
    shortCommit(commit),
    text(tag ?? ''),
    `green ${say.tallyText(tally)}`.trim(),
    patches.get(patch)?.omission ? 'see the commit' : say.changeSummary(patches.get(patch)?.files ?? []),
  ]);
  const open = overview.phases.filter(({ status }) => status !== 'done');
  const rows = [...made, ...open.map(({ id }) => [text(id), 'none yet', '', '', ''])];
  return table(SHARES.checkpoints, ['Phase', 'Commit', 'Tag', 'Gate', 'Change'], rows);
}

function winner(chapter: Chapter): string[] {
  const choice = choiceOf(chapter);
  const squads = [...chapter.lanes.values()].filter(({ lineage }) => lineage !== null);
  if (squads.length === 0) return [];
  const rowOf = (lane: Lane): string[] => {
    const { word, tone, reason } = say.laneLabel(chapter, lane);
    const pick = entriesOf(lane, 'winner.chosen').at(-1);
    const picked = pick && `Unit ${pick.from}${pick.override ? ', against the reviewers' : ''}. ${pick.reason}`;
    const isFinalist = picked && (tone === 'good' || tone === 'plain');
    return [text(lane.lineage ?? ''), word, isFinalist ? `${text(picked)} ${say.laterChanges(lane)}` : text(reason)];
  };
  return [
    paragraphs(
      `### ${text(chapter.title)}`,
      choice ? `The commander chose **${text(choice.from)}**. ${text(choice.reason, 600)}` : 'No finalist was chosen.',
      say.laterChanges(chapter.lanes.get(null)),
      table(SHARES.winners / 3, ['Lineage', 'Result', 'Why'], squads.map(rowOf)),
    ),
  ];
}

function differences(chapters: Chapter[]): string {
  const rows = chapters.flatMap(({ title, lanes }) =>
    [...lanes.values()].flatMap((lane) =>
      entriesOf(lane, 'candidates.differed').flatMap(({ table: probes }) =>
        probes.flatMap(({ probe, sides }) =>
          sides.map(({ units, output, isAsked }, index) => [
            ...(index === 0 ? [text(`${title}/${lane.lineage ?? 'commander'}`), text(probe)] : ['', '']),
            units.join(', '),
            output === null ? '_It fails._' : text(spelledOut(output), 200),
            isAsked ? '**yes**' : '',
          ]),
        ),
      ),
    ),
  );
  return table(SHARES.differences, ['Where', ...say.DIFFERENCE_HEADS], rows);
}

function findings(chapters: Chapter[]): string {
  const all = chapters.flatMap(({ title, findings }) => [...findings.values()].map((finding) => ({ title, finding })));
  const rows = all
    .sort((a, b) => Number(say.isStanding(b.finding)) - Number(say.isStanding(a.finding)))
    .map(({ title, finding }) => [
      `\`${findingId(finding.raised.finding)}\` ${text(finding.raised.title)}`,
      text(`${title}${finding.lineage ? `/${finding.lineage}` : ''}, ${finding.raised.path}:${finding.raised.line}`),
      `**${say.findingLabel(finding).word}** ${text(finding.settled?.reason ?? '')}`,
    ]);
  return table(SHARES.findings, ['Finding', 'Where', 'Settlement'], rows) || 'None was raised.';
}

const notes = ({ overview }: Dossier): string =>
  within(
    SHARES.notes,
    overview.notes.map((note, index) => `${index + 1}. ${text(note.text, 800)}`),
    '\n',
  );

function edits(chapters: Chapter[]): string {
  const noted = chapters.flatMap(({ lanes }) => entriesOf(lanes.get(null), 'campaign.noted'));
  const items = noted.flatMap(({ edit }) => (edit ? `- ${text(edit.join('; '), 400)}` : []));
  return paragraphs(
    within(SHARES.edits, items, '\n'),
    items.length > 0 &&
      'A round shows its scores under the plan of its time. Its candidates were scored again after an edit.',
  );
}

function dropped(chapters: Chapter[]): string {
  const rows = chapters.flatMap((chapter) =>
    roundsOf(chapter).flatMap((round) =>
      groupUnits(rankedUnits(round), (unit) => unit.dropped.join(', ')).map(([paths, units]) => [
        roundTitle(chapter, round),
        units.toSorted().join(', '),
        text(paths, 800),
      ]),
    ),
  );
  return table(SHARES.dropped, ['Round', 'Units', 'Paths'], rows);
}

const roundTitle = ({ title }: Chapter, round: RoundLog): string =>
  text(`${title}/${round.overview.place.lineage ?? 'commander'}: ${say.roundName(round)}`);

function frontiers({ frontiers, frontierFault }: Dossier): string {
  if (frontierFault) return `They cannot be read. ${text(frontierFault)}`;
  const items = frontiers.flatMap((frontier) => [
    `- ${text(frontier.arm)}: ${say.frontierSummary(frontier)}`,
    ...say.frontierClaims(frontier).map(([kind, claim]) => `  - ${kind}: ${text(claim)}`),
  ]);
  return within(SHARES.frontiers, items, '\n');
}

function spendByModel({ overview }: Dossier): string {
  const { heads, rows, note } = modelTable(overview.spend, text);
  return rows.length > 0 ? paragraphs(table(Number.POSITIVE_INFINITY, heads, rows), note) : '';
}

function spend({ chapters, overview }: Dossier): string {
  const roles = spendOf(chapters, overview.fleet);
  const rows = [
    ...[...roles].map(([role, spent]) => [text(role), spent] as const),
    ['**Total**', totalOf(roles)] as const,
  ];
  const cells = rows.map(([role, spent]) => [role, grouped(spent.calls), tokensText(spent)]);
  return table(Number.POSITIVE_INFINITY, ['Role', 'Calls', 'Tokens'], cells);
}

function rounds(chapters: Chapter[]): string {
  const rows = chapters.flatMap((chapter) =>
    roundsOf(chapter).map((round) => [
      roundTitle(chapter, round),
      say.roundSummary(round),
      round.marks.map((mark) => text(say.markText(round, mark))).join('; '),
      round.ranking && !isReview(round.overview) ? ranking(round) : '',
    ]),
  );
  const body = table(SHARES.rounds, ['Round', 'Result', 'Clock', 'Ranking'], rows);
  return body && folded(counted(rows.length, 'round'), body);
}

/** Best first, with equal results together. */
function ranking(round: RoundLog): string {
  const words = rankedUnits(round).map((unit) => ({ unit: unit.unit, word: say.unitLabel(round, unit).word }));
  return words
    .map(({ unit, word }, index) => (word === words[index + 1]?.word ? `${unit},` : `${unit}: ${text(word)};`))
    .join(' ')
    .slice(0, -1);
}

function diffs({ overview, chapters, patches }: Dossier): string[] {
  return chapters.flatMap((chapter) => {
    const checkpoint = say.checkpointOf(overview, chapter);
    const patch = patches.get((checkpoint ?? choiceOf(chapter))?.patch ?? '');
    const title = `${text(chapter.title)}${checkpoint ? '' : ' (chosen, not committed)'}`;
    const files = (patch?.files ?? []).map(({ path, added, removed, lines }) => {
      const rest = lines.length - DIFF_LINES_PER_FILE;
      const shown = lines.slice(0, DIFF_LINES_PER_FILE).map((line) => shortened(line.replace(/\r$/, ''), 300));
      const code = fenced(shown.join('\n')).replace('\n', 'diff\n');
      const body = paragraphs(code, rest > 0 && `${counted(rest, 'more line')} left out.`);
      return paragraphs(`In ${title}: ${text(path)}`, folded(`+${added} −${removed}`, body));
    });
    return patch?.omission ? [`In ${title}: ${text(patch.omission)}`, ...files] : files;
  });
}
