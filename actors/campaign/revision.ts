import type { Phase, Plan } from '../../machines/commander/plan.ts';
import { CampaignError } from '../../machines/errors.ts';
import { ROSTERS } from '../../machines/round/roster.ts';
import { shellCommand } from '../../machines/shell-command.ts';
import { STATE_FOLDER } from '../../machines/state-folder.ts';
import { MANDATORY_ROUNDS } from '../../machines/supervisor/schedule.ts';
import { branchOf } from '../commander/plans.ts';
import { widestScope } from '../commander/sequel-contract.ts';
import { taggedIds } from '../commander/tags.ts';
import type { Finished } from '../records/sequels.ts';
import type { CampaignExtras } from '../records/settings.ts';
import { short } from './moved-base.ts';
import type { PlannedSequel, SequelTools } from './sequel.ts';

const CLEAN_CALLS = MANDATORY_ROUNDS * ROSTERS.fleet.length;
const LINEAGE = { id: 'direct', brief: 'Make the change that the user asks for, and leave the rest as it is.' };

/** The plan with one more phase, whose objective is the user's text. */
export async function planRevision(tools: SequelTools, finished: Finished, text: string): Promise<PlannedSequel> {
  const { records, vault, extras } = tools;
  const { base, changesOn, baseId, branch, head, checkpoints } = finished;
  const frozen = records.get('plan', finished.planRef);
  const { plan } = frozen;
  await requireBranchAt(tools, branch ?? branchOf(plan.name), head.commit);
  requireRoom(extras);
  Object.assign(extras.settings, { base, changesOn, baseId, branch });
  // Workspaces get the submodules of the commit that was imported last.
  await vault.importCommit(base);
  const phase: Phase = {
    id: freeId(tools, plan),
    objective: text,
    needs: plan.phases.slice(-1).map(({ id }) => id),
    covers: [],
    ...widestScope(plan),
    fitness: plan.gate,
    harness: [],
    refactor: true,
    advisors: false,
    lineages: [LINEAGE],
  };
  return {
    frozen: { ...frozen, plan: { ...plan, phases: [...plan.phases, phase] } },
    head,
    phaseIndex: plan.phases.length,
    notes: [],
    room: 3 * CLEAN_CALLS,
    checkpoints,
  };
}

/** Anything that would hold up the checkpoint is refused before a call is paid for. A deleted branch is made again. */
async function requireBranchAt({ repository }: SequelTools, branch: string, commit: string): Promise<void> {
  const ref = `refs/heads/${branch}`;
  const [tip, [obstacle]] = await Promise.all([repository.commitOf(ref), repository.obstaclesTo([ref])]);
  const refusal = (message: string): CampaignError => new CampaignError('REF_EXISTS', message);
  await requireCheckpoint({ repository }, commit);
  if (tip && tip !== commit)
    throw refusal(
      `The branch ${branch} was moved to ${short(tip)}, and a revision builds only on its last checkpoint. Keep your commits under another name and put it back (${shellCommand('git', 'branch', '-f', branch, short(commit))}), or start a new campaign from them.`,
    );
  if (obstacle && obstacle.other !== ref)
    throw refusal(`Git cannot have the branch ${branch} beside ${obstacle.other}. Rename or delete that one.`);
  if (obstacle?.checkout)
    throw refusal(
      `The branch ${branch} is checked out in ${obstacle.checkout}, and a campaign never changes a checkout. Switch to another branch there, or run "git switch --detach".`,
    );
}

export async function requireCheckpoint({ repository }: Pick<SequelTools, 'repository'>, commit: string) {
  if (await repository.hasCommit(commit)) return;
  throw new CampaignError(
    'BAD_REPOSITORY',
    `The repository no longer has this campaign's last checkpoint, ${commit}. Fetch it, or start a new campaign.`,
  );
}

/** Only the user raises a total that they have set. */
function requireRoom({ settings, spend }: CampaignExtras): void {
  const limits = { ...settings.project.limits, ...settings.choices.budgets };
  const refusal = (total: 'calls' | 'tokens', enough: number): CampaignError =>
    new CampaignError(
      'BAD_INPUT',
      `This campaign has spent ${spend[total]} of its ${limits[total]} ${total}, which leaves no room for a revision. Give a higher total, such as --${total} ${enough}.`,
    );
  if (spend.calls + CLEAN_CALLS > (limits.calls ?? Number.POSITIVE_INFINITY))
    throw refusal('calls', spend.calls + 3 * CLEAN_CALLS);
  if (spend.tokens >= (limits.tokens ?? Number.POSITIVE_INFINITY)) throw refusal('tokens', 2 * spend.tokens);
}

/** A revision that was given up has left its evidence under its id. */
function freeId({ evidence }: SequelTools, plan: Plan): string {
  const used = [...taggedIds(plan), ...evidence.list(STATE_FOLDER.phases.name)].map((id) => id.toLowerCase());
  let nth = 1;
  while (used.includes(`revision-${nth}`)) nth++;
  return `revision-${nth}`;
}
