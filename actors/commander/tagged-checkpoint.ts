import type { Plan } from '../../machines/commander/plan.ts';
import type { CheckpointRequest } from '../ports/repository.ts';
import { type NamingTools, takeFreeTag } from './free-refs.ts';
import { keepTag, keptTags, tagOf, tagRef } from './tags.ts';

/** Makes the checkpoint of the phase `id`, or of the plan of that name. A tag that someone took meanwhile gets another name. */
export async function checkpointWithTag(
  tools: NamingTools,
  { plan, id, mayTag }: { plan: Plan; id: string; mayTag: boolean },
  request: Omit<CheckpointRequest, 'tag'>,
  signal: AbortSignal,
): Promise<{ commit: string; tag: string | null } | { pending: string }> {
  async function attempt(tag: string | null) {
    const made = await tools.repository.checkpoint({ ...request, tag }, signal);
    if ('pending' in made) return made;
    if (keptTags(tools).get(id) !== tag) keepTag(tools, [id, tag]);
    return { ...made, tag };
  }
  if (!mayTag) return attempt(null);
  const made = await attempt(keptTags(tools).get(id) ?? (await firstTag(tools, plan, id)));
  return 'isTagTaken' in made ? attempt(await takeFreeTag(tools, plan, id)) : made;
}

/** For a grant or a phase that came after the start. A tag that exists may be this very checkpoint's, which only a try can tell. */
async function firstTag(tools: NamingTools, plan: Plan, id: string): Promise<string> {
  const taken = await tools.repository.takenRefs([tagRef(tagOf(id))]);
  return taken.length > 0 ? tagOf(id) : takeFreeTag(tools, plan, id);
}
