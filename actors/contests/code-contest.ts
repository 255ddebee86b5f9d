import * as z from 'zod';
import type { CodeTask } from '../../machines/proving/task.ts';
import { isUnsettled } from '../../machines/proving/work.ts';
import { isGreen } from '../../machines/round/ranking.ts';
import { confirmRepairs } from '../campaign/confirming.ts';
import { reproducerChecks, trialOf, wholeGate } from '../campaign/contracts.ts';
import { checksKey, failureText, findingsText, frontierText, packetOf, textOf } from '../campaign/packet.ts';
import type { Resources } from '../campaign/resources.ts';
import type { Check } from '../checks/checker.ts';
import { section } from '../prompts/markdown.ts';
import { type CodeBrief, codePrompt } from '../prompts/units.ts';
import { type Answer, type Contest, type Frozen, failed } from '../round/contest.ts';
import { codeAnswer } from './answers.ts';
import { captureCandidate } from './capture.ts';
import { exhibitsText, layExhibits } from './exhibits.ts';
import { seatInWorkspace, seatKey } from './workspace-seat.ts';

/** Generation, repair and integration: a candidate is a tree, and the trusted commands check it. */
export function createCodeContest(resources: Resources): Contest<CodeTask> {
  const { records, workspaces, checker } = resources;
  const schema = z.toJSONSchema(codeAnswer);

  function checksOf({ contractRef, gated, findings, counted }: CodeTask): Check[] {
    const stored = records.get('contract', contractRef);
    const contract = {
      ...stored,
      fitness: { ...stored.fitness, expect: { format: counted, ...stored.fitness.expect } },
    };
    return [...(gated ? wholeGate(contract) : [contract.fitness]), ...reproducerChecks(resources, findings)];
  }

  return {
    async prompt({ task, kind, place, clock }, scope) {
      const packet = packetOf(resources, task.contractRef, place);
      return codePrompt(packet, clock, {
        kind: kind as CodeBrief['kind'],
        checks: checksOf(task),
        hasStart: task.start !== null && task.start !== packet.contract.input,
        guidance: textOf(resources, task.guidanceRef),
        history: [
          await frontierText(resources, place),
          await failureText(resources, task.failure, scope),
          section('Defects to fix', findingsText(resources, task.findings.filter(isUnsettled))),
          section(
            'Defects that were fixed, and must stay fixed',
            findingsText(
              resources,
              task.findings.filter(({ state }) => state === 'repaired'),
            ),
          ),
          await exhibitsText(resources, packet.contract.input, task.rivals),
        ],
      });
    },
    async seat(spec, unit, { signal }) {
      const { input, without } = records.get('contract', spec.task.contractRef);
      const seating = await seatInWorkspace(
        resources,
        seatKey(spec, unit),
        { input, tree: spec.task.start ?? input, without },
        signal,
      );
      await layExhibits(resources, seating.cwd, input, spec.task.rivals);
      return { ...seating, schema };
    },
    async freeze(spec, unit, answer) {
      const { input, scope } = records.get('contract', spec.task.contractRef);
      return (
        refusalIn(answer) ??
        captureCandidate(resources, {
          key: seatKey(spec, unit),
          input,
          scope,
          // A successor may hand in its parent's candidate as it is.
          unchanged: spec.kind === 'generate' ? null : spec.task.start,
        })
      );
    },
    release: (spec, unit) => workspaces.release(seatKey(spec, unit)),
    async check({ key, task }, _unit, tree, scope) {
      const { status, reason, tally } = await checker(
        trialOf(records.get('contract', task.contractRef), checksKey(key, tree), tree, checksOf(task)),
        scope,
      );
      return { status, reason, tally };
    },
    async close(spec, scored, scope) {
      const { key, place, task } = spec;
      const ranking = await confirmRepairs(resources, spec, scored, scope);
      for (const { id, reproduced } of ranking.some(isGreen) ? task.findings.filter(isUnsettled) : []) {
        const reason = `${key} gave a green candidate ${reproduced ? 'on which its reproducer exits 0' : 'that a judge found to fix it'}.`;
        resources.effects.announce({ type: 'finding.settled', place, finding: id, outcome: 'repaired', reason });
      }
      return ranking;
    },
  };
}

/** The files are the result, so a missing answer loses nothing. Only a refusal counts. */
export function refusalIn({ structured }: Answer): Frozen | null {
  const answer = codeAnswer.loose().safeParse(structured).data;
  return answer?.outcome === 'impossible' ? failed('IMPOSSIBLE', answer.summary.slice(0, 1000)) : null;
}
