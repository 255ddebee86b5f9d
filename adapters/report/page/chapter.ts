import { findingId } from '../../../machines/overview/findings.ts';
import { isReview } from '../../../machines/overview/rounds.ts';
import { counted, spelledOut } from '../../text/figures.ts';
import type { Dossier } from '../dossier.ts';
import {
  type Chapter,
  choiceOf,
  type FindingLog,
  type Lane,
  type LaneEntry,
  PREPARATION,
  roundsOf,
} from '../history.ts';
import * as say from '../phrases.ts';
import { diffOf } from './diff.ts';
import { badge, type Content, disclosure, html, type Markup, table } from './markup.ts';
import { phaseTimeline, roundTimeline } from './timeline.ts';

/** A longer campaign opens only where it stands unfinished, so that the browser lays out little. */
const MOST_CHAPTERS_OPEN = 6;

const GATES = {
  baseline: 'Baseline',
  local: 'Local gate',
  retest: "Commander's retest",
  phase: 'Phase gate',
  final: 'Final gate',
} as const;

export const anchorOf = (title: string): string => `phase-${title.replaceAll(' ', '_')}`;

export function chapterOf(dossier: Dossier, chapter: Chapter): Markup {
  const { overview, chapters, patches } = dossier;
  const { title, lanes, findings } = chapter;
  const objective = overview.phases.find(({ id }) => id === title)?.objective;
  const checkpoint = say.checkpointOf(overview, chapter);
  const choice = choiceOf(chapter);
  const isPast = title === PREPARATION && chapters.length > 1;
  const isOpen = !isPast && (chapters.length <= MOST_CHAPTERS_OPEN || !checkpoint);
  const commanderLast = [...lanes.values()].sort((a, b) => Number(!a.lineage) - Number(!b.lineage));
  const body = [
    objective && html`<p class="prose">${objective}</p>`,
    choice &&
      html`<p class="verdict prose"><b>${choice.from} won.</b> ${choice.reason} ${say.laterChanges(lanes.get(null))}</p>`,
    phaseTimeline(chapter),
    checkpoint
      ? diffOf('Committed change', patches.get(checkpoint.patch), true)
      : choice && diffOf('Chosen change, not committed', patches.get(choice.patch), true),
    findings.size > 0 && html`<h3>Findings</h3>${[...findings.values()].map(findingOf)}`,
    lanes.size > 0 && html`<h3>What happened</h3>${commanderLast.map((lane) => laneOf(dossier, chapter, lane))}`,
  ];
  const state = checkpoint
    ? badge({ word: 'checkpointed', tone: 'good' })
    : badge({ word: 'unfinished', tone: 'open' });
  const size = html`<small>${counted(roundsOf(chapter).length, 'round')}, ${counted(findings.size, 'finding')}</small>`;
  const summary = html`<h2>${title}</h2> ${title !== PREPARATION && html`${state} ${size}`}`;
  return disclosure('chapter', isOpen, summary, body, anchorOf(title));
}

function findingOf(finding: FindingLog): Markup {
  const { raised, settled, lineage } = finding;
  const summary = html`${badge(say.findingLabel(finding))} ${raised.title} <code>${findingId(raised.finding)}</code> <small>${lineage ?? 'commander'}</small>`;
  return disclosure('finding', say.isStanding(finding), summary, [
    html`<p class="prose"><code>${raised.path}:${raised.line}</code> ${raised.detail}</p>`,
    raised.reproducer && html`<p><small>Reproducer</small></p><pre><span>${raised.reproducer}</span></pre>`,
    settled?.reason && html`<p class="prose"><b>Settlement:</b> ${settled.reason}</p>`,
  ]);
}

function laneOf(dossier: Dossier, chapter: Chapter, lane: Lane): Content {
  const label = lane.lineage !== null && say.laneLabel(chapter, lane);
  const entries = lane.entries.map((entry) => entryOf(dossier, entry));
  if (!label) return entries.length > 0 && disclosure('lane', true, html`<b>commander</b>`, entries);
  const summary = html`<b>${lane.lineage}</b> ${badge(label)} <small>${label.reason.slice(0, 200)}</small>`;
  return disclosure('lane', label.word === 'winner' || !choiceOf(chapter), summary, entries);
}

function entryOf({ patches }: Dossier, entry: LaneEntry): Content {
  const line = (title: Content, words: string): Markup => html`<p class="entry prose"><b>${title}</b> ${words}</p>`;
  switch (entry.type) {
    case 'round':
      return roundTimeline(entry, !isReview(entry.overview) && entry.overview.place.generation === 0);
    case 'gate.ran': {
      const color = entry.green ? html`<span class="good">green</span>` : html`<span class="bad">red</span>`;
      const words = `${say.tallyText(entry.tally)} ${entry.reason}${entry.green ? '' : ` Log: ${entry.log}`}`;
      return line(html`${GATES[entry.purpose]}: ${color}`, words);
    }
    case 'candidates.differed':
      return [
        line('The candidates differed.', ''),
        table(
          say.DIFFERENCE_HEADS,
          entry.table.flatMap(({ probe, sides }) =>
            sides.map((side, index) => [
              index === 0 && html`<code>${probe}</code>`,
              side.units.join(', '),
              side.output === null ? 'It fails.' : html`<code>${spelledOut(side.output)}</code>`,
              side.isAsked && 'yes',
            ]),
          ),
        ),
      ];
    case 'winner.chosen':
      if (entry.place.lineage === undefined) return line(`Chose ${entry.from}.`, entry.reason);
      return [
        line(`Chose unit ${entry.from}${entry.override ? ', against the reviewers' : ''}.`, entry.reason),
        diffOf(`Change of unit ${entry.from}`, patches.get(entry.patch), false),
      ];
    case 'squad.ended':
      return line(`Generation ${entry.place.generation}: ${entry.status}.`, entry.reason);
    case 'finalist.disqualified':
      return line(html`<span class="bad">Disqualified.</span>`, entry.reason);
    case 'campaign.noted':
      return line('Note.', entry.message);
  }
}
