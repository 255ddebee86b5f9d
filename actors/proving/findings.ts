import * as z from 'zod';
import type { ReproducersInput, RulingInput, Rulings } from '../../machines/proving/setup.ts';
import type { Finding } from '../../machines/proving/work.ts';
import type { EffectScope } from '../host/effects.ts';
import { citation, type refuteAnswer } from '../prompts/answers.ts';
import { findingsText, outputText } from '../prompts/history.ts';
import { rulingPrompt } from '../prompts/judges.ts';
import { section } from '../prompts/markdown.ts';
import { shortHash } from '../records/hash.ts';
import { layoutOf, packetOf } from '../records/packet.ts';
import { reproducerCheck, trialOf } from './checks.ts';
import { brokenCitation, storedReviews } from './reviews.ts';
import type { ProvingTools } from './tools.ts';

/** Merges the findings of every green review, and runs each reproducer. One that exits 0 is its own rebuttal. */
export async function runReproducers(
  { records, evidence, checker, announce }: Pick<ProvingTools, 'records' | 'evidence' | 'checker' | 'announce'>,
  { key, contractRef, place, round, tree }: ReproducersInput,
  scope: EffectScope,
): Promise<{ findings: Finding[] }> {
  const { contract, plan } = packetOf(records, contractRef, place);
  // A reproducer proves itself, so it counts even where a bad citation voided its review.
  const reported = storedReviews<z.infer<typeof refuteAnswer>>(evidence, round)
    .flatMap(({ review, green }) => review.findings.filter(({ reproducer }) => green || reproducer?.trim()))
    .map((finding) => ({ ...finding, reproducer: finding.reproducer?.replaceAll('\0', '').trim() || null }));
  const distinct = new Map(
    reported.map((finding) => [finding.reproducer ?? `${finding.path}:${finding.line} ${finding.title}`, finding]),
  );
  const tried = await Promise.all(
    [...distinct.values()].map(async (finding) => {
      const run =
        finding.reproducer &&
        (await checker.run(trialOf(contract, key, tree, [reproducerCheck(plan, finding.reproducer)]), scope));
      const id = records.put('finding', { ...finding, output: run ? outputText(run, 0.25) : '' });
      return { id, finding, isRefuted: run ? run.status === 'GREEN' : false };
    }),
  );
  const findings = tried.map(({ id, finding, isRefuted }): Finding => {
    announce({ type: 'finding.raised', place, finding: id, ...finding });
    const reason = 'Its reproducer exits 0.';
    if (isRefuted) announce({ type: 'finding.settled', place, finding: id, outcome: 'not-reproduced', reason });
    return { id, reproduced: finding.reproducer !== null && !isRefuted, state: isRefuted ? 'not-reproduced' : 'open' };
  });
  return { findings };
}

const ruling = z.union([
  z.strictObject({ decision: z.enum(['repair']) }),
  z.strictObject({ decision: z.enum(['rebut']), reason: z.string().max(2000), ...citation.shape }),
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
      given.filter((one) => one.decision === 'rebut'),
    );
  const vet = ({ rulings }: z.infer<typeof schema>) => flawIn(...Object.values(rulings));
  const { answer, settle } = await judge({ name: 'rulings', key, place, prompt, schema, layout, vet }, scope);
  const rebuttals = await Promise.all(
    open.map(async ({ id }) => {
      const given = answer?.rulings[shortHash(id)];
      return given?.decision === 'rebut' && !(await flawIn(given)) && `${given.reason} (${given.path}:${given.line})`;
    }),
  );
  const findings = open.map((finding, index): Finding => {
    const reason = rebuttals[index];
    if (reason) announce({ type: 'finding.settled', place, finding: finding.id, outcome: 'rebutted', reason });
    return { ...finding, state: reason ? 'rebutted' : 'upheld' };
  });
  return { findings, guidanceRef: records.put('text', answer?.guidance ?? ''), ...settle() };
}
