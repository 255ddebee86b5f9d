import * as z from 'zod';
import type { OptimizeConfig } from '../../../machines/optimizer/config.ts';
import type { Expectation } from '../../../machines/round/tally.ts';
import type { Check } from '../../ports/worker.ts';
import { experimentAnswer } from '../../prompts/answers.ts';
import type { Briefing } from '../../prompts/guides.ts';
import { enclosedIn, keepEnclosures } from '../../records/enclosures.ts';
import { readGuides } from '../../records/guides.ts';
import { shortHash } from '../../records/hash.ts';
import { type Contest, capturedIn, failed } from '../../round/contest.ts';
import type { Fleet, OptimizeTask } from './fleet.ts';
import { optimizePrompt } from './prompt.ts';
import { keepHypothesis } from './proposals.ts';
import { linkAmong } from './trees.ts';

export const guardCheck = ({ timeoutMs }: Fleet, config: OptimizeConfig, expect: Expectation): Check => ({
  command: config.guard_cmd,
  timeoutMs,
  expect,
  holdouts: [],
});

/** A candidate is a state of the scope files, and it is green when it passes the guard. Its metric is taken later. */
export function createOptimizeContest(fleet: Fleet): Contest<OptimizeTask> {
  const { config } = fleet.ledger().frozen;
  const scope = { owns: config.scope_files, protects: [], commands: [config.guard_cmd, config.metric_cmd], frozen: [] };
  return {
    async prompt(spec) {
      const ledger = fleet.ledger();
      const { tree } = await fleet.vault.importCommit(ledger.frozen.surroundings.head);
      const guides = await readGuides(fleet.vault, tree, { owns: config.scope_files, without: [] });
      const briefing: Briefing = { guides, enclosures: new Map() };
      const prompt = optimizePrompt(
        ledger,
        fleet.evidence,
        spec,
        guardCheck(fleet, config, spec.task.expect),
        briefing,
      );
      keepEnclosures(fleet.evidence, spec.key, briefing.enclosures);
      return prompt;
    },
    setting: ({ key, task: { tree } }) => ({
      schema: z.toJSONSchema(experimentAnswer),
      exhibits: enclosedIn(fleet.evidence, key),
      layout: { input: tree, tree, without: [] },
      // So the tree that is measured has the very bytes that a win would put in the checkout, and no other change.
      capture: { scope, verbatim: config.scope_files },
    }),
    async entryOf({ key, task }, unit, answer) {
      keepHypothesis(fleet.evidence, key, unit, answer);
      const frozen = capturedIn(answer);
      if ('failure' in frozen.entry) return frozen;
      if (frozen.entry.candidate === task.tree) return failed('NO_OUTPUT', 'It changed no scope file.');
      const link = await linkAmong(fleet.vault, frozen.entry.candidate, config.scope_files);
      return link
        ? failed('PROTECTED', `${JSON.stringify(link)} is a symlink. Only a regular file can be in scope.`)
        : frozen;
    },
    async check({ key, task }, _unit, tree, { signal }) {
      const checks = [guardCheck(fleet, config, task.expect)];
      const trial = { key: `${key}/guards/${shortHash(tree)}`, tree, input: task.tree, without: [], checks };
      return fleet.worker.runChecks(trial, signal);
    },
  };
}
