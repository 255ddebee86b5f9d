import type { CampaignEvent } from '../commander/events.ts';
import type { Place } from '../round/result.ts';
import { backendName } from '../round/seating.ts';
import { withCall } from '../round/spend.ts';
import type { Timed } from '../time.ts';
import { findingsAfter, findingsAtCheckpoint } from './findings.ts';
import {
  type CampaignOverview,
  EMPTY_OVERVIEW,
  type PhaseOverview,
  type RoundOverview,
  type SquadOverview,
} from './overview.ts';
import { advanceRound, findRound, openRound, type RoundProgress } from './rounds.ts';

type Change = Partial<CampaignOverview>;

/** The same as folding every event, but sooner: all that remains of the units of earlier phases is their tokens. */
export function overviewOf(events: readonly Timed<CampaignEvent>[]): CampaignOverview {
  const latestPhase = events.findLastIndex(({ type }) => type === 'phase.started' || type === 'campaign.finalizing');
  const overview = { ...EMPTY_OVERVIEW };
  events.forEach((event, index) => {
    const isBygone = index < latestPhase && 'round' in event && event.type !== 'round.started';
    if (!isBygone) Object.assign(overview, changeBy(overview, event)).updatedAt = event.time;
    else if (event.type === 'unit.returned') Object.assign(overview, withTokens(overview, event));
  });
  return overview;
}

/** What a resumed run starts from. The journal may already hold that run's own first events. */
export function overviewBefore(start: { time: number }, journal: readonly Timed<CampaignEvent>[]): CampaignOverview {
  const index = journal.findLastIndex(({ type, time }) => type === 'campaign.started' && time === start.time);
  return overviewOf(index < 0 ? journal : journal.slice(0, index));
}

/** The overview after one more event. Neither argument is changed. */
export const foldOverview = (overview: CampaignOverview, event: Timed<CampaignEvent>): CampaignOverview => ({
  ...overview,
  ...changeBy(overview, event),
  updatedAt: event.time,
});

function changeBy(overview: CampaignOverview, event: Timed<CampaignEvent>): Change {
  const { phases, holds, jobs } = overview;
  switch (event.type) {
    case 'campaign.started': {
      const { repo, state, base, grants, sandbox } = event;
      const earlier = event.resumed ? overview : EMPTY_OVERVIEW;
      const startedAt = earlier.startedAt ?? event.time;
      // Holds are not stored: a limit that still stands is met and announced again.
      const running: Change = {
        status: 'running',
        message: '',
        code: null,
        nextStep: null,
        baseMoved: undefined,
        holds: [],
        jobs: [],
      };
      return { ...earlier, ...running, repo, state, base, grants, sandbox, startedAt };
    }
    case 'fleet.seated':
      return { fleet: event.fleet };
    case 'campaign.planned': {
      const { name, mission, commands, worstCase } = event;
      const known = new Map(phases.map((phase) => [phase.id, phase]));
      const planned = event.phases.map(
        (outline): PhaseOverview => ({ status: 'pending', winner: null, ...known.get(outline.id), ...outline }),
      );
      return { name, mission, commands, worstCase, phases: planned };
    }
    case 'campaign.finalizing':
      return { isFinalizing: true, squads: [], round: null };
    case 'campaign.ended': {
      const { status, message, state, code = null, nextStep = null, baseMoved } = event;
      return { status, message, state, code, nextStep, baseMoved, holds: [], jobs: [] };
    }
    case 'campaign.continued': {
      const { checkpoints } = event;
      const kept = phases.map((phase): PhaseOverview => {
        const isDone = checkpoints.some((checkpoint) => checkpoint.phase === phase.id);
        return { ...phase, status: isDone ? 'done' : 'pending' };
      });
      return { phases: kept, checkpoints, isFinalizing: false, squads: [], round: null };
    }
    case 'replay.started': {
      const running = withPhase(overview, event.phase, { status: 'running' });
      return { ...running, isFinalizing: event.phase === null, squads: [], round: null };
    }
    case 'phase.started': {
      // An edit can put a phase before the one that was running, or after finalization.
      const idle = withPhase(overview, phases.find(({ status }) => status === 'running')?.id, { status: 'pending' });
      const started = withPhase({ ...overview, ...idle }, event.phase, { status: 'running' });
      return { ...started, isFinalizing: false, squads: [], round: null };
    }
    case 'wave.started':
      return { squads: event.lineages.reduce(withQueued, overview.squads) };
    case 'squad.started': {
      const { lineage = '', generation } = event.place;
      const squads = withQueued(overview.squads, lineage);
      return withSquad({ squads }, event.place, { status: 'running', generation });
    }
    case 'squad.step':
      return withSquad(overview, event.place, { step: event.step });
    case 'squad.ended':
      return withSquad(overview, event.place, { status: event.status, reason: event.reason });
    case 'arm.settled': {
      // A lineage that was blocked before an edit is graded again without starting.
      const { arm, generation, reason } = event;
      const [, lineage = ''] = arm.split('/');
      if (overview.squads.some((squad) => squad.lineage === lineage)) return {};
      return {
        squads: [...overview.squads, { lineage, generation, status: 'blocked', step: null, reason, round: null }],
      };
    }
    case 'winner.chosen':
      return event.place.lineage === undefined ? withPhase(overview, event.place.phase, { winner: event.from }) : {};
    case 'checkpoint.created': {
      const { type, ...checkpoint } = event;
      const others = overview.checkpoints.filter(({ phase }) => phase !== event.phase);
      const findings = findingsAtCheckpoint(overview.findings);
      return {
        ...withPhase(overview, event.phase, { status: 'done' }),
        checkpoints: [...others, checkpoint],
        findings,
      };
    }
    case 'finding.raised':
    case 'finding.settled':
      return { findings: findingsAfter(overview.findings, event) };
    case 'note.added':
      return { notes: [...overview.notes, { text: event.text, time: event.time }] };
    case 'decision.made':
      return { decisions: overview.decisions + 1, ...withTokens(overview, event) };
    case 'call.ended':
      return { spend: withCall(overview.spend, event) };
    case 'job.running': {
      const { type, time, ...job } = event;
      return jobs.some((each) => each.job === job.job) ? {} : { jobs: [...jobs, job] };
    }
    case 'job.ended':
      return { jobs: jobs.filter(({ job }) => job !== event.job) };
    case 'backend.held': {
      const { type, time, ...held } = event;
      return { holds: [...holds.filter((hold) => backendName(hold) !== backendName(held)), held] };
    }
    case 'backend.released':
      return { holds: holds.filter((hold) => backendName(hold) !== backendName(event)) };
    case 'round.started': {
      const round = openRound(event);
      return { ...withRound(overview, round), calls: overview.calls + round.units.length };
    }
    case 'unit.returned':
      return { ...withProgress(overview, event), ...withTokens(overview, event) };
    default:
      return 'round' in event ? withProgress(overview, event) : {};
  }
}

/** Only an event that has no `call.ended` beside it says whom its tokens were paid to. */
const withTokens = (overview: CampaignOverview, { tokens, paidTo }: { tokens: number; paidTo?: string }): Change => ({
  tokens: overview.tokens + tokens,
  ...(paidTo && { spend: withCall(overview.spend, { model: paidTo, tokens }) }),
});

function withProgress(overview: CampaignOverview, event: RoundProgress): Change {
  const round = findRound(overview, event.round);
  return round ? withRound(overview, advanceRound(round, event)) : {};
}

const withRound = (overview: CampaignOverview, round: RoundOverview): Change =>
  round.place.lineage === undefined ? { round } : withSquad(overview, round.place, { round });

const withPhase = ({ phases }: CampaignOverview, id: unknown, change: Partial<PhaseOverview>): Change => ({
  phases: phases.map((phase) => (phase.id === id ? { ...phase, ...change } : phase)),
});

const withSquad = ({ squads }: { squads: SquadOverview[] }, place: Place, change: Partial<SquadOverview>): Change => ({
  squads: squads.map((squad) => (squad.lineage === place.lineage ? { ...squad, ...change } : squad)),
});

/** A lineage keeps its row from one generation to the next. */
function withQueued(squads: SquadOverview[], lineage: string): SquadOverview[] {
  const index = squads.findIndex((squad) => squad.lineage === lineage);
  const generation = squads[index]?.generation ?? 0;
  const queued: SquadOverview = { lineage, generation, status: 'queued', step: null, reason: '', round: null };
  return index < 0 ? [...squads, queued] : squads.with(index, queued);
}
