import type { CampaignEvent } from '../../machines/commander/events.ts';
import { CampaignError } from '../../machines/errors.ts';
import { STATE_FOLDER } from '../../machines/state-folder.ts';
import type { Timed } from '../../machines/time.ts';
import { sandboxOf } from '../commander/sandbox-proofs.ts';
import type { Preparation, RunPorts } from '../host/run.ts';
import type { Repository } from '../ports/repository.ts';
import type { Vault } from '../ports/vault.ts';
import type { WatchChore, Worker } from '../ports/worker.ts';
import { createOutcomeLog } from '../proving/outcome-log.ts';
import { createEvidence, withPatches } from '../records/evidence.ts';
import { createRecords } from '../records/records.ts';
import type { SequelRequest } from '../records/sequels.ts';
import type { Settings } from '../records/settings.ts';
import { openDirections } from '../steering/directions.ts';
import { dismissedReports } from '../steering/dismissed-reports.ts';
import { takeEdit } from './editing.ts';
import { setAside } from './giving-way.ts';
import { provenNewBase } from './new-base.ts';
import { noticingChores } from './noticed-work.ts';
import { createNotices } from './notices.ts';
import { type Launch, openCampaign, storedCampaign } from './opening.ts';
import { findRepository, hasMovedTo, relocated } from './relocation.ts';
import { refuseSourceInSequel } from './sequel.ts';
import { openSequel } from './sequel-opening.ts';
import { staleHoldoutNotes } from './stale-holdouts.ts';
import { startingPoint } from './uncommitted-work.ts';

export interface CampaignSource {
  ports: RunPorts;
  /** Called inside the run, so that bad input ends it like any other refusal. */
  launch(): Launch | Promise<Launch>;
  /** What is asked of a campaign that is finished. */
  sequel?: SequelRequest;
  openRepository(folder: string, state: string): Repository;
  openVault(repo: string, state: string): Vault;
  openWorker(settings: Settings, state: string, watch: WatchChore): Promise<{ worker: Worker; vault: Vault }>;
}

/**
 * Takes the state folder, and settles what this run is: a new campaign, a resumed one, an edit of its plan, or a sequel.
 * `snapshot` is missing where a new commander starts.
 */
export async function chooseCourse(definition: CampaignSource, preparation: Preparation<CampaignEvent>) {
  const { ports, openRepository } = definition;
  const { files, jobs, clock } = ports;
  const { effects, own } = preparation;
  const launch = await definition.launch();
  const { state } = launch;
  const needs = { commits: launch.choices.allow.includes('commit'), pushes: launch.choices.allow.includes('push') };
  const given = launch.source && (await openRepository(launch.repo, state).inspect(needs));
  const owned = own(state);
  const saved = owned.load();
  if (!saved && !given)
    throw new CampaignError('NO_CAMPAIGN', `There is no campaign in ${state}. Start one with "campaign run".`);
  const open = (folder: string): Repository => openRepository(folder, state);
  const found = saved && storedCampaign(saved, state);
  const facts = given ?? (await open(found ? await findRepository(open, launch, found) : launch.repo).inspect(needs));
  const stored = found && (!given || (await hasMovedTo(open, facts, found))) ? relocated(found, facts) : found;
  const evidence = createEvidence(files, state);
  const records = createRecords(evidence);
  if (stored && launch.source) refuseSourceInSequel(stored);
  const start = await startingPoint(open(facts.root), facts, launch, stored);
  const opened = openCampaign(launch, stored, start, records);
  const isResumed = opened.snapshot !== undefined;
  // Nothing is stored before the run starts, so one reading serves all of it.
  const earlier = isResumed ? (owned.events() as Timed<CampaignEvent>[]) : [];
  const { planned: asked, remark } = definition.sequel
    ? await openSequel(
        {
          records,
          evidence,
          extras: opened.extras,
          repository: open(opened.extras.settings.repo),
          vault: definition.openVault(opened.extras.settings.repo, state),
          journal: earlier,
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
    ...(await definition.openWorker(settings, state, noticingChores(settings, notice))),
    repository: open(settings.repo),
    outcomes: createOutcomeLog(
      evidence,
      settings.id,
      settings.edition?.id,
      dismissesCheck,
      `${settings.base} ${sandboxOf(settings)}`,
    ),
  });
  const editing = { ...preparation, records, evidence, openTools };
  const edit = opened.snapshot && (await takeEdit(editing, launch, { ...opened, snapshot: opened.snapshot }));
  const snapshot = edit || asked ? undefined : opened.snapshot;
  const { extras } = edit ?? opened;
  const { settings } = extras;
  const { worker, vault, repository, outcomes } = edit?.tools ?? (await openTools(settings));
  if (!isResumed) {
    await jobs.endAll(state);
    if (stored) await worker.endAll(STATE_FOLDER.phases.name);
    if (stored) start.notes.push(...setAside(files, state, records, stored.extras.settings, settings));
    owned.forgetEvents();
  }
  if (asked?.givesUp) for (const { name } of [STATE_FOLDER.phases, STATE_FOLDER.final]) await worker.endAll(name);
  const gating = { worker, vault: withPatches(vault, evidence), repository, evidence, jobs, extras };
  const planned = asked?.replay ? await provenNewBase(gating, asked, effects.scopeOf(preparation.signal)) : asked;
  await repository.mark(settings.base);
  const stale = await staleHoldoutNotes(vault, records, snapshot?.context);
  tellOfJob = effects.announce;
  const notes = [
    ...(isResumed ? [] : [...start.notes, ...(launch.notes ?? [])]),
    ...(remark ? [remark] : []),
    ...stale,
  ];
  const tools = { owned, worker, vault, repository, outcomes, evidence, records, directions, notice };
  return { state, extras, snapshot, isResumed, edit, planned, notes, earlier, ...tools };
}
