import * as z from 'zod';
import { isProven, isUnsettled } from '../../machines/proving/findings.ts';
import type { CodeTask } from '../../machines/proving/task.ts';
import { isGreen, rankResults } from '../../machines/round/ranking.ts';
import type { UnitResult } from '../../machines/round/result.ts';
import type { RoundSpec } from '../../machines/round/spec.ts';
import type { EffectScope } from '../host/effects.ts';
import type { Check } from '../ports/worker.ts';
import { codeAnswer } from '../prompts/answers.ts';
import { exhibitsOf, exhibitsText, rivalsBeside } from '../prompts/exhibits.ts';
import { defectsText, withDismissalsNamed } from '../prompts/findings.ts';
import { frontierText } from '../prompts/history.ts';
import { type CodeBrief, codePrompt } from '../prompts/units.ts';
import { enclosedIn, keepEnclosures } from '../records/enclosures.ts';
import { layoutOf, packetOf, textOf } from '../records/packet.ts';
import { type Contest, capturedIn, type Score } from '../round/contest.ts';
import { CUT_START, isStartCut } from '../round/cut-start.ts';
import { type Arms, frontierAt } from '../succession/succession-actor.ts';
import { scoreWithoutByproducts } from './byproducts.ts';
import { checksKey } from './checker.ts';
import { reproducerChecks, trialOf, wholeGate } from './checks.ts';
import { confirmRepairs, passesTests, untestedIn, withUnmet } from './confirming.ts';
import { prove } from './proof.ts';
import { screenCandidates } from './screening.ts';
import type { ProvingTools } from './tools.ts';

/** Generation, repair and integration: a candidate is a tree, and the trusted commands check it. */
export function createCodeContest(
  { records, evidence, vault, checker, outcomes, judge }: Omit<ProvingTools, 'announce'>,
  arms: Arms,
): Contest<CodeTask> {
  const schema = z.toJSONSchema(codeAnswer);
  const proofTools = { vault, checker, outcomes };

  function checksOf({ contractRef, gated, findings, counted }: CodeTask): Check[] {
    const { contract: stored, plan } = packetOf(records, contractRef, { generation: 0 });
    const contract = {
      ...stored,
      fitness: { ...stored.fitness, expect: { format: counted, ...stored.fitness.expect } },
    };
    return [...(gated ? wholeGate(contract) : [contract.fitness]), ...reproducerChecks(records, plan, findings)];
  }

  /** Every reproducer that is still owed runs, so that a candidate gets credit for each that it meets. */
  async function score({ key, task }: RoundSpec<CodeTask>, candidate: string, scope: EffectScope): Promise<Score> {
    const { contract, plan } = packetOf(records, task.contractRef, { generation: 0 });
    const findings = task.findings.filter(isProven);
    const tested = await scoreWithoutByproducts(vault, contract, candidate, (tree, watched, isDoubtful) => {
      const checks = checksOf({ ...task, findings, gated: task.gated || isDoubtful });
      const stage = task.gated ? 'gate' : 'scoring';
      return prove(proofTools, { contract, key: checksKey(key, tree), tree, checks, stage, watched }, scope);
    });
    const tree = tested.trimmed?.candidate ?? candidate;
    const unmet: string[] = [];
    for (const finding of isGreen(tested) ? task.findings.filter(isUnsettled) : []) {
      const trial = trialOf(contract, checksKey(key, tree), tree, reproducerChecks(records, plan, [finding]));
      if (finding.reproduced && !isGreen(await checker.run(trial, scope))) unmet.push(finding.id);
    }
    return withUnmet(tested, unmet);
  }

  async function gate({ key, task }: RoundSpec<CodeTask>, tree: string, scope: EffectScope): Promise<Score> {
    const contract = records.get('contract', task.contractRef);
    const checks = checksOf({ ...task, gated: true });
    const proof = { contract, key: `${checksKey(key, tree)}/gate`, tree, checks, stage: 'gate' } as const;
    const run = await prove(proofTools, proof, scope);
    if (!isGreen(run)) checker.remember(trialOf(contract, checksKey(key, tree), tree, []), run);
    return run;
  }

  /** A unit that changed nothing stands by the tree that it was given, which may meet what is owed by now. */
  async function judgeUnchanged(
    spec: RoundSpec<CodeTask>,
    ranking: UnitResult[],
    scope: EffectScope,
  ): Promise<UnitResult[]> {
    const { start } = spec.task;
    const idle = ranking.find(({ status }) => status === 'NO_OUTPUT');
    if (!start || !idle || spec.kind !== 'repair' || ranking.some(isGreen)) return ranking;
    const untested = untestedIn(spec.task).map(({ id }) => id);
    const scored = withUnmet(await score(spec, start, scope), untested);
    if (!passesTests(scored)) return ranking;
    const { status, tally, unmet, trimmed } = scored;
    const judged = { ...idle, status, tally, unmet, candidate: trimmed?.candidate ?? start };
    return rankResults(ranking.with(ranking.indexOf(idle), judged), false);
  }

  return {
    startsRepairs: true,
    async prompt({ key, task, kind, place, clock }, scope) {
      const packet = packetOf(records, task.contractRef, place);
      const prompt = codePrompt(packet, clock, {
        kind: kind as CodeBrief['kind'],
        checks: checksOf(task),
        hasStart: task.start !== null && task.start !== packet.contract.input,
        guidance: withDismissalsNamed(records, textOf(records, task.guidanceRef), task.findings),
        history: [
          frontierText(await frontierAt(arms, place), place),
          isStartCut(evidence, task) ? CUT_START : '',
          await checker.describe(task.failure, scope),
          defectsText(records, packet, task.findings),
          await exhibitsText(vault, packet.contract.input, rivalsBeside(task.start, task.rivals)),
        ],
      });
      keepEnclosures(evidence, key, packet.enclosures);
      return prompt;
    },
    setting({ key, kind, task }) {
      const contract = records.get('contract', task.contractRef);
      return {
        schema,
        layout: layoutOf(contract, task.start ?? undefined),
        exhibits: [...exhibitsOf(contract.input, rivalsBeside(task.start, task.rivals)), ...enclosedIn(evidence, key)],
        // A successor may hand in its parent's candidate as it is, and a repair may find that cut work is whole.
        capture: {
          scope: contract.scope,
          unchanged: kind === 'generate' || isStartCut(evidence, task) ? null : task.start,
        },
      };
    },
    entryOf: async (_spec, _unit, answer) => capturedIn(answer),
    check: (spec, _unit, candidate, scope) => score(spec, candidate, scope),
    async close(spec, scored, scope) {
      const screened = spec.task.gated ? scored : await screenCandidates(scored, (tree) => gate(spec, tree, scope));
      const confirmed = await confirmRepairs({ records, vault, judge }, spec, screened, scope);
      return judgeUnchanged(spec, confirmed, scope);
    },
  };
}
