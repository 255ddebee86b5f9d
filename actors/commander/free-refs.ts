import { CampaignError } from '../../machines/errors.ts';
import { shellCommand } from '../../machines/shell-command.ts';
import type { RefObstacle, RivalClaim } from '../ports/repository.ts';
import { type Proposal, refsOf } from './plans.ts';
import type { CommanderTools } from './tools.ts';

type RefTools = Pick<CommanderTools, 'repository' | 'settings'>;

/** What keeps a campaign from making its refs. If nothing does, they are claimed for it. */
export async function refProblems({ repository, settings }: RefTools, proposal: Proposal): Promise<string[]> {
  const refs = refsOf(proposal);
  const obstacles = await repository.obstaclesTo(refs);
  if (obstacles.length > 0 || proposal.name === null) return obstacles.map(describeObstacle);
  const { id, gitFolder, choices } = settings;
  const claimed = refs.filter((ref) => !isTag(ref) || choices.allow.includes('tag'));
  const rivals = await repository.claimRefs({ id, gitFolder, refs: claimed });
  return rivals.slice(0, 1).map(describeRival);
}

export async function requireFreeRefs(tools: RefTools, proposal: Proposal): Promise<void> {
  const problems = await refProblems(tools, proposal);
  if (problems.length > 0) throw new CampaignError('REF_EXISTS', problems.join('\n'));
}

const isTag = (ref: string): boolean => ref.startsWith('refs/tags/');

function describeObstacle({ ref, other, checkout }: RefObstacle): string {
  if (checkout)
    return `${ref} is taken: ${other} is checked out in ${checkout}. Use another name, or switch branches there and delete that one.`;
  return other === ref
    ? `${ref} is taken, and a campaign never moves a ref that it did not make. Use another name or id, or delete that ref.`
    : `${ref} is taken: Git cannot have it beside ${other}, since one would be a folder of the other. Rename or delete ${other}.`;
}

function describeRival({ ref, state, isRunning }: RivalClaim): string {
  const other = shellCommand('--state', state);
  return (
    `${ref} will be taken by another campaign on this repository, which ${isRunning ? 'is running' : 'waits to be resumed'} in ${state}. ` +
    `Give this one another ${isTag(ref) ? 'name or phase id' : 'name'}, or ` +
    (isRunning
      ? `follow that one (campaign status ${other}).`
      : `go on with that one (campaign resume ${other}), or discard it (campaign clean --purge ${other}).`)
  );
}
