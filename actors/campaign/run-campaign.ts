import type { AnyActorRef } from 'xstate';
import { type Choices, type Grant, withChoices, withYesUsed } from '../../machines/commander/choices.ts';
import type { CommanderInput } from '../../machines/commander/context.ts';
import type { CampaignEvent } from '../../machines/commander/events.ts';
import type { commanderMachine } from '../../machines/commander/machine.ts';
import { CampaignError } from '../../machines/errors.ts';
import { overviewOf } from '../../machines/overview/fold.ts';
import type { CampaignOverview } from '../../machines/overview/overview.ts';
import { STATE_FOLDER } from '../../machines/state-folder.ts';
import type { Timed } from '../../machines/time.ts';
import { declareFleet } from '../agents/seated-models.ts';
import { createCommanderActor } from '../commander/commander-actor.ts';
import { createMeter } from '../commander/meter.ts';
import { provingSandbox, sandboxOf } from '../commander/sandbox-proofs.ts';
import { type Blueprint, type Preparation, type Run, type RunOptions, type RunPorts, startRun } from '../host/run.ts';
import { SNAPSHOT_VERSION } from '../migrations/saved-state.ts';
import type { Repository } from '../ports/repository.ts';
import type { OwnedState } from '../ports/store.ts';
import type { Vault } from '../ports/vault.ts';
import type { WatchChore, Worker } from '../ports/worker.ts';
import { createOutcomeLog } from '../proving/outcome-log.ts';
import { createEvidence, withPatches } from '../records/evidence.ts';
import { createRecords } from '../records/records.ts';
import type { SequelRequest } from '../records/sequels.ts';
import type { CampaignExtras, Settings } from '../records/settings.ts';
import { openDirections } from '../steering/directions.ts';
import { dismissedReports } from '../steering/dismissed-reports.ts';
import { createSteering } from '../steering/steering.ts';
import type { Arms } from '../succession/succession-actor.ts';
import { keepAccounts } from './accounts.ts';
import { takeEdit } from './editing.ts';
import { setAside } from './giving-way.ts';
import { requireGreenNewBase } from './new-base.ts';
import { noticingAgents, noticingChores } from './noticed-work.ts';
import { createNotices } from './notices.ts';
import { type Launch, openCampaign, storedCampaign } from './opening.ts';
import { keepOverview } from './overview-keeper.ts';
import { findRepository, hasMovedTo, relocated } from './relocation.ts';
import { type CampaignResult, campaignEndedBy, pushLate, resultOf, withMovedBase } from './result.ts';
import { beginSequel, refuseSourceInSequel, stoppedEarly } from './sequel.ts';
import { openSequel } from './sequel-opening.ts';
import { staleHoldoutNotes } from './stale-holdouts.ts';
import { createSteeringHandle, type SteeringHandle } from './steering-handle.ts';
import { startingPoint } from './uncommitted-work.ts';
import { pauseOnUnreadReviews } from './unread-reviews.ts';

export interface CampaignRun extends Run<CampaignEvent, CampaignResult>, SteeringHandle {
  /** Where the campaign stands now, with what its earlier runs did. */
  status(): CampaignOverview;
  /** Adds grants. Once the run has ended, start it again with `allow` instead. */
  authorize(grants: Grant[]): void;
  /** Ends one lineage of the running wave. Any other name is ignored. */
  cull(lineage: string): void;
}

interface CampaignDefinition extends RunOptions {
  ports: RunPorts;
  parent?: AnyActorRef;
  /** Called inside the run, so that bad input ends it like any other refusal. */
  launch(): Launch | Promise<Launch>;
  /** What is asked of a campaign that is finished. */
  sequel?: SequelRequest;
  openRepository(folder: string, state: string): Repository;
  openVault(repo: string, state: string): Vault;
  openWorker(settings: Settings, state: string, watch: WatchChore): Promise<{ worker: Worker; vault: Vault }>;
}

type CampaignBlueprint = Blueprint<typeof commanderMachine, CampaignResult>;

export function runCampaign(definition: CampaignDefinition): CampaignRun {
  const { ports, openRepository } = definition;
  const { files, jobs, clock } = ports;
  const lateGrants: Grant[] = [];
  let state: string | null = null;
  let owned: OwnedState | undefined;
  let current: CampaignExtras | undefined;
  const steerer = createSteeringHandle(clock, () => run.result);
  const journal = () => owned?.events() as Timed<CampaignEvent>[];

  async function prepare(preparation: Preparation<CampaignEvent>): Promise<CampaignBlueprint> {
    const { effects, own, record, pause } = preparation;
    const launch = await definition.launch();
    const needs = { commits: launch.choices.allow.includes('commit'), pushes: launch.choices.allow.includes('push') };
    const given = launch.source && (await openRepository(launch.repo, launch.state).inspect(needs));
    state = launch.state;
    owned = own(state);
    const saved = owned.load();
    if (!saved && !given)
      throw new CampaignError('NO_CAMPAIGN', `There is no campaign in ${state}. Start one with "campaign run".`);
    const open = (folder: string): Repository => openRepository(folder, launch.state);
    const found = saved && storedCampaign(saved, state);
    const facts = given ?? (await open(found ? await findRepository(open, launch, found) : launch.repo).inspect(needs));
    const stored = found && (!given || (await hasMovedTo(open, facts, found))) ? relocated(found, facts) : found;
    const evidence = createEvidence(files, state);
    const records = createRecords(evidence);
    if (stored && launch.source) refuseSourceInSequel(stored);
    const start = await startingPoint(open(facts.root), facts, launch, stored);
    const opened = openCampaign(launch, stored, start, records);
    const isResumed = opened.snapshot !== undefined;
    const { planned, remark } = definition.sequel
      ? await openSequel(
          {
            records,
            evidence,
            extras: opened.extras,
            repository: open(opened.extras.settings.repo),
            vault: definition.openVault(opened.extras.settings.repo, state),
            journal: journal(),
          },
          opened.snapshot,
          definition.sequel,
        )
      : {};
    const directions = openDirections(files, state);
    const { dismissesCheck } = dismissedReports(directions, records);
    // What is announced waits for the first save, and an edit or a new base is gated before that.
    let tellOfJob = preparation.tell;
    const notice = createNotices({ clock, announce: (event) => tellOfJob(event) });
    const openTools = async (settings: Settings) => ({
      ...(await definition.openWorker(settings, launch.state, noticingChores(settings, notice))),
      repository: open(settings.repo),
      outcomes: createOutcomeLog(evidence, settings.id, settings.edition?.id, dismissesCheck),
    });
    const editing = { ...preparation, records, evidence, openTools };
    const edit = opened.snapshot && (await takeEdit(editing, launch, { ...opened, snapshot: opened.snapshot }));
    const snapshot = edit || planned ? undefined : opened.snapshot;
    const { extras } = edit ?? opened;
    const { settings } = extras;
    const { worker, vault, repository, outcomes } = edit?.tools ?? (await openTools(settings));
    if (!isResumed) {
      await jobs.endAll(state);
      if (stored) await worker.endAll(STATE_FOLDER.phases.name);
      if (stored) start.notes.push(...setAside(files, state, records, stored.extras.settings, settings));
      owned.forgetEvents();
    }
    if (planned?.givesUp) for (const { name } of [STATE_FOLDER.phases, STATE_FOLDER.final]) await worker.endAll(name);
    if (planned?.replay) await requireGreenNewBase({ worker, evidence, jobs, extras }, planned, preparation.signal);
    await repository.mark(settings.base);
    const stale = await staleHoldoutNotes(vault, records, snapshot?.context);
    tellOfJob = effects.announce;
    current = extras;
    const choices = addGrants(settings, lateGrants);
    const meter = createMeter(extras, clock);
    const isWindowSpent = snapshot?.value === 'waiting' && snapshot.context.wait?.status === 'window-spent';
    meter.openWindowIfSpent(isWindowSpent || planned !== undefined);
    effects.listen(meter.count);
    effects.listen(pauseOnUnreadReviews(settings.models, pause));

    const { announce } = effects;
    const { repo, base, source } = settings;
    const started = { repo, state, base, grants: choices.allow, sandbox: choices.sandbox, version: SNAPSHOT_VERSION };
    announce({ type: 'campaign.started', resumed: isResumed, ...started });
    declareFleet(settings.models, evidence, announce);
    if (!isResumed)
      for (const message of [...start.notes, ...(launch.notes ?? [])]) announce({ type: 'campaign.noted', message });
    if (remark) announce({ type: 'campaign.noted', message: remark });
    for (const message of stale) announce({ type: 'campaign.noted', message });
    const carried = edit?.adopt(meter);
    const earlier = journal();
    const steering = createSteering({ directions, records, effects, journal: earlier, send });
    steering.catchUp();
    const overview = (): CampaignOverview => (status().startedAt === null ? overviewOf(earlier) : status());
    steerer.open({ directions, overview, catchUp: steering.catchUp });
    owned.onCommand((command) => {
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
    const concluding = { ...stores, settings, repository, state, announce, journal };
    const pushesLate = snapshot?.status === 'done' && choices.allow.includes('push');
    const sequel = planned && beginSequel({ ...concluding, meter }, extras, planned);
    const unbegun = planned && preparation.signal.aborted && definition.sequel;
    const { plan, head } = sequel ?? snapshot?.context ?? {};
    // With no plan in force, the base has yet to be proved. An edit has just proved the head.
    if (!plan) extras.provenSandbox = sandboxOf(settings);
    const scorer = plan && head ? provingSandbox(worker, extras, head, records.get('plan', plan.ref)) : worker;
    const accounts = keepAccounts(noticingAgents(scorer, notice), effects, settings.models, journal());
    return {
      machine: createCommanderActor(effects, accounts.worker, stores, { repository, settings, meter }),
      snapshot,
      input: { planRef: source.kind === 'plan' ? source.ref : null, choices, carried, sequel } satisfies CommanderInput,
      events: [steering.dismissal(), { type: 'AUTHORIZE', choices }, { type: 'RESUME' }],
      isWaiting: (commander) => commander.matches('waiting'),
      extras: () => extras,
      async conclude(halt, commander, signal, need) {
        if (unbegun) return stoppedEarly(await resultOf(concluding, halt, commander), unbegun);
        if (halt !== 'detached') (await accounts.close()).forEach(record);
        if (need) return withMovedBase(concluding, { ...(await resultOf(concluding, halt, commander)), message: need });
        // A job that was adopted from another release holds its workspace under that release's key.
        if (commander.status === 'done')
          for (const { name } of [STATE_FOLDER.phases, STATE_FOLDER.final]) worker.release(name);
        const result = await (pushesLate
          ? pushLate(concluding, commander, signal)
          : resultOf(concluding, halt, commander));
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
  const status = keepOverview(run, journal);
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
