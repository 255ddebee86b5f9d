import {
  backendName,
  type CampaignEvent,
  type CampaignOverview,
  describeFleet,
  findingId,
  findRound,
  isReview,
  lossesOf,
  type Place,
  type RoundEvent,
  type RoundOverview,
  type Timed,
  type UnitResult,
  unitNames,
} from '../../../index.ts';
import { counted, shortCommit, spelledOut } from '../../text/figures.ts';
import { gradeText } from '../../text/grades.ts';
import { groupUnits } from '../../text/unit-groups.ts';
import { longJobText } from './long-jobs.ts';
import type { Tone } from './output.ts';
import { CAUGHT } from './squad-row.ts';
import { inline, moment, placeName, tallied, timeOfDay } from './words.ts';

export interface StoryLine {
  tone: Tone;
  text: string;
  /** Belongs to the line before it. */
  isDetail?: true;
}

type EventOf<Type> = Extract<Timed<CampaignEvent>, { type: Type }>;

const SQUAD_ENDINGS = {
  blocked: 'blocked',
  cut: 'interrupted',
  'handed-over': 'a fresh supervisor takes over',
  culled: 'culled',
};
const SEQUELS: Record<string, string> = {
  minted: '; the next starts from the best work so far',
  retired: '; another lineage has won',
  deferred: '; the next waits for you',
  paused: '; too many in a row made no progress',
  exhausted: '; it was the last that is allowed',
};
const SHOWN_PROBES = 2;
const CUTS = { culled: 'culled: still working when time was up', timeout: 'stopped by the round timeout' };
const RED_GATES = {
  local: 'the gate is red',
  retest: 'the gate is red when the commander runs it again',
  phase: 'the gate is red on the chosen change',
  final: 'the final gate is red',
};
const OUTCOMES = {
  'not-reproduced': 'did not reproduce',
  lapsed: 'has lapsed',
  rebutted: 'was rebutted',
  repaired: 'was repaired',
  'set-aside': 'was set aside',
};

const line = (tone: Tone, text: string): StoryLine[] => [{ tone, text }];
const detail = (tone: Tone, text: string): StoryLine => ({ tone, text, isDetail: true });
const at = (place: Place, tone: Tone, text: string): StoryLine[] => line(tone, `${placeName(place)}: ${text}`);
const because = (reason: string): string => (inline(reason) ? `: ${inline(reason)}` : '');

/** What is worth telling about an event. `overview` already includes it. */
export function storyOf(event: Timed<CampaignEvent>, overview: CampaignOverview): StoryLine[] {
  switch (event.type) {
    case 'campaign.started':
      return opening(event, overview);
    case 'fleet.seated':
      return line('plain', inline(describeFleet(event.fleet), 1000));
    case 'campaign.planned':
      return line('strong', `Plan ${event.name}: ${event.phases.map(({ id }) => id).join(', then ')}`);
    case 'campaign.noted':
      return line(
        'warning',
        `${event.place?.phase ? `${placeName(event.place)}: ` : ''}${inline(event.message, 1000)}`,
      );
    case 'campaign.finalizing':
      return line('strong', 'Finalizing: the full gate, then a last review');
    case 'campaign.continued':
      return line('strong', `${event.by === 'rebase' ? 'Rebasing to' : 'Revising'} the branch ${event.branch}`);
    case 'replay.started':
      return replay(event, overview);
    case 'phase.started': {
      const index = overview.phases.findIndex(({ id }) => id === event.phase);
      const objective = because(overview.phases[index]?.objective ?? '');
      return line('strong', `Phase ${index + 1} of ${overview.phases.length}, ${event.phase}${objective}`);
    }
    case 'squad.ended':
      return event.status === 'complete'
        ? []
        : at(event.place, 'warning', `${SQUAD_ENDINGS[event.status]}${because(event.reason)}`);
    case 'winner.chosen': {
      const { place, from, override, reason } = event;
      const choice = place.lineage === undefined ? `the commander chose ${from}` : `the champion is unit ${from}`;
      return at(place, 'plain', `${choice}${override ? ', against the ranking' : ''}${because(reason)}`);
    }
    case 'candidates.differed':
      return differences(event);
    case 'finalist.disqualified':
      return line('bad', `${event.phase}/${event.lineage}: disqualified${because(event.reason)}`);
    case 'gate.ran':
      return gate(event);
    case 'finding.raised':
      return at(
        event.place,
        'warning',
        `finding ${findingId(event.finding)} at ${inline(event.path)}:${event.line}${because(event.title)}`,
      );
    case 'finding.settled':
      return event.by === 'user'
        ? line('strong', `You dismissed finding ${findingId(event.finding)}${because(event.reason)}`)
        : at(
            event.place,
            'plain',
            `finding ${findingId(event.finding)} ${OUTCOMES[event.outcome]}${because(event.reason)}`,
          );
    case 'note.added':
      return line('strong', `Your note ${event.number}: ${inline(event.text, 1000)}`);
    case 'arm.settled':
      return event.grade === 'closed'
        ? []
        : line(
            'plain',
            `${event.arm}: generation ${event.generation} ${gradeText(event)}${SEQUELS[event.decision] ?? ''}`,
          );
    case 'checkpoint.created':
      return checkpoint(event, overview);
    case 'checkpoint.pushed':
      return line('good', `Pushed to ${inline(event.remote)}`);
    case 'backend.held': {
      const until = event.until === null ? 'it answers again' : moment(event.until, event.time);
      return line(
        'warning',
        `${inline(backendName(event))} is ${event.trouble ?? 'at its usage limit'}. Waiting until ${until}${because(event.message)}`,
      );
    }
    case 'job.running':
      return line('quiet', longJobText(event, event.time));
    case 'backend.released':
      return line('good', `${inline(backendName(event))} answers again`);
    default: {
      const round = 'round' in event ? findRound(overview, event.round) : undefined;
      return round ? roundStory(event as RoundEvent, round) : [];
    }
  }
}

function opening(event: EventOf<'campaign.started'>, { name }: CampaignOverview): StoryLine[] {
  const terms = `allowed: ${event.grants.join(', ') || 'nothing'}; sandbox ${event.sandbox ? 'on' : 'off'}`;
  const verb = event.resumed ? `Resuming${name ? ` ${name}` : ''}` : 'Starting';
  return line('plain', `${verb} in ${inline(event.repo)} from ${shortCommit(event.base)} (${terms})`);
}

function replay({ phase, commit, conflicts, isEmpty }: EventOf<'replay.started'>, overview: CampaignOverview) {
  const isFinal = phase === null && overview.checkpoints.length > 0;
  const subject = `Replaying ${phase ?? (isFinal ? 'the final checkpoint' : 'your own changes')} (${shortCommit(commit)})`;
  if (conflicts.length > 0) return line('warning', `${subject}: conflicts in ${inline(conflicts.join(', '), 600)}`);
  return line('strong', `${subject}: ${isEmpty ? 'it adds nothing here, so only its gate runs' : 'it merges cleanly'}`);
}

function differences({ place, table }: EventOf<'candidates.differed'>): StoryLine[] {
  const rows = table
    .slice(0, SHOWN_PROBES)
    .flatMap(({ probe, sides }) => [
      detail('quiet', `$ ${inline(probe, 160)}`),
      ...sides.map(({ units, output, isAsked }) =>
        detail(
          isAsked ? 'good' : 'plain',
          `${unitNames(units)}: ${output === null ? 'it fails' : inline(spelledOut(output), 120)}${isAsked ? ', as the objective asks' : ''}`,
        ),
      ),
    ]);
  return [...at(place, 'plain', `the candidates differ on ${counted(table.length, 'probe')}`), ...rows];
}

function gate({ place, purpose, green, tally, reason, log }: EventOf<'gate.ran'>): StoryLine[] {
  if (purpose === 'baseline') return green ? line('plain', 'The gate is green at the base') : [];
  // A green gate of a phase is told by its checkpoint.
  if (green) return purpose === 'local' ? at(place, 'plain', `gate green${tallied(tally)}`) : [];
  return [...at(place, 'bad', `${RED_GATES[purpose]}${because(reason)}`), detail('quiet', `log: ${log}`)];
}

function checkpoint(
  { phase, commit, branch, tag, tally, patch }: EventOf<'checkpoint.created'>,
  { checkpoints }: CampaignOverview,
): StoryLine[] {
  // Finalization that changed nothing has an empty patch.
  const isRepeat = checkpoints.at(-2)?.commit === commit;
  const refs = `${branch}${tag ? `, tagged ${tag}` : ''}`;
  return [
    ...line('good', `Checkpoint ${phase ?? '(final)'}: ${shortCommit(commit)} on ${refs}${tallied(tally)}`),
    ...(isRepeat ? [] : [detail('quiet', `evidence: ${patch}`)]),
  ];
}

function roundStory(event: RoundEvent, round: RoundOverview): StoryLine[] {
  const { place, kind, units } = round;
  switch (event.type) {
    case 'round.started':
      return at(place, 'quiet', `${kind} round, ${counted(units.length, 'unit')}`);
    case 'round.armed':
      return isReview(round) || units.every(({ state }) => state === 'done' || state === 'scoring')
        ? []
        : at(place, 'quiet', `unit ${event.unit} passed; the others have until ${timeOfDay(event.cullAt)}`);
    case 'round.warned':
      return at(place, 'warning', 'unfinished units have their one-minute warning');
    case 'round.cut':
      return event.units.length === 0 ? [] : at(place, 'warning', `${unitNames(event.units)} ${CUTS[event.cause]}`);
    case 'round.withdrawn':
      return at(place, 'plain', `the ${kind} round is called off, since nothing is left to repair`);
    case 'round.ended': {
      if (event.ranking.some(isKeptUnscored))
        return at(place, 'plain', `${kind}: the edit ended this round, and its candidates are kept`);
      const green = event.ranking.filter(({ status }) => status === 'GREEN');
      return [
        ...at(place, green[0] ? 'plain' : 'bad', `${kind}: ${verdictOf(round, green, event.ranking.length)}`),
        ...losers(event.ranking),
        ...drops(event.ranking),
      ];
    }
    default:
      return [];
  }
}

function verdictOf(round: RoundOverview, green: UnitResult[], size: number): string {
  const share = `${green.length} of ${size}`;
  if (isReview(round)) return `${share} reviews are usable`;
  // Its tally is the count that a unit declared, of tests that have to fail.
  if (round.kind === 'harness')
    return `${share} wrote usable tests${green[0] ? ', which fail on the present code as they should' : ''}`;
  return `${share} green${green[0] ? `; best is ${green[0].unit}${tallied(green[0].tally)}` : ''}`;
}

const isKeptUnscored = ({ status, candidate }: UnitResult): boolean => status === 'VOID' && candidate !== null;

/** The culled have had their line. */
const losers = (ranking: UnitResult[]): StoryLine[] =>
  lossesOf(ranking.filter(({ status }) => status !== 'CULLED')).map(({ status, text, words }) =>
    words === null
      ? detail(CAUGHT.includes(status) ? 'bad' : 'plain', inline(text, 400))
      : detail('warning', `${inline(text)}: "${inline(words, 1000)}"`),
  );

const drops = (ranking: UnitResult[]): StoryLine[] =>
  groupUnits(ranking, ({ dropped }) => dropped?.join(', ')).map(([paths, units]) =>
    detail('warning', `dropped from ${unitNames(units)}: ${inline(paths, 1000)}`),
  );
