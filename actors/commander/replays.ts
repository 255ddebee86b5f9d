import type { Head } from '../../machines/commander/context.ts';
import type { Phase } from '../../machines/commander/plan.ts';
import type { OpenedReplay, ReplayInput } from '../../machines/commander/protocol.ts';
import { isDependencyList } from '../../machines/round/lockfiles.ts';
import { matchPaths, normalizePath } from '../../machines/round/path-patterns.ts';
import { createScopeRules, type Scope } from '../../machines/round/scope.ts';
import type { EffectScope } from '../host/effects.ts';
import type { CheckpointRequest } from '../ports/repository.ts';
import { type Check, SETUP_FAILED } from '../ports/worker.ts';
import { fitnessCheck, heldOutFolders, NOTHING } from '../proving/checks.ts';
import { shortHash } from '../records/hash.ts';
import type { FrozenPlan } from '../records/records.ts';
import type { Replay, ReplayStep } from '../records/sequels.ts';
import { baseOf, type HeadRunner, runnerAt } from './head-runs.ts';
import { scopeOf } from './phase-scope.ts';
import { expectationOf, freeSerial } from './phases.ts';
import { phaseFactsOf, sequelContract } from './sequel-contract.ts';
import type { CommanderTools } from './tools.ts';

/**
 * Merges the next commit of a rebase into the head, and freezes the gate that it had. The contract's input is that merge
 * with upstream's side of each conflict, so every test that merged, of either side, is protected as it stands.
 */
export async function openReplay(
  tools: CommanderTools,
  { replay, ...given }: ReplayInput,
  scope: EffectScope,
): Promise<OpenedReplay> {
  const { records, vault, evidence, settings, announce } = tools;
  const { head } = given;
  const frozen = records.get('plan', given.planRef);
  const { steps, replaces } = records.get('rebase', replay.ref);
  const step = steps[replay.done] as ReplayStep;
  const without = heldOutFolders(frozen);
  const proofOf = (tree: string): Head => ({
    ...head,
    tree,
    gateKey: `${baseOf(settings, tree).gateKey}/merged-${shortHash(tree)}`,
  });
  const at = (proof: Head): HeadRunner => runnerAt(tools, proof, without, scope);
  const { merged, conflicts, input } = await mergeStep(tools, step, head.tree, (tree) => at(proofOf(tree)));

  const phase = frozen.plan.phases.find(({ id }) => id === step.phase);
  const later = steps.slice(replay.done + 1).flatMap(({ proves }) => proves);
  const proven = given.proven?.filter(({ id }) => !later.includes(id));
  const proof = input === head.tree ? head : proofOf(input);
  const opening = { phase, isFinal: step.isFinal, isUsers: step.isUsers, input: proof };
  const contract = await sequelContract(tools, { ...given, index: step.index, proven }, opening, scope);
  const runners = { atHead: at(head), atInput: at(proof) };
  const fitness =
    phase && !step.isFinal ? await ownFitness(frozen, phase, runners, merged === head.tree) : contract.fitness;
  const freesTests = step.isUsers || (await mayRemoveTests(tools, frozen, step, phase));
  // The checkpoint may have moved or renumbered tests, so their names are those of the merge.
  async function bound(check: Check): Promise<Check> {
    if (check.isReproducer) return check;
    const { format, metricAbove } = check.expect;
    const names = await runners.atInput.namesOf(check);
    return { ...check, expect: freesTests ? { format, metricAbove } : { ...check.expect, names } };
  }
  const blind = (tree: string): Promise<string> => vault.graft(tree, step.ancestor, without);
  const facts = phaseFactsOf(
    tools,
    {
      ...contract,
      scope: openedTo(contract.scope, conflicts),
      fitness: await bound(fitness),
      gate: await Promise.all(contract.gate.map(bound)),
      replay: {
        ...step,
        upstream: head.tree,
        merged,
        conflicts,
        shown: { upstream: await blind(head.tree), checkpoint: await blind(step.checkpoint) },
        replaces: replay.done === 0 ? replaces : undefined,
      },
    },
    [],
  );
  const isEmpty = merged === head.tree && conflicts.length === 0;
  announce({ type: 'replay.started', phase: step.phase, commit: step.commit, conflicts, isEmpty });
  const firstSerial = freeSerial(evidence, step.phase);
  return { phase: { ...facts, firstSerial }, tree: merged, hasConflicts: conflicts.length > 0 };
}

/** With no tag: that stays on the first commit. */
export async function commitReplay(
  { repository }: Pick<CommanderTools, 'repository'>,
  { replaces }: Replay,
  request: Omit<CheckpointRequest, 'tag'>,
  signal: AbortSignal,
): Promise<{ commit: string; tag: null } | { pending: string }> {
  return { ...(await repository.checkpoint({ ...request, replaces, tag: null }, signal)), tag: null };
}

/** Agents need an input that `setup` works on. If it fails, the commit's manifests and lockfiles count as conflicts too. */
async function mergeStep(
  { vault, settings }: CommanderTools,
  { ancestor, checkpoint, isUpstream }: ReplayStep,
  head: string,
  at: (tree: string) => HeadRunner,
): Promise<{ merged: string; conflicts: string[]; input: string }> {
  if (isUpstream) return { merged: head, conflicts: [], input: head };
  const { tree: merged, conflicts } = await vault.merge(ancestor, head, checkpoint);
  const input = await vault.graft(merged, head, conflicts);
  if (settings.project.setup === undefined || (await at(input).run(NOTHING)).reason !== SETUP_FAILED)
    return { merged, conflicts, input };
  const changed = (await vault.diff(head, input)).map(({ path }) => path);
  const withLists = [...conflicts, ...changed.filter(isDependencyList)];
  const eased = await vault.graft(merged, head, withLists);
  // A `setup` that builds can fail on any file.
  return (await at(eased).run(NOTHING)).reason === SETUP_FAILED
    ? { merged, conflicts: [...conflicts, ...changed], input: head }
    : { merged, conflicts: withLists, input: eased };
}

/** Upstream may have added tests, so the plan's exact total no longer holds, and the merge's count is the least. */
async function ownFitness(
  frozen: FrozenPlan,
  phase: Phase,
  { atHead, atInput }: Record<'atHead' | 'atInput', HeadRunner>,
  isUpstream: boolean,
): Promise<Check> {
  const check = fitnessCheck(frozen, phase);
  const before = phase.harness.length > 0 ? null : await atHead.run(check);
  const terms = { ...phase, expect: undefined, refactor: phase.refactor || isUpstream };
  return { ...check, expect: expectationOf(terms, before, await atInput.run(check), false) };
}

const mayRemoveTests = async (
  { vault }: CommanderTools,
  frozen: FrozenPlan,
  { ancestor }: ReplayStep,
  phase: Phase | undefined,
): Promise<boolean> => phase !== undefined && (await scopeOf(vault, frozen, ancestor, [phase], [phase])).freesTests;

/** A conflict has to be resolved wherever it is. What then guards a test is the check of the resolution. */
function openedTo(scope: Scope, conflicts: string[]): Scope {
  const { isFree } = createScopeRules(scope);
  const locked = conflicts.filter((path) => !isFree(path));
  const excludesOne = (glob: string): boolean => glob.startsWith('!') && locked.some(matchPaths([glob.slice(1)]));
  const isOther = (path: string): boolean => !locked.includes(normalizePath(path));
  return {
    ...scope,
    owns: [...scope.owns.filter((glob) => !excludesOne(glob)), ...locked],
    protects: scope.protects.filter(isOther),
    guarded: scope.guarded?.filter(isOther),
    frozen: [...scope.frozen, ...locked.map((path) => `!${path}`)],
  };
}
