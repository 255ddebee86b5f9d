import { nanoid } from 'nanoid';
import { defaultCallsOf } from '../../machines/commander/budget.ts';
import { CampaignError } from '../../machines/errors.ts';
import { baseOf } from '../commander/head-runs.ts';
import { branchOf } from '../commander/plans.ts';
import type { Ancestry } from '../ports/repository.ts';
import type { Finished, Rebase } from '../records/sequels.ts';
import type { Settings } from '../records/settings.ts';
import { oneLine } from '../text/plain-text.ts';
import { baseBranchOf, short } from './moved-base.ts';
import type { StoredCampaign } from './opening.ts';
import { replayStepsOf } from './replay-steps.ts';
import { requireCheckpoint } from './revision.ts';
import type { PlannedSequel, SequelTools } from './sequel.ts';

const badInput = (message: string): CampaignError => new CampaignError('BAD_INPUT', message);

/** The commit to rebase onto, and what the user calls it. */
export async function targetOf(
  repository: Ancestry,
  settings: Settings,
  onto: string | undefined,
): Promise<{ name: string; commit: string }> {
  if (onto !== undefined) {
    const [name, commit] = [oneLine(onto, 200), await repository.commitOf(onto)];
    if (commit) return { name, commit };
    throw badInput(
      `${settings.repo} has no branch, tag or commit "${name}". Check the name, or fetch it first. A campaign's name comes second: campaign rebase ONTO NAME`,
    );
  }
  const found = await baseBranchOf(repository, settings);
  if (found) return { name: found.branch, commit: found.commit };
  const cause = settings.start
    ? `The branch that this campaign started from, ${settings.start.branch}, is gone.`
    : 'It is not known which branch this campaign started from.';
  throw badInput(`${cause} Name the new base: campaign rebase ONTO`);
}

/** The campaign as it is to stand on its new base, or why there is nothing to do. */
export async function planRebase(
  tools: SequelTools,
  finished: Finished,
  onto: string | undefined,
  { status, context }: StoredCampaign['snapshot'],
): Promise<PlannedSequel | string> {
  const { records, repository, vault, extras } = tools;
  const { settings } = extras;
  const { head } = finished;
  const frozen = records.get('plan', finished.planRef);
  const { name, commit } = await targetOf(repository, settings, onto);
  await requireCheckpoint(tools, head.commit);
  const fork = await repository.forkOf(commit, head.commit);
  if (!fork) throw badInput(`${name} has no history in common with this campaign. Name a branch of the same project.`);
  function nothingToDo(why: string): string {
    // A sequel that fell short would be tried again, which is not what was asked.
    if (status !== 'done') throw badInput(`There is nothing to rebase: ${why}.`);
    return `There is nothing to rebase: ${why}.`;
  }
  if (fork === commit) return nothingToDo(`the checkpoints already stand on ${name} (${short(commit)})`);

  const steps = await replayStepsOf(tools, finished, commit);
  // Last, since workspaces get the submodules of the commit that was imported last.
  const { tree, bytes } = await vault.importCommit(commit);
  const whole = await vault.merge(steps[0]?.ancestor ?? head.tree, tree, head.tree);
  if (fork === head.commit || (whole.tree === tree && whole.conflicts.length === 0)) {
    settings.merged = { commit, head: head.commit };
    return nothingToDo(`${name} (${short(commit)}) already has all of this campaign's work`);
  }

  const { branch, replaces } = await branchFor(tools, frozen.plan.name, context.head.commit);
  const old = finished.branch ?? branchOf(frozen.plan.name);
  const isMoved = old !== branch && ((await repository.commitOf(`refs/heads/${old}`)) ?? head.commit) !== head.commit;
  const notes = [
    ...(isMoved ? [`The branch ${old} is not at its last checkpoint. Only the checkpoints are replayed.`] : []),
    ...(replaces ? [`The earlier rebase will be kept as ${replaces.keptAs}.`] : []),
  ];
  const start =
    settings.start ?? (await baseBranchOf(repository, settings).then(noted(finished.changesOn ?? finished.base)));
  Object.assign(settings, { base: commit, changesOn: undefined, baseId: nanoid(10), branch, start });
  return {
    frozen: { ...frozen, base: { tree, bytes } },
    head: baseOf(settings, tree),
    phaseIndex: frozen.plan.phases.length,
    replay: { ref: records.put('rebase', { steps, replaces }), done: 0, count: steps.length },
    notes,
    room: defaultCallsOf(frozen.plan),
    checkpoints: [],
  };
}

/** After the rebase, the base no longer tells which branch it was. */
const noted = (commit: string) => (found: { branch: string } | undefined) => found && { branch: found.branch, commit };

/**
 * The latest rebase has the plain name, and an earlier one is kept under a number. But a branch that may have been pushed
 * cannot be replaced without force, so then the new one takes the number.
 */
async function branchFor(
  { repository, extras, journal }: SequelTools,
  name: string,
  lastHead: string,
): Promise<{ branch: string } & Pick<Rebase, 'replaces'>> {
  const branch = `${branchOf(name)}-rebased`;
  const [obstacle] = await repository.obstaclesTo([`refs/heads/${branch}`]);
  if (!obstacle) return { branch };
  const tip = await repository.commitOf(`refs/heads/${branch}`);
  const isOwn =
    (extras.settings.branch === branch && tip === lastHead) ||
    journal.some((event) => event.type === 'checkpoint.created' && event.branch === branch && event.commit === tip);
  if (!tip || !isOwn)
    throw new CampaignError(
      'REF_EXISTS',
      `The branch ${branch} is taken by ${obstacle.other}, which is not as this campaign left it. Rename or delete that branch.`,
    );
  async function numbered(nth: number): Promise<string> {
    const taken = await repository.takenRefs([`refs/heads/${branch}-${nth}`]);
    return taken.length > 0 ? numbered(nth + 1) : `${branch}-${nth}`;
  }
  if (journal.some(({ type }) => type === 'checkpoint.pushed')) return { branch: await numbered(2) };
  if (obstacle.checkout)
    throw new CampaignError(
      'REF_EXISTS',
      `The branch ${branch} is checked out in ${obstacle.checkout}, and a campaign never changes a checkout. Switch to another branch there.`,
    );
  return { branch, replaces: { commit: tip, keptAs: await numbered(1) } };
}
