import * as z from 'zod';
import type { Finding } from '../../machines/proving/findings.ts';
import type { RulingInput, Rulings } from '../../machines/proving/setup.ts';
import type { EffectScope } from '../host/effects.ts';
import { citation } from '../prompts/answers.ts';
import { changeText } from '../prompts/exhibits.ts';
import { findingsText, settledText } from '../prompts/findings.ts';
import { rulingPrompt } from '../prompts/judges.ts';
import { section } from '../prompts/markdown.ts';
import { shortHash } from '../records/hash.ts';
import { layoutOf, packetOf } from '../records/packet.ts';
import { brokenCitation } from './reviews.ts';
import type { ProvingTools } from './tools.ts';

const repair = z.strictObject({ decision: z.enum(['repair', 'repair-without-script']) });
const dismissal = z.strictObject({
  decision: z.enum(['rebut', 'out-of-scope']),
  reason: z.string().max(2000),
  ...citation.shape,
});
const duplicateOf = (ids: string[]) => z.strictObject({ decision: z.enum(['duplicate']), of: z.enum(ids) });

type Ruling = z.infer<typeof repair | typeof dismissal | ReturnType<typeof duplicateOf>>;

/** A finding stands unless it, or the one that it repeats, is rebutted with a citation that resolves. */
export async function ruleOnFindings(
  { records, vault, checker, judge, announce, steering }: Omit<ProvingTools, 'evidence'>,
  { key, contractRef, place, work }: RulingInput,
  scope: EffectScope,
): Promise<Rulings> {
  const packet = packetOf(records, contractRef, place);
  const layout = layoutOf(packet.contract, (work.champion ?? work.best)?.tree);
  const open = work.findings.filter(({ state }) => state === 'open');
  const prompt = rulingPrompt(
    packet,
    open.length,
    section('The change in your folder', await changeText(vault, packet, packet.contract.reviewInput, layout.tree)),
    section('Reports that were settled earlier', settledText(records, packet, work.findings)),
    section('The findings', findingsText(records, packet, open)),
    await checker.describe(work.failure, scope),
  );
  const schema = schemaFor(open.map(({ id }) => shortHash(id)));
  const flawIn = (...given: Ruling[]): Promise<string | null> =>
    brokenCitation(
      vault,
      layout,
      given.filter((one) => 'path' in one),
    );
  const vet = ({ rulings }: z.infer<typeof schema>) => flawIn(...Object.values(rulings));
  const { enclosures } = packet;
  const { answer, settle } = await judge(
    { name: 'rulings', key, place, prompt, schema, layout, enclosures, vet },
    scope,
  );
  const rulings = answer?.rulings ?? {};
  const findings: Finding[] = [];
  for (const [original, group] of groupsOf(open, rulings)) {
    const given = rulings[original];
    if (!given || !('path' in given) || (await flawIn(given))) {
      const isVoided = ({ id }: Finding): boolean => rulings[shortHash(id)]?.decision === 'repair-without-script';
      findings.push(
        ...upheld(
          group.map((one) => (isVoided(one) ? { ...one, reproduced: false } : one)),
          original,
        ),
      );
      continue;
    }
    const reason = `${given.reason} (${given.path}:${given.line})`;
    const dismissed = { isOutOfScope: given.decision !== 'rebut', reasonRef: records.put('text', reason) };
    for (const finding of steering.current(group)) {
      if (!finding.isUsersRuling)
        announce({ type: 'finding.settled', place, finding: finding.id, outcome: 'rebutted', reason });
      findings.push({ ...finding, state: 'rebutted', ...dismissed });
    }
  }
  return { findings, guidanceRef: records.put('text', answer?.guidance ?? ''), ...settle() };
}

function schemaFor(ids: string[]) {
  const rulingOn = (id: string): z.ZodType<Ruling> =>
    z.union([repair, dismissal, ...(ids.length > 1 ? [duplicateOf(ids.filter((other) => other !== id))] : [])]);
  return z.strictObject({
    rulings: z.strictObject(Object.fromEntries(ids.map((id) => [id, rulingOn(id)]))),
    guidance: z.string().max(8000),
  });
}

/** The reports of each defect, by the id whose ruling counts. A ring of duplicates has no such ruling, so it stands. */
function groupsOf(open: Finding[], rulings: Record<string, Ruling>): Map<string, Finding[]> {
  function originalOf(id: string, trail: string[]): string {
    if (trail.includes(id)) return trail.slice(trail.indexOf(id)).sort()[0] as string;
    const ruling = rulings[id];
    return ruling?.decision === 'duplicate' ? originalOf(ruling.of, [...trail, id]) : id;
  }
  const groups = new Map<string, Finding[]>();
  for (const finding of open) {
    const original = originalOf(shortHash(finding.id), []);
    groups.set(original, [...(groups.get(original) ?? []), finding]);
  }
  return groups;
}

/** One report is repaired for all: one with a reproducer if there is any, since a run then shows the fix. */
function upheld(group: Finding[], original: string): Finding[] {
  const weight = ({ id, reproduced }: Finding): number => 2 * Number(reproduced) + Number(shortHash(id) === original);
  const [lead, ...rest] = group.toSorted((a, b) => weight(b) - weight(a)) as [Finding, ...Finding[]];
  return [
    { ...lead, state: 'upheld' },
    ...rest.map(({ id }): Finding => ({ id, reproduced: false, state: 'merged', duplicateOf: lead.id })),
  ];
}
