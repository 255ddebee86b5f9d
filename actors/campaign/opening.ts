import { nanoid } from 'nanoid';
import type { SnapshotFrom } from 'xstate';
import { DEFAULT_CHOICES, type GivenChoices, withChoices } from '../../machines/commander/choices.ts';
import type { commanderMachine } from '../../machines/commander/machine.ts';
import type { Plan, Project } from '../../machines/commander/plan.ts';
import { isSamePlan, planDefaults } from '../../machines/commander/plan-identity.ts';
import { CampaignError } from '../../machines/errors.ts';
import { isStandard, type Models, STANDARD_MODELS } from '../../machines/round/roster.ts';
import { isSameFleet } from '../../machines/round/seating.ts';
import { frozenModelsError, refuseStandardOptions } from '../agents/seated-models.ts';
import type { RepositoryFacts } from '../ports/repository.ts';
import type { SavedState } from '../ports/store.ts';
import type { Records } from '../records/records.ts';
import type { CampaignExtras, Settings } from '../records/settings.ts';

export type PlanSource = { plan: Plan } | { mission: string; project: Project };

/** One call of `startCampaign`, checked. What it leaves out stays as the campaign remembers it. */
export interface Launch extends Pick<Settings, 'hidden' | 'solPassClock' | 'isFix' | 'isSuiteProposed'> {
  state: string;
  /** The user's folder. A stored campaign names its own, unless that is gone or the user names this one. */
  repo: string;
  namesRepo: boolean;
  /** Null resumes whatever the state folder has. */
  source: PlanSource | null;
  choices: GivenChoices;
  models?: Models;
  /** It may derive a plan, and never run one. */
  plansOnly: boolean;
  /** What was chosen for the user, to be told if a campaign starts. */
  notes?: string[];
}

export interface StoredCampaign {
  extras: CampaignExtras;
  snapshot: SnapshotFrom<typeof commanderMachine>;
}

export function storedCampaign(saved: SavedState, state: string): StoredCampaign {
  if ((saved.extras as CampaignExtras | undefined)?.kind === 'campaign') return saved as StoredCampaign;
  throw new CampaignError(
    'BAD_STATE',
    `${state} holds another kind of run than a coding campaign. Use another state folder.`,
  );
}

/** The stored campaign with this call's choices, or a new one that has no snapshot. */
export function openCampaign(
  launch: Launch,
  stored: StoredCampaign | undefined,
  facts: RepositoryFacts,
  records: Records,
): Pick<StoredCampaign, 'extras'> & Partial<StoredCampaign> {
  if (!stored || !goesOn(stored, launch, facts, records)) {
    const settings = freshSettings(launch, stored?.extras.settings, facts, records);
    const spend = { calls: 0, tokens: 0, window: { openedAt: 0, calls: 0 } };
    return { extras: { kind: 'campaign', settings, spend, wasRefused: false, defaultCalls: null } };
  }
  const { snapshot, extras } = stored;
  const choices = withChoices(extras.settings.choices, launch.choices);
  return { snapshot, extras: { ...extras, wasRefused: false, settings: { ...extras.settings, choices } } };
}

/** One that has called no unit gives way; one that has is never replaced, and takes another plan as an edit. */
function goesOn(
  { extras, snapshot }: StoredCampaign,
  launch: Launch,
  facts: RepositoryFacts,
  records: Records,
): boolean {
  const { settings, spend, wasRefused } = extras;
  const { state, source, plansOnly } = launch;
  const refusal = (held: string, fix: string): CampaignError =>
    new CampaignError('DIFFERENT_PLAN', `${state} holds a campaign ${held}. ${fix}.`);
  if (source && facts.root !== settings.repo)
    throw refusal(`on another repository, ${settings.repo}`, 'Use another state folder');
  if (launch.models && !isSameFleet(settings.models, launch.models)) {
    // A resume never buys a derived plan or a brief again.
    const hasPaid =
      spend.tokens > (extras.probeTokens ?? 0) ||
      (settings.source.kind === 'mission' && Boolean(snapshot.context.plan));
    if (spend.calls === 0 && (source || wasRefused || !hasPaid)) return false;
    throw frozenModelsError(state, settings.models, 'start another campaign with "campaign run" and its own --state');
  }
  const difference = differenceFrom(settings, launch, records);
  const isSame = !source || (difference === null && isSameSource(settings, source, records));
  if (isSame || spend.calls > 0) refuseStandardOptions(settings.models, launch.choices);
  if (spend.calls === 0) {
    const wouldSpend = plansOnly && (!snapshot.context.needsApproval || settings.choices.approve === 'always');
    return difference === null && isSame && !wasRefused && !wouldSpend && (!source || facts.head === settings.base);
  }
  const goOn = 'Go on with it ("campaign resume")';
  if (plansOnly) throw refusal('that has already begun', `${goOn}, or plan anew in another folder (--state)`);
  if (difference) throw refusal(`with ${difference}`, `${goOn}, or give this one another name or state folder`);
  return true;
}

function freshSettings(
  launch: Launch,
  earlier: Settings | undefined,
  facts: RepositoryFacts,
  records: Records,
): Settings {
  const { source, hidden, solPassClock, choices } = launch;
  const own = {
    id: nanoid(10),
    repo: facts.root,
    gitFolder: facts.gitFolder,
    base: facts.head,
    changesOn: facts.changesOn,
    start: facts.branch ? { branch: facts.branch, commit: facts.changesOn ?? facts.head } : undefined,
    models: launch.models ?? (source || !earlier || isStandard(earlier.models) ? STANDARD_MODELS : earlier.models),
  };
  if (!source)
    return { ...(earlier as Settings), ...own, choices: withChoices((earlier as Settings).choices, choices) };
  return {
    ...own,
    source:
      'plan' in source
        ? { kind: 'plan', ref: records.put('draft', source.plan) }
        : { kind: 'mission', ref: records.put('text', source.mission) },
    project: projectOf(source),
    planDefaults: planDefaults(),
    // Grants and choices were given to one plan, and do not pass to another.
    choices: withChoices(DEFAULT_CHOICES, choices),
    hidden,
    solPassClock,
    isFix: launch.isFix,
    isSuiteProposed: launch.isSuiteProposed,
  };
}

export function projectOf(source: PlanSource): Project {
  if ('project' in source) return source.project;
  const { name, mission, deliverables, phases, ...project } = source.plan;
  return project;
}

/** What makes it another campaign, whatever its plan says. */
function differenceFrom(settings: Settings, { source, choices }: Launch, records: Records): string | null {
  const { units } = settings.choices;
  if ((choices.units ?? units) !== units) return `another program for its units (${units})`;
  if (!source || 'plan' in source) return null;
  const { kind, ref } = settings.source;
  return kind === 'mission' && records.get('text', ref) === source.mission ? null : 'a different mission';
}

function isSameSource(
  { source: { kind, ref }, project, planDefaults }: Settings,
  source: PlanSource,
  records: Records,
): boolean {
  if ('plan' in source) return kind === 'plan' && isSamePlan(records.get('draft', ref), source.plan, planDefaults);
  // What a mission's options open adds up, like its grants.
  return isSamePlan(project, { ...source.project, sandbox: project.sandbox }, planDefaults);
}
