import type { SnapshotFrom } from 'xstate';
import type { Choices, Grant } from '../../machines/commander/choices.ts';
import type { CommanderInput } from '../../machines/commander/context.ts';
import type { CampaignEvent } from '../../machines/commander/events.ts';
import type { commanderMachine } from '../../machines/commander/machine.ts';
import { CampaignError } from '../../machines/errors.ts';
import type { CampaignOverview } from '../../machines/overview/overview.ts';
import type { Timed } from '../../machines/time.ts';
import { type Blueprint, type Preparation, type Run, type RunOptions, startRun } from '../host/run.ts';
import type { Store } from '../ports/store.ts';
import { createCommanderActor } from './commander-actor.ts';
import { freshExtras, goesOn, type Request, resumedExtras, setAside } from './opening.ts';
import { keepOverview } from './overview-keeper.ts';
import { createRecords } from './records.ts';
import { type CampaignPorts, createResources } from './resources.ts';
import { type CampaignResult, pushLate, resultOf } from './result.ts';
import type { CampaignExtras, Settings } from './settings.ts';

export interface CampaignRun extends Run<CampaignEvent, CampaignResult> {
  /** Where the campaign stands now, with what its earlier runs did. */
  status(): CampaignOverview;
  /** Adds grants. Once the run has ended, start it again with `allow` instead. */
  authorize(grants: Grant[]): void;
  /** Ends one lineage of the running wave. Any other name is ignored. */
  cull(lineage: string): void;
}

/** Where a campaign runs. It is worked out inside the run, so that bad input ends the run like any other refusal. */
export interface Venue {
  request: Request;
  state: string;
  /** The user's folder, unless the stored campaign names its own. */
  repo: string;
  repository(folder: string): CampaignPorts['repository'];
  ports(settings: Settings): Promise<Omit<CampaignPorts, 'repository' | 'clock' | 'jobs' | 'files'>>;
}

interface CampaignDefinition extends RunOptions {
  ports: Pick<CampaignPorts, 'clock' | 'jobs' | 'files'> & { store: Store };
  venue(): Promise<Venue>;
}

type Commander = typeof commanderMachine;

export function runCampaign(definition: CampaignDefinition): CampaignRun {
  const { ports } = definition;
  const lateGrants: Grant[] = [];
  let state: string | null = null;
  let extras: CampaignExtras | undefined;
  let sendChoices = (): void => {};
  let earlierEvents = (): object[] => [];

  async function prepare({
    effects,
    own,
    pause,
    send,
  }: Preparation<CampaignEvent>): Promise<Blueprint<Commander, CampaignResult>> {
    const venue = await definition.venue();
    const { request } = venue;
    const inspect = (folder: string, grants: Grant[]) =>
      venue.repository(folder).inspect({ commits: grants.includes('commit'), pushes: grants.includes('push') });
    const given = request.source && (await inspect(venue.repo, request.grants));
    state = venue.state;
    const owned = own(state);
    const saved = owned.load();
    earlierEvents = () => owned.events();
    const stored = storedCampaign(saved?.extras, given?.root, state, request);
    const facts = given ?? (await inspect(stored?.settings.repo ?? venue.repo, request.grants));
    const isResumed = stored !== undefined && goesOn(stored, request, facts.head, state);
    const current = isResumed
      ? resumedExtras(stored, request)
      : freshExtras(request, stored?.settings, facts, createRecords(ports.files, state));
    const { settings } = current;
    const campaignPorts = { ...ports, ...(await venue.ports(settings)), repository: venue.repository(settings.repo) };
    const resources = createResources(campaignPorts, state, current, effects);
    if (!isResumed) {
      await ports.jobs.endAll(state);
      campaignPorts.workspaces.release('phases');
      if (stored) setAside(ports.files, state);
      owned.forgetEvents();
    }
    extras = current;
    settings.grants = [...new Set([...settings.grants, ...lateGrants])];
    const snapshot = isResumed ? (saved?.snapshot as SnapshotFrom<Commander>) : undefined;
    resources.meter.openWindowIfSpent(
      snapshot?.value === 'waiting' && snapshot.context.wait?.status === 'window-spent',
    );

    const { repo, base, grants, sandbox } = settings;
    effects.announce({ type: 'campaign.started', version: 1, resumed: isResumed, repo, state, base, grants, sandbox });
    if (!isResumed) for (const message of facts.notes) effects.announce({ type: 'campaign.noted', message });
    owned.onCommand((command) => {
      if (command.type === 'cull') return send(cullEvent(command.lineage));
      effects.announce({ type: 'campaign.noted', message: 'Pausing once the running agents have finished.' });
      pause();
    });
    // The grant may have come after the campaign was complete. A second push changes nothing.
    const pushesLate = snapshot?.status === 'done' && grants.includes('push');
    const choices = (): Choices => ({
      ...settings,
      allow: settings.grants,
      approve: settings.approvesPlans ? 'always' : isResumed ? request.approve : undefined,
      unpause: request.unpause ?? false,
    });
    sendChoices = () => send({ type: 'AUTHORIZE', choices: choices() });
    const input: CommanderInput = {
      planRef: settings.source.kind === 'plan' ? settings.source.ref : null,
      choices: choices(),
    };
    return {
      machine: createCommanderActor(resources),
      snapshot,
      input,
      events: [{ type: 'AUTHORIZE', choices: choices() }, { type: 'RESUME' }],
      isWaiting: (commander) => commander.matches('waiting'),
      extras: () => current,
      conclude: (halt, commander) =>
        pushesLate ? pushLate(resources, commander) : resultOf(resources, halt, commander),
    };
  }

  const { send, ...run } = startRun<Commander, CampaignEvent, CampaignResult>({
    ...definition,
    prepare,
    lastEvent(ending) {
      if ('result' in ending)
        return { type: 'campaign.ended', status: ending.result.status, message: ending.result.message, state };
      const { isRefusal, message, code } = ending.error;
      if (extras) extras.wasRefused = isRefusal;
      return { type: 'campaign.ended', status: isRefusal ? 'refused' : 'failed', message, state, code };
    },
  });
  const status = keepOverview(run, () => earlierEvents() as Timed<CampaignEvent>[]);
  return {
    ...run,
    status,
    cull: (lineage) => send(cullEvent(lineage)),
    authorize(grants) {
      lateGrants.push(...grants);
      if (!extras) return;
      extras.settings.grants = [...new Set([...extras.settings.grants, ...grants])];
      sendChoices();
    },
  };
}

const cullEvent = (lineage: string) => ({ type: 'CULL', lineage, reason: 'The user culled it.' });

function storedCampaign(
  extras: unknown,
  repo: string | undefined,
  state: string,
  { source }: Request,
): CampaignExtras | undefined {
  const stored = extras as CampaignExtras | undefined;
  if (!stored && !source)
    throw new CampaignError('NO_CAMPAIGN', `There is no campaign in ${state}. Start one with "campaign run".`);
  if (!stored) return undefined;
  if (stored.kind !== 'campaign')
    throw new CampaignError(
      'BAD_STATE',
      `${state} holds another kind of run than a coding campaign. Use another state folder.`,
    );
  if (repo !== undefined && repo !== stored.settings.repo) {
    throw new CampaignError(
      'DIFFERENT_PLAN',
      `${state} holds a campaign on another repository, ${stored.settings.repo}. Use another state folder.`,
    );
  }
  return stored;
}
