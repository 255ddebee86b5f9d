import type { Plan } from '../../machines/commander/plan.ts';
import { STATE_FOLDER } from '../../machines/state-folder.ts';
import type { CommanderTools } from './tools.ts';

export type TagTools = Pick<CommanderTools, 'evidence' | 'settings'>;

/** A phase's id or the campaign's name, and its tag. Null for a checkpoint that was made without the grant. */
type KeptTag = [id: string, tag: string | null];

/** The name that a tag has unless that is taken. */
export const tagOf = (id: string): string => `GOLD/${id}`;
export const tagRef = (tag: string): string => `refs/tags/${tag}`;
export const taggedIds = ({ name, phases }: Plan): string[] => [...phases.map(({ id }) => id), name];

/** A campaign's tags, made or to come, by each phase's id and, for the last checkpoint, the campaign's name. */
export function tagsOf(tools: TagTools, plan: Plan): Map<string, string> {
  const kept = keptTags(tools);
  return new Map(taggedIds(plan).flatMap((id) => (kept.get(id) === null ? [] : [[id, kept.get(id) ?? tagOf(id)]])));
}

const keyOf = ({ settings }: TagTools): string => STATE_FOLDER.tags.key(`${settings.id}.json`);

export const keptTags = (tools: TagTools): Map<string, string | null> =>
  new Map<string, string | null>(JSON.parse(tools.evidence.read(keyOf(tools)) ?? '[]'));

/** On disk before the tag is made, so that a restart looks for the same one. */
export const keepTag = (tools: TagTools, ...tags: KeptTag[]): void =>
  tools.evidence.writeDurably(keyOf(tools), JSON.stringify([...new Map([...keptTags(tools), ...tags])]));
