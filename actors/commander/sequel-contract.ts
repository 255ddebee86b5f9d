import type { Head, PhaseFacts } from '../../machines/commander/context.ts';
import type { Phase, Plan } from '../../machines/commander/plan.ts';
import type { PhaseInput } from '../../machines/commander/protocol.ts';
import { normalizePath } from '../../machines/round/path-patterns.ts';
import { needsMedianRule } from '../../machines/round/ranking.ts';
import { isTestFile } from '../../machines/round/test-conventions.ts';
import type { EffectScope } from '../host/effects.ts';
import { heldOutFolders, lastingChecks } from '../proving/checks.ts';
import type { Contract } from '../records/records.ts';
import { briefingOf } from './briefing.ts';
import { baseOf, runnerAt } from './head-runs.ts';
import { heldSuite, NO_SUITE } from './held-suite.ts';
import { scopeOf } from './phase-scope.ts';
import { finalFitness, provenGate, writtenBy } from './phases.ts';
import type { CommanderTools } from './tools.ts';

/**
 * Nobody planned which files a revision or a conflict would reach, so units may change any, less what the plan protects
 * or excludes. A test that one phase was free to change is not free again.
 */
export function widestScope({ phases }: Plan): Pick<Phase, 'owns' | 'protects'> {
  const all = (key: 'owns' | 'protects'): string[] => [...new Set(phases.flatMap((phase) => phase[key]))];
  const owns = [...new Set(['**', ...all('owns').filter((glob) => !isTestFile(normalizePath(glob)))])];
  return { owns, protects: all('protects').filter((glob) => !owns.includes(glob)) };
}

/** The whole gate of the phases before `index`, with the final gate as its fitness if `isFinal`. */
export async function sequelContract(
  { records, vault, repository, checker, outcomes, settings }: CommanderTools,
  { planRef, head, index, dismissed, proven = [] }: PhaseInput,
  { phase, isFinal, isUsers, input }: { phase: Phase | undefined; isFinal: boolean; isUsers?: boolean; input: Head },
  scope: EffectScope,
): Promise<Contract> {
  const frozen = records.get('plan', planRef);
  const { plan } = frozen;
  const without = heldOutFolders(frozen);
  const at = (proof: Head) => runnerAt({ checker, outcomes }, proof, without, scope);
  const [atHead, atBase] = [at(head), at(baseOf(settings, frozen.base.tree))];
  // From the head, since a new base lacks the user's own commit. That commit is what turns tests red.
  const suite = isUsers ? NO_SUITE : await heldSuite({ checker, vault, settings }, frozen, scope, head);
  const gate = [
    ...(await provenGate({ atHead, atBase }, head, frozen, index)),
    ...suite.gate,
    ...lastingChecks(records, plan, proven, head.tree),
  ];
  const fitness = await finalFitness(atHead, isFinal ? frozen : null, gate);
  const open = [{ ...(phase ?? (plan.phases[0] as Phase)), ...widestScope(plan) }];
  const rules = await scopeOf(vault, frozen, input.tree, open, plan.phases.slice(0, index + (phase ? 1 : 0)));
  return {
    planRef,
    phase: phase?.id ?? null,
    input: input.tree,
    reviewInput: head.tree,
    without,
    checkpoints: head.checkpoints,
    scope: { ...rules.scope, written: await writtenBy(atBase, frozen, await at(input).run(fitness), suite) },
    fitness,
    gate,
    later: suite.preferred,
    dismissed,
    proven,
    demand: true,
    recentCommits: await repository.recentMessages(settings.base),
    ...(await briefingOf({ vault, records, atHead }, frozen, phase ? [phase] : plan.phases, [...gate, fitness])),
  };
}

export const phaseFactsOf = (
  { records }: Pick<CommanderTools, 'records'>,
  contract: Contract,
  lineages: string[],
): PhaseFacts => ({
  id: contract.phase,
  contractRef: records.put('contract', contract),
  lineages,
  needsHarness: false,
  wantsAdvisors: false,
  medianRule: needsMedianRule(contract.fitness.expect),
});

/** The phase that the user has added to a finished campaign. */
export async function openRevision(tools: CommanderTools, input: PhaseInput, scope: EffectScope): Promise<PhaseFacts> {
  const { head, index, planRef } = input;
  const phase = tools.records.get('plan', planRef).plan.phases[index] as Phase;
  const contract = await sequelContract(tools, input, { phase, isFinal: true, input: head }, scope);
  tools.announce({ type: 'phase.started', phase: phase.id, input: head.commit });
  return phaseFactsOf(
    tools,
    contract,
    phase.lineages.map(({ id }) => id),
  );
}
