import { stripVTControlCharacters } from 'node:util';

// Nothing here may come from the current code, which will move on while these two forms stay as they are.

interface StoredActor<Context = object> {
  value?: unknown;
  context: Context;
  input?: Record<string, unknown>;
  children?: Record<string, { src: string; snapshot: StoredActor }>;
}

interface EndingV1 {
  status: string;
  message: string;
  code?: string;
}

interface CommanderV1 {
  authority: { grants: string[]; approval: string; unpause: boolean };
  barrier: {
    phase: object;
    work: object;
    contenders: object[];
    guidanceRef: string | null;
    advice: null | 'wanted' | { round: string };
  };
  wait: EndingV1 | null;
}

interface SettingsV1 {
  sandbox: boolean;
  units: string;
  commander: string;
  grants: string[];
  approvesPlans: boolean;
  budgets: object;
}

interface FailureV1 {
  trial: object;
  result: { job: { stdoutPath: string; stderrPath: string }; log: string };
}

const WORKSPACE_PATH = /(?<![^\s("'=])[^\s("'=]*\/workspaces\/slots\/\w+\/work\//g;

const models = {
  lead: { model: 'gpt-5.6-sol', effort: 'high' },
  breadth: { model: 'gpt-5.6-luna', effort: 'xhigh' },
  advisor: { model: 'gpt-5.6-sol', effort: 'xhigh' },
  supervisor: { model: 'opus' },
};

const planDefaults = {
  deliverables: [],
  limits: { roundTimeout: 1200, fitnessTimeout: 180, gateTimeout: 1200, repairs: 3, generations: 10 },
  sandbox: { writable: [], readable: [] },
  phases: { needs: [], covers: [], protects: [], harness: [], refactor: false, advisors: false },
};

export const fromVersion1 = {
  /** Only a campaign has settings, and only an arm has no extras. */
  state({
    snapshot,
    extras,
  }: {
    snapshot: StoredActor<CommanderV1>;
    extras?: { settings?: SettingsV1 } | null;
  }): unknown {
    if (!extras?.settings) return { snapshot, extras: extras && { ...extras, models } };
    const { sandbox, units, commander, grants: allow, approvesPlans, budgets, ...settings } = extras.settings;
    const choices = {
      allow,
      sandbox,
      units,
      commander,
      approve: approvesPlans ? 'always' : undefined,
      unpause: false,
      budgets,
    };
    return {
      snapshot: commanderFrom(snapshot, choices),
      extras: { ...extras, settings: { ...settings, choices, models, planDefaults } },
    };
  },

  event(event: EndingV1 & CallV1): unknown {
    if (event.type === 'campaign.started') return { ...event, version: 2 };
    if (event.type === 'unit.returned' || event.type === 'decision.made') return { ...event, paidTo: modelOf(event) };
    return event.type === 'campaign.ended' ? { ...event, nextStep: nextStepOf(event) } : event;
  },

  /** It named its logs by path. */
  failure(
    { trial, result: { job, ...result } }: FailureV1,
    evidence: { tail(key: string, bytes: number): string },
  ): unknown {
    const state = job.stdoutPath.slice(0, -result.log.length);
    const endOf = (path: string): string =>
      stripVTControlCharacters(path && evidence.tail(path.slice(state.length), 16_000)).replace(WORKSPACE_PATH, '');
    return { trial, result: { ...result, output: { stdout: endOf(job.stdoutPath), stderr: endOf(job.stderrPath) } } };
  },
};

function commanderFrom(actor: StoredActor<CommanderV1>, choices: object): unknown {
  const { authority, barrier, wait, ...context } = actor.context;
  const { contenders, guidanceRef, advice, phase, work, ...rest } = barrier;
  const refutation = advice === null || advice === 'wanted' ? null : advice.round;
  const children = Object.entries(actor.children ?? {}).map(([id, child]) => [
    id,
    {
      ...child,
      snapshot:
        child.src === 'supervisor' ? supervisorFrom(child.snapshot as SupervisorV1) : effectFrom(child.snapshot),
    },
  ]);
  return {
    ...actor,
    value: isIn(actor, 'proving', 'advising') ? { proving: 'reviewing' } : actor.value,
    children: Object.fromEntries(children),
    context: {
      ...context,
      choices: { ...choices, unpause: authority.unpause },
      wait: wait && { ...wait, nextStep: nextStepOf(wait) },
      barrier: {
        ...rest,
        finalists: contenders,
        phase: { ...phase, wantsAdvisors: advice !== null },
        work: { ...work, guidanceRef, refutation },
      },
    },
  };
}

type SupervisorV1 = StoredActor<{ progress: { rounds: { key: string }[] } }>;

/** A refutation counted once its reproducers had run, and now counts from the end of its round. */
function supervisorFrom(actor: SupervisorV1): unknown {
  if (!isIn(actor, 'refute', 'reproducing')) return actor;
  const { progress } = actor.context;
  return {
    ...actor,
    context: { ...actor.context, progress: { ...progress, refutation: progress.rounds.at(-1)?.key } },
  };
}

function effectFrom(actor: StoredActor): unknown {
  const { contenders, ...input } = actor.input ?? {};
  return contenders ? { ...actor, input: { ...input, finalists: contenders } } : actor;
}

const isIn = ({ value }: StoredActor, parent: string, state: string): boolean =>
  (value as Record<string, unknown>)[parent] === state;

/** Version 1 had the next step only in the words of an ending. */
function nextStepOf({ status, message, code }: EndingV1): string | undefined {
  if (status === 'complete' || status === 'refused') return undefined;
  if (status === 'awaiting-approval') return 'approve';
  if (code === 'BACKEND_FAILED') return 'mend-backend';
  if (message.endsWith('you have not allowed commits.')) return 'allow-commit';
  if (message.startsWith('The stop-guard paused')) return 'unpause';
  if (/^Every lineage of .* generations\.\n/.test(message)) return 'raise-generations';
  const spent = /^The total of (calls|tokens) is spent/.exec(message);
  return spent ? `raise-${spent[1]}` : 'resume';
}

interface CallV1 {
  type: string;
  unit?: string;
  place?: { lineage?: string };
}

/** Its fleet was fixed, but its events do not say which model the CMDR had. */
function modelOf({ unit, place }: CallV1): string {
  if (unit) return Number(unit) <= 4 ? 'gpt-5.6-sol' : 'gpt-5.6-luna';
  return place?.lineage === undefined ? 'opus or fable' : 'opus';
}
