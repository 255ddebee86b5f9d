import type { AnyActorRef } from 'xstate';
import { type Choices, type Grant, withChoices, withYesUsed } from '../../machines/commander/choices.ts';
import type { CommanderInput } from '../../machines/commander/context.ts';
import type { CampaignEvent } from '../../machines/commander/events.ts';
import type { commanderMachine } from '../../machines/commander/machine.ts';
import { overviewOf } from '../../machines/overview/fold.ts';
import type { CampaignOverview } from '../../machines/overview/overview.ts';
import { STATE_FOLDER } from '../../machines/state-folder.ts';
import type { Timed } from '../../machines/time.ts';
import { declareFleet } from '../agents/seated-models.ts';
import { createCommanderActor } from '../commander/commander-actor.ts';
import { createMeter } from '../commander/meter.ts';
import { provingSandbox, sandboxOf } from '../commander/sandbox-proofs.ts';
import { type Blueprint, type Preparation, type Run, type RunOptions, startRun } from '../host/run.ts';
import { SNAPSHOT_VERSION } from '../migrations/saved-state.ts';
import type { OwnedState } from '../ports/store.ts';
import { withPatches } from '../records/evidence.ts';
import type { CampaignExtras, Settings } from '../records/settings.ts';
import { createSteering } from '../steering/steering.ts';
import type { Arms } from '../succession/succession-actor.ts';
import { keepAccounts } from './accounts.ts';
import { type CampaignSource, chooseCourse } from './course.ts';
import { noticingAgents } from './noticed-work.ts';
import { keepOverview } from './overview-keeper.ts';
import { type CampaignResult, campaignEndedBy, pushLate, resultOf, withMovedBase } from './result.ts';
import { beginSequel, stoppedEarly } from './sequel.ts';
import { createSteeringHandle, type SteeringHandle } from './steering-handle.ts';
import { recordsAt, withCheckpoints } from './unlisted-checkpoints.ts';
import { pauseOnUnreadReviews } from './unread-reviews.ts';

export interface CampaignRun extends Run<CampaignEvent, CampaignResult>, SteeringHandle {
  /** Where the campaign stands now, with what its earlier runs did. */
  status(): CampaignOverview;
  /** Adds grants. Once the run has ended, start it again with `allow` instead. */
  authorize(grants: Grant[]): void;
  /** Ends one lineage of the running wave. Any other name is ignored. */
  cull(lineage: string): void;
}

interface CampaignDefinition extends RunOptions, CampaignSource {
  parent?: AnyActorRef;
}

type CampaignBlueprint = Blueprint<typeof commanderMachine, CampaignResult>;

export function runCampaign(definition: CampaignDefinition): CampaignRun {
  const { files, clock } = definition.ports;
  const lateGrants: Grant[] = [];
  let state: string | null = null;
  let owned: OwnedState | undefined;
  let current: CampaignExtras | undefined;
  let earlier: Timed<CampaignEvent>[] = [];
  const steerer = createSteeringHandle(clock, () => run.result);
  const journal = () => owned?.events() as Timed<CampaignEvent>[];

  async function prepare(preparation: Preparation<CampaignEvent>): Promise<CampaignBlueprint> {
    const { effects, record, pause } = preparation;
    const course = await chooseCourse(definition, {
      ...preparation,
      own(folder) {
        state = folder;
        owned = preparation.own(folder);
        return owned;
      },
    });
    const { extras, snapshot, edit, planned, worker, vault, repository, outcomes, evidence, records, directions } =
      course;
    const { settings } = extras;
    earlier = course.earlier;
    current = extras;
    const choices = addGrants(settings, lateGrants);
    const meter = createMeter(extras, clock);
    const isWindowSpent = snapshot?.value === 'waiting' && snapshot.context.wait?.status === 'window-spent';
    meter.openWindowIfSpent(isWindowSpent || planned !== undefined);
    effects.listen(meter.count);
    effects.listen(pauseOnUnreadReviews(settings.models, pause));

    const { announce } = effects;
    const { repo, base, source } = settings;
    const started = {
      repo,
      state: course.state,
      base,
      grants: choices.allow,
      sandbox: choices.sandbox,
      version: SNAPSHOT_VERSION,
    };
    announce({ type: 'campaign.started', resumed: course.isResumed, ...started });
    declareFleet(settings.models, evidence, announce);
    for (const message of course.notes) announce({ type: 'campaign.noted', message });
    const carried = edit?.adopt(meter);
    const steering = createSteering({ directions, records, effects, journal: earlier, send });
    steering.catchUp();
    const overview = (): CampaignOverview => (status().startedAt === null ? overviewOf(earlier) : status());
    steerer.open({ directions, overview, catchUp: steering.catchUp });
    course.owned.onCommand((command) => {
      if (command.type === 'steer') return steering.catchUp();
      if (command.type === 'cull') return cull(command.lineage);
      announce({ type: 'campaign.noted', message: 'Pausing once the running agents have finished.' });
      pause();
    });
    const arms: Arms = {
      files,
      folder: evidence.pathOf(STATE_FOLDER.arms.name),
      resolve: async (arm, reference) =>
        (records.find('run', reference) ?? records.find('report', reference))?.arm === arm,
    };
    const stores = { steering, records, evidence, outcomes, arms, vault: withPatches(vault, evidence) };
    const concluding = { ...stores, settings, repository, state: course.state, announce, journal };
    const pushesLate = snapshot?.status === 'done' && choices.allow.includes('push');
    const sequel = planned && beginSequel({ ...concluding, meter }, extras, planned);
    const unbegun = planned && preparation.signal.aborted && definition.sequel;
    const { plan } = sequel ?? snapshot?.context ?? {};
    const from = sequel ?? carried ?? snapshot?.context;
    const head = from?.plan ? await withCheckpoints(course, settings.base, from.head) : undefined;
    // With no plan in force, the base has yet to be proved. An edit has just proved the head.
    if (!plan) extras.provenSandbox = sandboxOf(settings);
    const scorer = plan && head ? provingSandbox(worker, extras, head, records.get('plan', plan.ref)) : worker;
    const accounts = keepAccounts(noticingAgents(scorer, course.notice), effects, settings.models, earlier);
    return {
      machine: createCommanderActor(
        effects,
        accounts.worker,
        { ...stores, records: recordsAt(records, head) },
        { repository, settings, meter },
      ),
      snapshot,
      input: { planRef: source.kind === 'plan' ? source.ref : null, choices, carried, sequel } satisfies CommanderInput,
      events: [steering.dismissal(), { type: 'AUTHORIZE', choices }, { type: 'RESUME' }],
      isWaiting: (commander) => commander.matches('waiting'),
      extras: () => extras,
      async conclude(halt, commander, signal, need) {
        if (unbegun) return stoppedEarly(await resultOf(concluding, halt, commander), unbegun);
        for (const event of halt === 'detached' ? [] : await accounts.close()) {
          meter.count(event);
          record(event);
        }
        if (need) return withMovedBase(concluding, { ...(await resultOf(concluding, halt, commander)), message: need });
        // A job that was adopted from another release holds its workspace under that release's key.
        if (commander.status === 'done')
          for (const { name } of [STATE_FOLDER.phases, STATE_FOLDER.final]) worker.release(name);
        const result = await (pushesLate
          ? pushLate(concluding, commander, signal)
          : resultOf(concluding, halt, commander));
        // What a failure leaves is for `clean`, and takes nothing from the result.
        if (result.status === 'complete') await worker.freeDisk?.().catch(() => {});
        return withMovedBase(concluding, result);
      },
    };
  }

  const { send, ...run } = startRun<typeof commanderMachine, CampaignEvent, CampaignResult>({
    ...definition,
    prepare,
    lastEvent(ending) {
      if ('result' in ending) {
        const { status, message, nextStep, baseMoved, spend } = ending.result;
        return { type: 'campaign.ended', status, message, state, nextStep, baseMoved, spend };
      }
      if (current) current.wasRefused = ending.error.isRefusal;
      return { ...campaignEndedBy(ending.error), state, spend: current && status().spend };
    },
  });
  const cull = (lineage: string): void => send({ type: 'CULL', lineage, reason: 'The user culled it.' });
  const status = keepOverview(run, () => earlier);
  return {
    ...run,
    ...steerer.handle,
    cull,
    status,
    authorize(grants) {
      if (current) send({ type: 'AUTHORIZE', choices: withYesUsed(addGrants(current.settings, grants)) });
      else lateGrants.push(...grants);
    },
  };
}

function addGrants(settings: Settings, allow: Grant[]): Choices {
  settings.choices = withChoices(settings.choices, { ...settings.choices, allow });
  return settings.choices;
}
