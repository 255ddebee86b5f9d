import * as z from 'zod';
import { lossesOf, quotingUnchanged } from '../../machines/overview/losses.ts';
import { isProven, isUnsettled } from '../../machines/proving/findings.ts';
import type { CodeTask } from '../../machines/proving/task.ts';
import { isGreen, rankResults } from '../../machines/round/ranking.ts';
import type { UnitResult } from '../../machines/round/result.ts';
import type { RoundSpec } from '../../machines/round/spec.ts';
import type { Behaviours } from '../../machines/selection/disagreements.ts';
import type { EffectScope } from '../host/effects.ts';
import type { Check } from '../ports/worker.ts';
import { codeAnswer } from '../prompts/answers.ts';
import { exhibitsOf, exhibitsText, rivalsBeside } from '../prompts/exhibits.ts';
import { defectsText, withDismissalsNamed } from '../prompts/findings.ts';
import { frontierText } from '../prompts/history.ts';
import { probesField } from '../prompts/probes.ts';
import { type CodeBrief, codePrompt } from '../prompts/units.ts';
import { enclosedIn, keepEnclosures } from '../records/enclosures.ts';
import { layoutOf, packetOf, textOf } from '../records/packet.ts';
import { type Contest, capturedIn, type Score } from '../round/contest.ts';
import { CUT_START, isStartCut } from '../round/cut-start.ts';
import { type Arms, frontierAt } from '../succession/succession-actor.ts';
import { scoreWithoutByproducts } from './byproducts.ts';
import { checksKey } from './checker.ts';
import { lastingChecks, reproducerChecks, trialOf, wholeGate } from './checks.ts';
import { confirmRepairs, passesTests, untestedIn, withUnmet } from './confirming.ts';
import { orderByAgreement } from './ordering.ts';
import { keepProbes, probeCandidates } from './probing.ts';
import { prove } from './proof.ts';
import { chooseAmongRepairs } from './repair-choice.ts';
import { screenCandidates } from './screening.ts';
import { retireSuperseded } from './superseded.ts';
import type { ProvingTools } from './tools.ts';

/** Generation, repair and integration: a candidate is a tree, and the trusted commands check it. */
export function createCodeContest(tools: ProvingTools, arms: Arms): Contest<CodeTask> {
  const { records, evidence, vault, checker, outcomes } = tools;
  const schema = z.toJSONSchema(codeAnswer.extend({ probes: probesField }));

  function checksOf({ contractRef, gated, findings, counted, start }: CodeTask): Check[] {
    const { contract: stored, plan } = packetOf(records, contractRef, { generation: 0 });
    const contract = {
      ...stored,
      fitness: { ...stored.fitness, expect: { format: counted, ...stored.fitness.expect } },
    };
    return [
      ...(gated ? wholeGate(contract) : [contract.fitness]),
      ...lastingChecks(records, plan, findings, start ?? contract.input),
    ];
  }

  /** Every reproducer that is still owed runs, so that a candidate gets credit for each that it meets. */
  async function score({ key, task }: RoundSpec<CodeTask>, candidate: string, scope: EffectScope): Promise<Score> {
    const { contract, plan } = packetOf(records, task.contractRef, { generation: 0 });
    const findings = task.findings.filter(isProven);
    const tested = await scoreWithoutByproducts(vault, contract, candidate, (tree, watched, isDoubtful) => {
      const checks = checksOf({ ...task, findings, gated: task.gated || isDoubtful });
      const stage = task.gated ? 'gate' : 'scoring';
      return prove(tools, { contract, key: checksKey(key, tree), tree, checks, stage, watched }, scope);
    });
    const tree = tested.trimmed?.candidate ?? candidate;
    const owed = task.findings.filter((finding) => isUnsettled(finding) && finding.reproduced);
    if (!isGreen(tested) && tested.status !== 'RED') return tested;
    // A red tree keeps the failure of its tests, for the next repair to be shown.
    const folder = isGreen(tested) ? checksKey(key, tree) : `${checksKey(key, tree)}/owed`;
    const unmet: string[] = [];
    for (const finding of owed) {
      const trial = trialOf(contract, folder, tree, reproducerChecks(records, plan, [finding]));
      if (!isGreen(await checker.run(trial, scope))) unmet.push(finding.id);
    }
    return !isGreen(tested) && unmet.length < owed.length ? { ...tested, isNearMiss: true } : withUnmet(tested, unmet);
  }

  /** In the last phase the final gate comes next, so candidates that pass it too are preferred, if there are any. */
  async function screen(
    spec: RoundSpec<CodeTask>,
    ranking: UnitResult[],
    behaviours: Behaviours,
    scope: EffectScope,
  ): Promise<UnitResult[]> {
    const { key, task } = spec;
    const { contract, plan } = packetOf(records, task.contractRef, { generation: 0 });
    async function gate(tree: string): Promise<Score> {
      const checks = checksOf({ ...task, gated: true });
      const run = await prove(
        tools,
        { contract, key: `${checksKey(key, tree)}/gate`, tree, checks, stage: 'gate' },
        scope,
      );
      if (!isGreen(run)) checker.remember(trialOf(contract, checksKey(key, tree), tree, []), run);
      return run;
    }
    const [finalGate] = contract.phase === plan.phases.at(-1)?.id ? (contract.later ?? []) : [];
    async function bothGates(tree: string): Promise<Score> {
      const first = task.gated ? undefined : await gate(tree);
      if (first && !isGreen(first)) return first;
      const run = await checker.run(
        trialOf(contract, `${checksKey(key, tree)}/final`, tree, [finalGate as Check]),
        scope,
      );
      const tally = ranking.find(({ candidate }) => candidate === tree)?.tally ?? null;
      return { status: isGreen(run) ? 'GREEN' : 'RED', tally, reason: `The final gate is red on it. ${run.reason}` };
    }
    const strict = finalGate && (await screenCandidates(ranking, behaviours, bothGates));
    return strict?.some(isGreen) ? strict : screenCandidates(ranking, behaviours, task.gated ? null : gate);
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
    const reason = isGreen(scored) ? '' : quotingUnchanged(scored.reason, lossesOf([idle])[0]?.words ?? '');
    const judged = { ...idle, reason, status, tally, unmet, candidate: trimmed?.candidate ?? start };
    return rankResults(ranking.with(ranking.indexOf(idle), judged), false);
  }

  /** Once a reproducer has left the gate, what failed by it is scored again. */
  async function withoutSuperseded(
    spec: RoundSpec<CodeTask>,
    ranking: UnitResult[],
    scope: EffectScope,
  ): Promise<UnitResult[]> {
    if (!spec.task.gated || ranking.some(passesTests) || !(await retireSuperseded(tools, spec, ranking, scope)))
      return ranking;
    const rescored = ranking.map(async (result): Promise<UnitResult> => {
      if (!result.candidate || result.wasCut) return result;
      const { status, reason, tally, gatePassed, unmet } = await score(spec, result.candidate, scope);
      return { ...result, status, reason, tally, gatePassed, unmet };
    });
    return rankResults(await Promise.all(rescored), spec.medianRule);
  }

  return {
    startsRepairs: true,
    async prompt({ key, task, kind, place, clock }, scope) {
      const packet = packetOf(records, task.contractRef, place);
      const lasting = (packet.contract.proven ?? []).filter((finding) =>
        reproducerChecks(records, packet.plan, [finding]).every((check) => !outcomes.isRetired(check)),
      );
      const prompt = codePrompt(packet, clock, {
        kind: kind as CodeBrief['kind'],
        checks: checksOf(task),
        hasStart: task.start !== null && task.start !== packet.contract.input,
        guidance: withDismissalsNamed(records, textOf(records, task.guidanceRef), task.findings),
        history: [
          frontierText(await frontierAt(arms, place), place),
          isStartCut(evidence, task) ? CUT_START : '',
          await checker.describe(task.failure, scope),
          defectsText(records, packet, [...lasting, ...task.findings]),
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
    async entryOf({ key }, unit, answer) {
      keepProbes(evidence, key, unit, answer.structured);
      return capturedIn(answer);
    },
    check: (spec, _unit, candidate, scope) => score(spec, candidate, scope),
    async close(spec, scored, scope) {
      const { key, place, task } = spec;
      const packet = packetOf(records, task.contractRef, place);
      const current = await withoutSuperseded(spec, scored, scope);
      const judged = await judgeUnchanged(spec, await confirmRepairs(tools, spec, current, scope), scope);
      const behaviours = await probeCandidates(tools, packet, key, judged, scope);
      const ordered = await orderByAgreement(vault, task.start ?? packet.contract.input, judged, behaviours);
      const screened = await screen(spec, ordered, behaviours, scope);
      const goesToReviewers = place.lineage !== undefined && task.isOpen !== false;
      return goesToReviewers ? screened : chooseAmongRepairs(tools, spec, screened, scope);
    },
  };
}
