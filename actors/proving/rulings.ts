import * as z from 'zod';
import type { Finding } from '../../machines/proving/findings.ts';
import type { RulingInput, Rulings } from '../../machines/proving/setup.ts';
import type { EffectScope } from '../host/effects.ts';
import { citation } from '../prompts/answers.ts';
import { findingsText } from '../prompts/history.ts';
import { rulingPrompt } from '../prompts/judges.ts';
import { section } from '../prompts/markdown.ts';
import { shortHash } from '../records/hash.ts';
import { layoutOf, packetOf } from '../records/packet.ts';
import { brokenCitation } from './reviews.ts';
import type { ProvingTools } from './tools.ts';

const ruling = z.union([
  z.strictObject({ decision: z.enum(['repair']) }),
  z.strictObject({ decision: z.enum(['rebut', 'out-of-scope']), reason: z.string().max(2000), ...citation.shape }),
]);

/** A finding stands unless it is rebutted with a citation that resolves. */
export async function ruleOnFindings(
  { records, vault, checker, judge, announce }: Omit<ProvingTools, 'evidence'>,
  { key, contractRef, place, work }: RulingInput,
  scope: EffectScope,
): Promise<Rulings> {
  const packet = packetOf(records, contractRef, place);
  const layout = layoutOf(packet.contract, (work.champion ?? work.best)?.tree);
  const open = work.findings.filter(({ state }) => state === 'open');
  const prompt = rulingPrompt(
    packet,
    section('The findings', findingsText(records, open)),
    await checker.describe(work.failure, scope),
  );
  const schema = z.strictObject({
    rulings: z.strictObject(Object.fromEntries(open.map(({ id }) => [shortHash(id), ruling]))),
    guidance: z.string().max(8000),
  });
  const flawIn = (...given: z.infer<typeof ruling>[]): Promise<string | null> =>
    brokenCitation(
      vault,
      layout,
      given.filter((one) => one.decision !== 'repair'),
    );
  const vet = ({ rulings }: z.infer<typeof schema>) => flawIn(...Object.values(rulings));
  const { answer, settle } = await judge({ name: 'rulings', key, place, prompt, schema, layout, vet }, scope);
  const rebuttals = await Promise.all(
    open.map(async ({ id }) => {
      const given = answer?.rulings[shortHash(id)];
      return (
        given &&
        given.decision !== 'repair' &&
        !(await flawIn(given)) &&
        `${given.reason} (${given.path}:${given.line})`
      );
    }),
  );
  const findings = open.map((finding, index): Finding => {
    const reason = rebuttals[index];
    if (reason) announce({ type: 'finding.settled', place, finding: finding.id, outcome: 'rebutted', reason });
    if (!reason) return { ...finding, state: 'upheld' };
    return {
      ...finding,
      state: 'rebutted',
      isOutOfScope: answer?.rulings[shortHash(finding.id)]?.decision !== 'rebut',
    };
  });
  return { findings, guidanceRef: records.put('text', answer?.guidance ?? ''), ...settle() };
}
