import * as z from 'zod';
import type { CodeTask } from '../../machines/proving/task.ts';
import { tierOf } from '../../machines/round/roster.ts';
import type { RoundSpec } from '../../machines/round/spec.ts';
import { codeAnswer } from '../prompts/answers.ts';
import { commitFields } from '../prompts/commits.ts';
import { exhibitsOf, exhibitsText, rivalsBeside } from '../prompts/exhibits.ts';
import { defectsText, withDismissalsNamed } from '../prompts/findings.ts';
import { frontierText } from '../prompts/history.ts';
import { probesField } from '../prompts/probes.ts';
import { type CodeBrief, codePrompt } from '../prompts/units.ts';
import { enclosedIn, keepEnclosures } from '../records/enclosures.ts';
import { layoutOf, packetOf, textOf } from '../records/packet.ts';
import { contractKey } from '../records/steps.ts';
import { type Contest, capturedIn } from '../round/contest.ts';
import { CUT_START, isStartCut } from '../round/cut-start.ts';
import { type Arms, frontierAt } from '../succession/succession-actor.ts';
import { urgently } from './checker.ts';
import { reproducerChecks } from './checks.ts';
import { closeCodeRound } from './code-closing.ts';
import { checksOf, defersGate, scoreCode } from './code-scoring.ts';
import { keepCommitWords } from './commit-words.ts';
import { keepProbes } from './probing.ts';
import type { ProvingTools } from './tools.ts';

/** Generation, repair and integration: a candidate is a tree, and the trusted commands check it. */
export function createCodeContest(tools: ProvingTools, arms: Arms): Contest<CodeTask> {
  const { records, evidence, vault, checker, outcomes, steering } = tools;
  /** A finding that is dismissed while its round runs is no longer owed. */
  const current = (spec: RoundSpec<CodeTask>): RoundSpec<CodeTask> => ({
    ...spec,
    task: { ...spec.task, findings: steering.current(spec.task.findings) },
  });
  const schema = z.toJSONSchema(codeAnswer.extend({ probes: probesField, ...commitFields }));

  return {
    startsRepairs: true,
    async prompt(spec, scope) {
      const { key, task, kind, place, clock } = current(spec);
      const packet = packetOf(records, task.contractRef, place);
      const lasting = (packet.contract.proven ?? []).filter((finding) =>
        reproducerChecks(records, packet.plan, [finding]).every((check) => !outcomes.isRetired(check)),
      );
      const prompt = codePrompt(packet, clock, {
        kind: packet.contract.replay && kind === 'integrate' ? 'resolve' : (kind as CodeBrief['kind']),
        checks: checksOf(records, task),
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
      evidence.write(contractKey(key), task.contractRef);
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
          mayRestore: Boolean(contract.replay?.conflicts.length) && task.start !== contract.input,
        },
      };
    },
    async entryOf({ key }, unit, answer) {
      keepProbes(evidence, key, unit, answer.structured);
      keepCommitWords(evidence, key, unit, answer.structured);
      return capturedIn(answer);
    },
    check(spec, unit, candidate, scope) {
      const mayArm = tierOf(spec.roster, unit) !== 'breadth';
      const scoring = mayArm ? { ...tools, checker: urgently(checker) } : tools;
      return scoreCode(scoring, current(spec), candidate, scope, defersGate(spec.task));
    },
    close: (spec, scored, scope) => closeCodeRound(tools, current(spec), scored, scope),
  };
}
