import type { Place } from '../../machines/round/result.ts';
import { commanderFolder, numbered } from '../../machines/state-folder.ts';
import type { EffectScope } from '../host/effects.ts';
import type { EvidenceFolder } from '../records/evidence.ts';
import { digest, shortHash } from '../records/hash.ts';
import type { Caller, Inquiry } from './caller.ts';

/** The latest question of its kind on one tree. */
interface Asked {
  /** The hash of all that the judge is shown. */
  content: string;
  /** Where its call is, and the step that last wanted it. */
  key: string;
  step: string;
  edition?: string;
}

export interface Question {
  name: string;
  place: Place;
  prompt: string;
  /** The edit of the plan that it is asked under. */
  edition?: string;
}

/**
 * An edit of the plan gives every step a new key. A question that was asked before it keeps its old one, so that its call
 * is adopted, running or finished. If the question has changed, that call is ended.
 */
export async function acrossEdits(
  { caller, evidence }: { caller: Caller; evidence: EvidenceFolder },
  { name, place, prompt, edition }: Question,
  inquiry: Inquiry,
  scope: EffectScope,
): Promise<Inquiry> {
  const { layout, exhibits, schema, model, program } = inquiry.order;
  const kind = shortHash(digest([name, place.lineage, layout]));
  const path = `${commanderFolder(place.phase ?? null)}/${numbered(0, 'questions')}/${kind}.json`;
  const last: Asked | null = JSON.parse(evidence.read(path) ?? 'null');
  if (last?.step === inquiry.key) return { ...inquiry, key: last.key };

  const content = digest([prompt, exhibits, schema, model, program]);
  const earlier = last && last.edition !== edition && last.key !== inquiry.key ? last : undefined;
  if (earlier && earlier.content !== content) {
    const stale = { ...inquiry, key: earlier.key };
    await caller.cut(stale, scope);
    await caller.salvage(stale);
  }
  const key = earlier?.content === content ? earlier.key : inquiry.key;
  evidence.writeDurably(path, JSON.stringify({ content, key, step: inquiry.key, edition } satisfies Asked));
  return { ...inquiry, key };
}
