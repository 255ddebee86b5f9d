import type { AnyActorRef } from 'xstate';
import type { Launch } from '../../actors/campaign/opening.ts';
import { type CampaignRun, runCampaign } from '../../actors/campaign/run-campaign.ts';
import { createEvidence } from '../../actors/records/evidence.ts';
import { createRecords } from '../../actors/records/records.ts';
import type { SequelRequest } from '../../actors/records/sequels.ts';
import type { Settings } from '../../actors/records/settings.ts';
import { commandFromTop } from '../../machines/commander/folder.ts';
import { allOpenings } from '../../machines/commander/openings.ts';
import { withoutSeatKeys } from '../agents/command/keyless-jobs.ts';
import { diskFiles } from '../disk/disk-files.ts';
import { withOwnCode } from '../fix/active-environment.ts';
import { createRepository } from '../git/user-repository.ts';
import { createVault } from '../git/vault.ts';
import { createRefClaims } from '../operations/ref-claims.ts';
import { createLocalWorker } from '../worker/local-worker.ts';
import { type CampaignOptions, launchOf } from './campaign-options.ts';
import { withOnEnd } from './on-end.ts';
import { portsOf, requireSandbox } from './ports.ts';

export type PlanningOptions = Omit<CampaignOptions, 'plan' | 'approve' | 'allow' | 'unpause'> & { mission: string };

/** Starts a coding campaign, or resumes the one that its state folder holds. */
export const startCampaign = (options: CampaignOptions): CampaignRun => launchCampaign(options, {});

/** Derives a plan and calls no unit: the run ends `awaiting-approval`, with the plan in its result. */
export const startPlanning = (options: PlanningOptions): CampaignRun =>
  launchCampaign({ ...options, approve: undefined }, { plansOnly: true });

interface Launching {
  plansOnly?: boolean;
  parent?: AnyActorRef;
  launch?(): Promise<Launch>;
  sequel?: SequelRequest;
}

export function launchCampaign(
  options: CampaignOptions,
  { plansOnly = false, parent, launch, sequel }: Launching,
): CampaignRun {
  const ports = portsOf(options);
  let loaded: Settings | undefined;
  const run = runCampaign({
    signal: options.signal,
    inspect: options.inspect,
    parent,
    ports,
    sequel,
    openVault,
    launch: launch ?? (() => withOwnCode(launchOf(options, plansOnly), options.env ?? process.env)),
    openRepository: (folder, state) => ({ ...createRepository({ folder, state }), ...createRefClaims(state, folder) }),
    async openWorker(settings, state, watch) {
      const { baseId: id = settings.id, choices, project, repo, gitFolder, hidden, base } = settings;
      const { folder = '', setup, limits, sandbox, include = [] } = project;
      loaded = settings;
      if (choices.sandbox) await requireSandbox(options);
      const vault = openVault(repo, state);
      const ownTree = async (): Promise<string> => (await vault.importCommit(base)).tree;
      const worker = createLocalWorker({
        state,
        vault,
        jobs: withoutSeatKeys(ports.jobs, settings.models, ports.env),
        ...ports.sandboxing,
        agents: ports.agentsFor(choices.units),
        confinement: choices.sandbox
          ? { ...allOpenings(sandbox, choices.open), hidden: [state, repo, gitFolder, ...hidden] }
          : undefined,
        setup:
          setup === undefined
            ? undefined
            : { command: commandFromTop(project, setup), timeoutMs: limits.gateTimeout * 1000, ownTree },
        origin: {
          id,
          edition: settings.edition?.origin,
          repo,
          gitFolder,
          base,
          folder,
          include,
          holdouts: holdoutsOf(settings, state),
          env: ports.env,
        },
        scoring: limits.scoring,
        watch,
      });
      return { worker, vault };
    },
  });
  return withOnEnd(run, options, () => loaded?.choices);
}

const openVault = (repo: string, state: string) => createVault({ repo, state, converts: true });

/** A derived plan has none, until it is edited. */
function holdoutsOf({ source, edition }: Settings, state: string): string[] {
  if (source.kind !== 'plan' && !edition) return [];
  const { phases } = createRecords(createEvidence(diskFiles, state)).get('draft', edition?.planRef ?? source.ref);
  return phases.flatMap(({ holdout }) => holdout ?? []);
}
