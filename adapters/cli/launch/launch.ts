import {
  CampaignError,
  type CampaignOptions,
  type CampaignOverview,
  diskStore,
  editedOffer,
  modelsChoiceOf,
  offerPlan,
  readStatus,
  type Store,
  startCampaign,
} from '../../../index.ts';
import { shellCommand } from '../../text/shell-command.ts';
import { commandFor, endingOf, nextCommands, printEndedEvent } from '../display/ending.ts';
import { print } from '../display/output.ts';
import { EXIT } from '../exit.ts';
import { type FollowOptions, showEnding, showProgress } from '../follow.ts';
import { planSummary } from './plan-summary.ts';
import { askGrants, canAsk, confirm } from './questions.ts';

interface LaunchOptions extends FollowOptions {
  /** The library call that takes the options, if it is not `startCampaign`. */
  start?: typeof startCampaign;
}

/** Runs a campaign to its ending, with a yes asked for each plan that needs one. Gives the exit code. */
export async function launch(
  options: CampaignOptions,
  { json, start = startCampaign }: LaunchOptions,
): Promise<number> {
  const store = options.plan === undefined ? storeThatHonoursEdits(options) : diskStore;
  const run = start({ ...options, ports: { store } });
  const overview = await showProgress(run, { json });
  if (overview.status !== 'awaiting-approval') return showEnding(overview, { json });

  const { state, plan } = await run.result;
  const path = plan ? offerPlan(state, plan) : '';
  if (!json) print(...planSummary(overview), `Saved as ${path}`);
  if (canAsk(json) && (await confirm('\nRun this plan?'))) {
    const { units, commander, budgets } = options;
    return launch({ state, approve: 'once', units, commander, budgets }, { json });
  }
  const edited = overview.calls === 0 ? [editedPlanCommand(path, overview, options)] : [];
  if (json) printEndedEvent(overview, { next: [...nextCommands(overview), ...edited], planFile: path });
  else print('', ...endingOf(overview), ...edited.map((command) => `Or edit the plan, then: ${command}`));
  return EXIT.waiting;
}

export async function askGrantsAndLaunch(options: CampaignOptions, follow: LaunchOptions): Promise<number> {
  const allow = await askGrants();
  if (allow) return launch({ ...options, allow }, follow);
  print('Nothing was started. The same command asks again.');
  return EXIT.waiting;
}

/** Another plan is another campaign, so it needs the choices again. */
export function editedPlanCommand(
  path: string,
  overview: CampaignOverview,
  options: CampaignOptions,
  models = modelsChoiceOf(overview),
): string {
  const { repo, state, grants, sandbox } = overview;
  const remembered = readStatus({ state: state ?? undefined }).choices;
  const { units = remembered.units, commander = remembered.commander } = options;
  const given = Object.entries(options.budgets ?? {}).filter(([, value]) => value !== undefined);
  const { windowCalls, ...totals } = { ...remembered.budgets, ...Object.fromEntries(given) };
  const choices = {
    plan: path,
    repo: repo === process.cwd() ? undefined : repo,
    state,
    allow: grants.join(',') || 'commit,tag',
    models,
    units: models || units === 'claudex' ? undefined : units,
    commander: models || commander === 'opus' ? undefined : commander,
    ...totals,
    'window-calls': windowCalls,
  };
  const flags = Object.entries(choices).flatMap(([flag, value]) => (value ? [`--${flag}`, String(value)] : []));
  if (options.withChanges ?? remembered.withChanges) flags.push('--with-changes');
  return shellCommand('campaign', 'run', ...flags, ...(sandbox ? [] : ['--no-sandbox']));
}

/** Only the library knows which state folder a mission has, so the check is made as it opens one. */
const storeThatHonoursEdits = (options: CampaignOptions): Store => ({
  open(state) {
    const path = editedOffer(state);
    if (!path) return diskStore.open(state);
    const overview = readStatus({ state });
    const accept = `To run the plan as it was derived, delete the file, then: ${commandFor(overview, 'resume', '--yes')}`;
    const useEdits =
      overview.calls === 0
        ? `To run your version: ${editedPlanCommand(path, overview, options, options.models?.toString())}`
        : 'A campaign that has begun cannot take another plan.';
    throw new CampaignError('DIFFERENT_PLAN', `You edited ${path}, so nothing was run.\n${useEdits}\n${accept}`);
  },
});
