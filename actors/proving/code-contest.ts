import * as z from 'zod';
import type { CodeTask } from '../../machines/proving/task.ts';
import { isUnsettled } from '../../machines/proving/work.ts';
import { isGreen } from '../../machines/round/ranking.ts';
import type { Check } from '../ports/worker.ts';
import { codeAnswer } from '../prompts/answers.ts';
import { exhibitsOf, exhibitsText } from '../prompts/exhibits.ts';
import { findingsText, frontierText } from '../prompts/history.ts';
import { section } from '../prompts/markdown.ts';
import { type CodeBrief, codePrompt } from '../prompts/units.ts';
import { layoutOf, packetOf, textOf } from '../records/packet.ts';
import { type Contest, capturedIn } from '../round/contest.ts';
import { CUT_START, isStartCut } from '../round/cut-start.ts';
import { type Arms, frontierAt } from '../succession/succession-actor.ts';
import { scoreWithoutByproducts } from './byproducts.ts';
import { checksKey } from './checker.ts';
import { reproducerChecks, wholeGate } from './checks.ts';
import { confirmRepairs } from './confirming.ts';
import { prove } from './proof.ts';
import type { ProvingTools } from './tools.ts';

/** Generation, repair and integration: a candidate is a tree, and the trusted commands check it. */
export function createCodeContest(
  { records, evidence, vault, checker, outcomes, judge, announce }: ProvingTools,
  arms: Arms,
): Contest<CodeTask> {
  const schema = z.toJSONSchema(codeAnswer);

  function checksOf({ contractRef, gated, findings, counted }: CodeTask): Check[] {
    const { contract: stored, plan } = packetOf(records, contractRef, { generation: 0 });
    const contract = {
      ...stored,
      fitness: { ...stored.fitness, expect: { format: counted, ...stored.fitness.expect } },
    };
    return [...(gated ? wholeGate(contract) : [contract.fitness]), ...reproducerChecks(records, plan, findings)];
  }

  return {
    startsRepairs: true,
    async prompt({ task, kind, place, clock }, scope) {
      const packet = packetOf(records, task.contractRef, place);
      const repaired = task.findings.filter(({ state }) => state === 'repaired');
      return codePrompt(packet, clock, {
        kind: kind as CodeBrief['kind'],
        checks: checksOf(task),
        hasStart: task.start !== null && task.start !== packet.contract.input,
        guidance: textOf(records, task.guidanceRef),
        history: [
          frontierText(await frontierAt(arms, place), place),
          isStartCut(evidence, task) ? CUT_START : '',
          await checker.describe(task.failure, scope),
          section('Defects to fix', findingsText(records, task.findings.filter(isUnsettled))),
          section('Defects that were fixed, and must stay fixed', findingsText(records, repaired)),
          await exhibitsText(vault, packet.contract.input, task.rivals),
        ],
      });
    },
    setting({ kind, task }) {
      const contract = records.get('contract', task.contractRef);
      return {
        schema,
        layout: layoutOf(contract, task.start ?? undefined),
        exhibits: exhibitsOf(contract.input, task.rivals),
        // A successor may hand in its parent's candidate as it is, and a repair may find that cut work is whole.
        capture: {
          scope: contract.scope,
          unchanged: kind === 'generate' || isStartCut(evidence, task) ? null : task.start,
        },
      };
    },
    entryOf: async (_spec, _unit, answer) => capturedIn(answer),
    check({ key, task }, _unit, candidate, scope) {
      const contract = records.get('contract', task.contractRef);
      return scoreWithoutByproducts(vault, contract, candidate, (tree, watched, isDoubtful) => {
        const checks = checksOf({ ...task, gated: task.gated || isDoubtful });
        const stage = task.gated ? 'gate' : 'scoring';
        return prove(
          { vault, checker, outcomes },
          { contract, key: checksKey(key, tree), tree, checks, stage, watched },
          scope,
        );
      });
    },
    async close(spec, scored, scope) {
      const { key, place, task } = spec;
      const ranking = await confirmRepairs({ records, vault, judge }, spec, scored, scope);
      for (const { id, reproduced } of ranking.some(isGreen) ? task.findings.filter(isUnsettled) : []) {
        const reason = `${key} gave a green candidate ${reproduced ? 'on which its reproducer exits 0' : 'that a judge found to fix it'}.`;
        announce({ type: 'finding.settled', place, finding: id, outcome: 'repaired', reason });
      }
      return ranking;
    },
  };
}
