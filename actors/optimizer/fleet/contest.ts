import * as z from 'zod';
import { CampaignError } from '../../../machines/errors.ts';
import type { OptimizeConfig } from '../../../machines/optimizer/config.ts';
import type { Expectation } from '../../../machines/round/tally.ts';
import type { Check } from '../../checks/checker.ts';
import { codeAnswer } from '../../contests/answers.ts';
import { captureCandidate } from '../../contests/capture.ts';
import { refusalIn } from '../../contests/code-contest.ts';
import { seatInWorkspace, seatKey } from '../../contests/workspace-seat.ts';
import { shortHash } from '../../hash.ts';
import { type Contest, failed } from '../../round/contest.ts';
import type { Fleet, OptimizeTask } from './fleet.ts';
import { optimizePrompt } from './prompt.ts';
import { keepHypothesis } from './proposals.ts';
import { freezeScope } from './trees.ts';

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
    prompt: async (spec) => optimizePrompt(fleet, spec, guardCheck(fleet, config, spec.task.expect)),
    async seat(spec, unit, { signal }) {
      const { tree } = spec.task;
      const seating = await seatInWorkspace(fleet, seatKey(spec, unit), { input: tree, tree, without: [] }, signal);
      return { ...seating, schema: z.toJSONSchema(codeAnswer) };
    },
    async freeze(spec, unit, answer) {
      const [key, input] = [seatKey(spec, unit), spec.task.tree];
      keepHypothesis(fleet, spec.key, unit, answer);
      const frozen = refusalIn(answer) ?? (await captureCandidate(fleet, { key, input, scope }));
      const workspace = fleet.workspaces.find(key);
      if ('failure' in frozen.entry || !workspace) return frozen;
      try {
        const candidate = await freezeScope(fleet, input, workspace.path);
        if (candidate === input) return failed('NO_OUTPUT', 'It changed no scope file.');
        return { ...frozen, entry: { ...frozen.entry, candidate } };
      } catch (error) {
        if (error instanceof CampaignError && error.isRefusal) return failed('PROTECTED', error.message);
        throw error;
      }
    },
    release: (spec, unit) => fleet.workspaces.release(seatKey(spec, unit)),
    async check({ key, task }, _unit, tree, effect) {
      const checks = [guardCheck(fleet, config, task.expect)];
      const trial = { key: `${key}/guards/${shortHash(tree)}`, tree, input: task.tree, without: [], checks };
      const { status, reason, tally } = await fleet.checker(trial, effect);
      return { status, reason, tally };
    },
  };
}
