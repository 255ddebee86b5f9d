import type { Plan } from '../../machines/commander/plan.ts';
import { CampaignError } from '../../machines/errors.ts';
import { shellCommand } from '../../machines/shell-command.ts';
import type { RefObstacle, RivalClaim } from '../ports/repository.ts';
import { branchRef, type Proposal } from './plans.ts';
import { keepTag, keptTags, type TagTools, taggedIds, tagOf, tagRef, tagsOf } from './tags.ts';
import type { CommanderTools } from './tools.ts';

type RefTools = TagTools & Pick<CommanderTools, 'repository'>;
export type NamingTools = RefTools & Pick<CommanderTools, 'announce'>;

/** What keeps a campaign from making its branch, or any tag at all. If nothing does, the branch is claimed for it. */
export async function refProblems(tools: RefTools, { name }: Proposal): Promise<string[]> {
  if (name === null) return [];
  const found = await tools.repository.obstaclesTo([branchRef(name), tagRef(tagOf(name))]);
  const obstacles = found.filter((obstacle) => obstacle.ref === branchRef(name) || blocksEveryName(obstacle));
  if (obstacles.length > 0) return obstacles.map(describeObstacle);
  return (await claim(tools, name, [])).slice(0, 1).map(describeRival);
}

/** Refuses a branch that is taken, and gives each tag a name that is not. */
export async function requireFreeRefs(tools: NamingTools, plan: Plan): Promise<void> {
  const problems = await refProblems(tools, plan);
  if (problems.length > 0) throw new CampaignError('REF_EXISTS', problems.join('\n'));
  if (!tools.settings.choices.allow.includes('tag')) return;
  const kept = keptTags(tools);
  const unnamed = taggedIds(plan).filter((id) => !kept.has(id));
  // Asked for all at once first, since a plan may have hundreds of phases.
  const tags = unnamed.map(tagOf);
  const isAllFree =
    (await tools.repository.takenRefs(tags.map(tagRef))).length === 0 &&
    (await claim(tools, plan.name, tags)).length === 0;
  if (isAllFree) keepTag(tools, ...unnamed.map((id): [string, string] => [id, tagOf(id)]));
  else for (const id of unnamed) await takeFreeTag(tools, plan, id);
}

/** Gives `id` the first tag that neither Git nor another campaign has, for good, and tells the user if it is not the usual one. */
export async function takeFreeTag(tools: NamingTools, plan: Plan, id: string): Promise<string> {
  const others = tagsOf(tools, plan);
  const before = others.get(id) ?? tagOf(id);
  others.delete(id);
  const own = new Set([...others.values()].map((tag) => tag.toLowerCase()));
  const tag = await firstFreeName(tagOf(id), async (name) => {
    if (own.has(name.toLowerCase())) return false;
    const [obstacle] = await tools.repository.obstaclesTo([tagRef(name)]);
    // The checkpoint waits for the user to mend that.
    if (obstacle) return blocksEveryName(obstacle);
    return !(await claim(tools, plan.name, [name])).some(({ ref }) => ref === tagRef(name));
  });
  keepTag(tools, [id, tag]);
  const what = id === plan.name ? 'the last checkpoint' : `phase ${id}`;
  if (tag !== before)
    tools.announce({ type: 'campaign.noted', message: `The tag ${before} is taken, so ${what} gets ${tag}.` });
  return tag;
}

/** `wanted`, or else that with `-2`, `-3` and so on. */
export async function firstFreeName(wanted: string, isFree: (name: string) => Promise<boolean>): Promise<string> {
  for (let serial = 1; ; serial++) {
    const name = serial === 1 ? wanted : `${wanted}-${serial}`;
    if (await isFree(name)) return name;
  }
}

/** A ref with the name of the folder that all of them are in. */
export const blocksEveryName = ({ ref, other }: RefObstacle): boolean => other.length < ref.length;

/** A claim replaces the one before it, so each has all that the campaign holds. Only the new refs can have a rival that matters. */
async function claim(tools: RefTools, name: string, tags: string[]): Promise<RivalClaim[]> {
  const { id, gitFolder } = tools.settings;
  const wanted = [branchRef(name), ...tags.map(tagRef)];
  const held = [...keptTags(tools).values()].flatMap((tag) => (tag ? tagRef(tag) : []));
  const rivals = await tools.repository.claimRefs({ id, gitFolder, refs: [...wanted, ...held] });
  return rivals.filter(({ ref }) => wanted.includes(ref));
}

function describeObstacle({ ref, other, checkout }: RefObstacle): string {
  if (checkout)
    return `${ref} is taken: ${other} is checked out in ${checkout}. Use another name, or switch branches there and delete that one.`;
  return other === ref
    ? `${ref} is taken, and a campaign never moves a ref that it did not make. Use another name, or delete that ref.`
    : `${ref} is taken: Git cannot have it beside ${other}, since one would be a folder of the other. Rename or delete ${other}.`;
}

function describeRival({ ref, state, isRunning }: RivalClaim): string {
  const other = shellCommand('--state', state);
  return (
    `${ref} will be taken by another campaign on this repository, which ${isRunning ? 'is running' : 'waits to be resumed'} in ${state}. ` +
    'Give this one another name, or ' +
    (isRunning
      ? `follow that one (campaign status ${other}).`
      : `go on with that one (campaign resume ${other}), or discard it (campaign clean --purge ${other}).`)
  );
}
