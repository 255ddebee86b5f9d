import * as z from 'zod';
import type { CampaignEvent } from '../../machines/commander/events.ts';
import type { Cost, GateInput, ReproducersInput, RulingInput } from '../../machines/proving/setup.ts';
import type { Finding, GateResult } from '../../machines/proving/work.ts';
import type { Place } from '../../machines/round/result.ts';
import type { TrialResult } from '../checks/checker.ts';
import { outputOf } from '../checks/diagnostics.ts';
import { citation, type refuteAnswer } from '../contests/answers.ts';
import { brokenCitation, storedReviews } from '../contests/reviews.ts';
import { shortHash } from '../hash.ts';
import type { EffectScope } from '../host/effects.ts';
import { rulingPrompt } from '../prompts/judges.ts';
import { section } from '../prompts/markdown.ts';
import { reproducerCheck, trialOf, wholeGate } from './contracts.ts';
import { decide } from './decide.ts';
import { failureText, findingsText, packetOf } from './packet.ts';
import type { Resources } from './resources.ts';

type GateEvent = Extract<CampaignEvent, { type: 'gate.ran' }>;

export function gateEvent(
  place: Place,
  purpose: GateEvent['purpose'],
  { status, tally, reason, log }: TrialResult,
): GateEvent {
  return { type: 'gate.ran', place, purpose, green: status === 'GREEN', tally, reason, log };
}

export async function runGate(
  resources: Resources,
  { key, contractRef, place, tree, purpose }: GateInput,
  scope: EffectScope,
): Promise<GateResult & { at: number }> {
  const contract = resources.records.get('contract', contractRef);
  const run = await resources.checker(trialOf(contract, key, tree, wholeGate(contract)), scope);
  resources.effects.announce(gateEvent(place, purpose, run));
  return { key, tree, green: run.status === 'GREEN', tally: run.tally, at: resources.clock.now() };
}

/** Merges the findings of every green review, and runs each reproducer. One that exits 0 is its own rebuttal. */
export async function runReproducers(
  resources: Resources,
  { key, contractRef, place, round, tree }: ReproducersInput,
  scope: EffectScope,
): Promise<{ findings: Finding[]; at: number }> {
  const { records, effects } = resources;
  const contract = records.get('contract', contractRef);
  // A reproducer proves itself, so it counts even where a bad citation voided its review.
  const reported = storedReviews<z.infer<typeof refuteAnswer>>(resources, round)
    .flatMap(({ review, green }) => review.findings.filter(({ reproducer }) => green || reproducer?.trim()))
    .map((finding) => ({ ...finding, reproducer: finding.reproducer?.replaceAll('\0', '').trim() || null }));
  const distinct = new Map(
    reported.map((finding) => [finding.reproducer ?? `${finding.path}:${finding.line} ${finding.title}`, finding]),
  );
  const tried = await Promise.all(
    [...distinct.values()].map(async (finding) => {
      const run =
        finding.reproducer &&
        (await resources.checker(
          trialOf(contract, key, tree, [reproducerCheck(resources, finding.reproducer)]),
          scope,
        ));
      const id = records.put('finding', { ...finding, output: run ? outputOf(resources.files, run, 0.25) : '' });
      return { id, finding, isRefuted: run ? run.status === 'GREEN' : false };
    }),
  );
  const findings = tried.map(({ id, finding, isRefuted }): Finding => {
    effects.announce({ type: 'finding.raised', place, finding: id, ...finding });
    if (isRefuted)
      effects.announce({
        type: 'finding.settled',
        place,
        finding: id,
        outcome: 'not-reproduced',
        reason: 'Its reproducer exits 0.',
      });
    return { id, reproduced: finding.reproducer !== null && !isRefuted, state: isRefuted ? 'not-reproduced' : 'open' };
  });
  return { findings, at: resources.clock.now() };
}

const ruling = z.union([
  z.strictObject({ decision: z.enum(['repair']) }),
  z.strictObject({ decision: z.enum(['rebut']), reason: z.string().max(2000), ...citation.shape }),
]);

/** A finding stands unless it is rebutted with a citation that resolves. */
export async function ruleOnFindings(
  resources: Resources,
  { key, contractRef, place, work }: RulingInput,
  scope: EffectScope,
): Promise<Cost & { findings: Finding[]; guidanceRef: string }> {
  const packet = packetOf(resources, contractRef, place);
  const { contract } = packet;
  const tree = (work.champion ?? work.best)?.tree ?? contract.input;
  const open = work.findings.filter(({ state }) => state === 'open');
  const { answer, settle } = await decide(
    resources,
    {
      name: 'rulings',
      key,
      place,
      prompt: rulingPrompt(
        packet,
        section('The findings', findingsText(resources, open)),
        await failureText(resources, work.failure, scope),
      ),
      schema: z.strictObject({
        rulings: z.strictObject(Object.fromEntries(open.map(({ id }) => [shortHash(id), ruling]))),
        guidance: z.string().max(8000),
      }),
      layout: { input: contract.input, tree, without: contract.without },
      vet: ({ rulings }) =>
        brokenCitation(
          resources,
          contract,
          tree,
          Object.values(rulings).flatMap((given) => (given.decision === 'rebut' ? [given] : [])),
        ),
    },
    scope,
  );
  const rebuttals = await Promise.all(
    open.map(async ({ id }) => {
      const given = answer?.rulings[shortHash(id)];
      return given?.decision === 'rebut' && !(await brokenCitation(resources, contract, tree, [given]))
        ? `${given.reason} (${given.path}:${given.line})`
        : null;
    }),
  );
  const findings = open.map((finding, index): Finding => {
    const reason = rebuttals[index];
    if (reason)
      resources.effects.announce({ type: 'finding.settled', place, finding: finding.id, outcome: 'rebutted', reason });
    return { ...finding, state: reason ? 'rebutted' : 'upheld' };
  });
  return { findings, guidanceRef: resources.records.put('text', answer?.guidance ?? ''), ...settle() };
}
