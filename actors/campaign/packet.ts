import { join } from 'node:path';
import type { Phase, Plan } from '../../machines/commander/plan.ts';
import type { Failure, Finding } from '../../machines/proving/work.ts';
import type { Place, UnitResult } from '../../machines/round/result.ts';
import { diagnosticsOf } from '../checks/diagnostics.ts';
import { shortHash } from '../hash.ts';
import type { EffectScope } from '../host/effects.ts';
import { bullets, clipped, fenced, paragraphs, section } from '../prompts/markdown.ts';
import { outcomeOf, readRanking } from '../round/evidence.ts';
import { recheckFrontier } from '../succession/succession-actor.ts';
import type { Contract } from './records.ts';
import { armOf, type Resources } from './resources.ts';

const INLINE_PATCH_LENGTH = 30_000;
const FINDINGS_LENGTH = 300_000;

/** All that a model is told about its place in the campaign. It holds one lineage at most, and nothing of any other. */
export interface Packet {
  contract: Contract;
  plan: Plan;
  phase: Phase | null;
  lineage: Phase['lineages'][number] | null;
}

export function packetOf({ records }: Resources, contractRef: string, place: Place): Packet {
  const contract = records.get('contract', contractRef);
  const { plan } = records.get('plan', contract.planRef);
  const phase = plan.phases.find(({ id }) => id === contract.phase) ?? null;
  return { contract, plan, phase, lineage: phase?.lineages.find(({ id }) => id === place.lineage) ?? null };
}

export const textOf = ({ records }: Resources, reference: string | null): string =>
  reference ? records.get('text', reference) : '';

/** Where a round keeps the test runs of one candidate. */
export const checksKey = (round: string, tree: string): string => `${round}/checks/${shortHash(tree)}`;

/** Writes a candidate's patch once, and gives its path relative to the state folder. */
export async function keepPatch({ vault, files, state }: Resources, from: string, to: string): Promise<string> {
  const path = `patches/${shortHash(from)}-${shortHash(to)}.patch`;
  if (files.size(join(state, path)) === undefined) await vault.writePatch(from, to, join(state, path));
  return path;
}

export async function patchText(resources: Resources, from: string, to: string): Promise<string> {
  const patch = resources.files.read(join(resources.state, await keepPatch(resources, from, to))) ?? '';
  return fenced(clipped(patch, INLINE_PATCH_LENGTH));
}

export const resultsText = (ranking: UnitResult[]): string =>
  bullets(
    ranking.map(
      (result) => `unit ${result.unit}: ${outcomeOf(result)}${result.reason ? `. ${clipped(result.reason, 600)}` : ''}`,
    ),
  );

export async function failureText(resources: Resources, failure: Failure | null, scope: EffectScope): Promise<string> {
  if (!failure) return '';
  if ('gate' in failure) return section('What failed', await diagnosticsOf(resources, failure.gate, scope));
  return section(
    'What failed',
    `The last round had no green candidate:\n\n${resultsText(readRanking(resources.files, join(resources.state, failure.round)))}`,
    failure.tree && (await diagnosticsOf(resources, checksKey(failure.round, failure.tree), scope)),
  );
}

export function findingsText({ records }: Resources, findings: Finding[]): string {
  const described = findings.map(({ id }) => {
    const { title, detail, path, line, reproducer, output } = records.get('finding', id);
    const proof =
      reproducer === null
        ? 'It has no reproducer.'
        : `Its reproducer, run by sh from the root, exits non-zero:\n\n${fenced(reproducer)}`;
    return clipped(
      paragraphs(`### ${shortHash(id)}: ${title}`, `At ${path}:${line}. ${detail}`, proof, output),
      FINDINGS_LENGTH / findings.length,
    );
  });
  return paragraphs(...described);
}

/** What earlier generations of this arm, and no other, have proved. */
export async function frontierText({ arms }: Resources, place: Place): Promise<string> {
  const frontier = place.lineage === undefined ? undefined : await recheckFrontier(arms, armOf(place));
  if (!frontier) return '';
  const list = (title: string, claims: { text: string }[]): string =>
    claims.length > 0 ? `${title}:\n\n${bullets(claims.slice(-30).map(({ text }) => text))}` : '';
  return section(
    `Earlier generations (this is generation ${place.generation})`,
    list('Banked', frontier.banked),
    list('Ruled out, so do not try again', frontier.ruledOut),
  );
}
