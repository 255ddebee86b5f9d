import type { AnyActorRef } from 'xstate';
import { type Choices, type Grant, withChoices, withYesUsed } from '../../machines/commander/choices.ts';
import type { CommanderInput } from '../../machines/commander/context.ts';
import type { CampaignEvent } from '../../machines/commander/events.ts';
import type { commanderMachine } from '../../machines/commander/machine.ts';
import { CampaignError } from '../../machines/errors.ts';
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
import type { Worker } from '../ports/worker.ts';
import { createOutcomeLog } from '../proving/outcome-log.ts';
import { createEvidence, withPatches } from '../records/evidence.ts';
import { createRecords } from '../records/records.ts';
import type { SequelRequest } from '../records/sequels.ts';
import type { CampaignExtras, Settings } from '../records/settings.ts';
import type { Arms } from '../succession/succession-actor.ts';
import { requireGreenNewBase } from './new-base.ts';
import { type Launch, openCampaign, setAside, storedCampaign } from './opening.ts';
import { keepOverview } from './overview-keeper.ts';
import { findRepository, hasMovedTo, relocated } from './relocation.ts';
import { type CampaignResult, campaignEndedBy, pushLate, resultOf, withMovedBase } from './result.ts';
import { beginSequel, refuseSourceInSequel } from './sequel.ts';
import { openSequel } from './sequel-opening.ts';
import { startingPoint } from './uncommitted-work.ts';

export interface CampaignRun extends Run<CampaignEvent, CampaignResult> {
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
  openWorker(settings: Settings, state: string): Promise<{ worker: Worker; vault: Vault }>;
}

type CampaignBlueprint = Blueprint<typeof commanderMachine, CampaignResult>;

export function runCampaign(definition: CampaignDefinition): CampaignRun {
  const { ports, openRepository } = definition;
  const { files, jobs, clock } = ports;
  const lateGrants: Grant[] = [];
  let state: string | null = null;
  let owned: OwnedState | undefined;
  let current: CampaignExtras | undefined;

  async function prepare({ effects, own, pause, signal }: Preparation<CampaignEvent>): Promise<CampaignBlueprint> {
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
    const { extras, snapshot: earlier } = openCampaign(launch, stored, start, records);
    const { settings } = extras;
    const { planned, remark } = definition.sequel
      ? await openSequel(
          {
            records,
            evidence,
            extras,
            repository: open(settings.repo),
            vault: definition.openVault(settings.repo, state),
            journal: owned.events() as Timed<CampaignEvent>[],
          },
          earlier,
          definition.sequel,
        )
      : {};
    const snapshot = planned ? undefined : earlier;
    const { worker, vault } = await definition.openWorker(settings, state);
    if (!earlier) {
      await jobs.endAll(state);
      if (stored) await worker.endAll(STATE_FOLDER.phases.name);
      if (stored) setAside(files, state);
      owned.forgetEvents();
    }
    if (planned?.replay) await requireGreenNewBase({ worker, evidence, jobs, extras }, planned, signal);
    await open(settings.repo).mark(settings.base);
    current = extras;
    const choices = addGrants(settings, lateGrants);
    const meter = createMeter(extras, clock);
    const isWindowSpent = snapshot?.value === 'waiting' && snapshot.context.wait?.status === 'window-spent';
    meter.openWindowIfSpent(isWindowSpent || planned !== undefined);
    effects.listen(meter.count);

    const { announce } = effects;
    const { repo, base, source } = settings;
    const started = { repo, state, base, grants: choices.allow, sandbox: choices.sandbox, version: SNAPSHOT_VERSION };
    announce({ type: 'campaign.started', resumed: earlier !== undefined, ...started });
    declareFleet(settings.models, evidence, announce);
    if (!earlier)
      for (const message of [...start.notes, ...(launch.notes ?? [])]) announce({ type: 'campaign.noted', message });
    if (remark) announce({ type: 'campaign.noted', message: remark });
    owned.onCommand((command) => {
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
    const repository = open(repo);
    const outcomes = createOutcomeLog(evidence, settings.id);
    const stores = { records, evidence, outcomes, arms, vault: withPatches(vault, evidence) };
    const concluding = { ...stores, settings, repository, state, announce };
    const pushesLate = snapshot?.status === 'done' && choices.allow.includes('push');
    const sequel = planned && beginSequel({ ...concluding, meter }, extras, planned);
    const { plan, head } = sequel ?? snapshot?.context ?? {};
    // With no plan in force, the base has yet to be proved.
    if (!plan) extras.provenSandbox = sandboxOf(settings);
    const scorer = plan && head ? provingSandbox(worker, extras, head, records.get('plan', plan.ref)) : worker;
    return {
      machine: createCommanderActor(effects, scorer, stores, { repository, settings, meter }),
      snapshot,
      input: { planRef: source.kind === 'plan' ? source.ref : null, choices, sequel } satisfies CommanderInput,
      events: [{ type: 'AUTHORIZE', choices }, { type: 'RESUME' }],
      isWaiting: (commander) => commander.matches('waiting'),
      extras: () => extras,
      async conclude(halt, commander, signal, need) {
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
        const { status, message, nextStep, baseMoved } = ending.result;
        return { type: 'campaign.ended', status, message, state, nextStep, baseMoved };
      }
      if (current) current.wasRefused = ending.error.isRefusal;
      return { ...campaignEndedBy(ending.error), state };
    },
  });
  const cull = (lineage: string): void => send({ type: 'CULL', lineage, reason: 'The user culled it.' });
  return {
    ...run,
    cull,
    status: keepOverview(run, () => owned?.events() as Timed<CampaignEvent>[]),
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
