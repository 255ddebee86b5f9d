import * as z from 'zod';
import { longestCleanPhaseMs, squadLimitsOf } from '../../machines/commander/budget.ts';
import type { Head, PlanFacts } from '../../machines/commander/context.ts';
import type { Phase } from '../../machines/commander/plan.ts';
import { checkPlan, describeProblem } from '../../machines/commander/plan-checks.ts';
import type { PhaseInput, Revision, RevisionInput } from '../../machines/commander/protocol.ts';
import { commanderFolder } from '../../machines/state-folder.ts';
import type { EffectScope } from '../host/effects.ts';
import type { Briefing } from '../prompts/guides.ts';
import { bullets } from '../prompts/markdown.ts';
import { revisionPrompt, splitPrompt } from '../prompts/planning.ts';
import { heldOutFolders } from '../proving/checks.ts';
import type { FrozenPlan } from '../records/records.ts';
import { woundsOf } from '../supervisor/squad-report.ts';
import { guidesFor } from './briefing.ts';
import { proposalProblems } from './phase-problems.ts';
import { windowMs } from './phases.ts';
import { adoptPlan, commandsOf, factsOf } from './plans.ts';
import type { CommanderTools } from './tools.ts';

const PHASES_SHOWN = 12;

const split = z.strictObject({
  parts: z
    .array(z.strictObject({ id: z.string(), objective: z.string(), fitness: z.string(), harness: z.array(z.string()) }))
    .max(3),
});

/** Parts go before the phase, which stays as it is: a split can add checkpoints, and never take a test away. */
export async function splitPhase(
  tools: CommanderTools,
  { planRef, head, index }: PhaseInput,
  scope: EffectScope,
): Promise<Revision> {
  const { records, judge, settings, meter } = tools;
  const frozen = records.get('plan', planRef);
  const { plan } = frozen;
  const phase = plan.phases[index] as Phase;
  const briefing: Briefing = { guides: await guidesFor(tools.vault, frozen, [phase]), enclosures: new Map() };
  const withParts = ({ parts }: z.infer<typeof split>): ReturnType<typeof checkPlan> => {
    const added = parts.map((part) => ({ ...phase, ...part, expect: undefined, holdout: undefined, refactor: false }));
    return checkPlan({ ...plan, phases: plan.phases.toSpliced(index, 0, ...added) });
  };
  const { answer, complaint, settle } = await judge(
    {
      ...commanderQuestion(frozen, phase, head, 'split'),
      prompt: splitPrompt(
        plan,
        phase,
        longestCleanPhaseMs(phase, squadLimitsOf(plan.limits, settings.solPassClock)),
        windowMs(meter),
        briefing,
      ),
      enclosures: briefing.enclosures,
      schema: split,
      async vet(given) {
        const checked = withParts(given);
        if ('problems' in checked) return checked.problems.map(describeProblem).join('\n');
        const parts = checked.plan.phases.slice(index, index + given.parts.length);
        return (await proposalProblems(tools, frozen, { name: null, phases: parts }, head, scope)).join('\n') || null;
      },
    },
    scope,
  );
  const checked = answer?.parts.length && !complaint ? withParts(answer) : undefined;
  settle();
  if (!checked || 'problems' in checked)
    return { plan: factsOf(records, frozen, settings.solPassClock), hasNewCommands: false };
  return {
    plan: adoptPlan(tools, { ...frozen, plan: checked.plan }),
    hasNewCommands: commandsOf(checked.plan).length > commandsOf(plan).length,
  };
}

/** Only the words of unstarted phases can change, and only when the last phase gave a reason. */
export async function revisePlan(
  tools: CommanderTools,
  { planRef, head, index, reportRefs }: RevisionInput,
  scope: EffectScope,
): Promise<PlanFacts> {
  const { records, judge, settings } = tools;
  const frozen = records.get('plan', planRef);
  const { plan } = frozen;
  // That an SL overrode its reviewers says nothing about a later phase.
  const wounds = reportRefs.flatMap((reference) =>
    woundsOf(tools, { ...records.get('report', reference).progress, selection: null }),
  );
  if (wounds.length === 0) return factsOf(records, frozen, settings.solPassClock);

  const unstarted = plan.phases.slice(index, index + PHASES_SHOWN);
  const phase = z.enum(unstarted.map(({ id }) => id));
  const lineage = z.enum(unstarted.flatMap(({ lineages }) => lineages.map(({ id }) => id)));
  const schema = z.strictObject({
    notes: z.array(z.strictObject({ phase, note: z.string().max(2000) })).max(PHASES_SHOWN),
    briefs: z.array(z.strictObject({ phase, lineage, brief: z.string().min(1).max(4000) })).max(PHASES_SHOWN),
  });
  const briefing: Briefing = { guides: await guidesFor(tools.vault, frozen, unstarted), enclosures: new Map() };
  const prompt = revisionPrompt(plan, unstarted, bullets([...new Set(wounds)]), briefing);
  const { answer, settle } = await judge(
    {
      ...commanderQuestion(frozen, unstarted[0] as Phase, head, 'revision'),
      prompt,
      schema,
      enclosures: briefing.enclosures,
    },
    scope,
  );
  settle();
  if (!answer || answer.notes.length + answer.briefs.length === 0)
    return factsOf(records, frozen, settings.solPassClock);
  const revise = (old: Phase): Phase => ({
    ...old,
    objective: [
      old.objective,
      ...answer.notes.filter((note) => note.phase === old.id).map(({ note }) => `Note from the commander: ${note}`),
    ].join('\n\n'),
    lineages: old.lineages.map(({ id, brief }) => ({
      id,
      brief: answer.briefs.find((given) => given.phase === old.id && given.lineage === id)?.brief ?? brief,
    })),
  });
  return adoptPlan(tools, {
    ...frozen,
    plan: { ...plan, phases: plan.phases.map((old) => (unstarted.includes(old) ? revise(old) : old)) },
  });
}

const commanderQuestion = (frozen: FrozenPlan, { id }: Phase, head: Head, name: 'split' | 'revision') => ({
  name,
  key: `${commanderFolder(id)}/00-${name}`,
  place: { phase: id, generation: 0 },
  layout: { input: head.tree, tree: head.tree, without: heldOutFolders(frozen), checkpoints: head.checkpoints },
});
