import type { Failure } from '../../machines/proving/work.ts';
import type { EffectScope } from '../host/effects.ts';
import { FORMATS, upgraded, versionOf } from '../migrations/formats.ts';
import type { Trial, TrialResult, Worker } from '../ports/worker.ts';
import { outputText, resultsText } from '../prompts/history.ts';
import { fenced, section } from '../prompts/markdown.ts';
import { type EvidenceFolder, readRanking } from '../records/evidence.ts';
import { shortHash } from '../records/hash.ts';
import { runHeld, unheld } from './held-runs.ts';

/** Runs trials, and remembers the last red one of each key for a repair to be shown. */
export interface Checker {
  run(trial: Trial, scope: EffectScope): Promise<TrialResult>;
  /** Keeps a failure under a trial's key, in place of any other. */
  remember(trial: Trial, result: TrialResult): void;
  /** The exact output of a failure, fit for a prompt. It never shows what a held-out test printed. */
  describe(failure: Failure | null, scope: EffectScope): Promise<string>;
}

/** Where a round keeps the test runs of one candidate. */
export const checksKey = (round: string, tree: string): string => `${round}/checks/${shortHash(tree)}`;

export interface FailedRun {
  trial: Trial;
  result: TrialResult;
}

/** The red run that is kept under a key, as it was stored: what held-out tests printed is still in it. */
export function readFailure(evidence: EvidenceFolder, key: string): FailedRun | undefined {
  const stored = JSON.parse(evidence.read(failureKey(key)) ?? 'null');
  return stored ? upgraded<FailedRun>(FORMATS.failure, stored, stored.version, failureKey(key), evidence) : undefined;
}

const failureKey = (key: string): string => `${key}/failure.json`;

export function createChecker(worker: Pick<Worker, 'runChecks'>, evidence: EvidenceFolder): Checker {
  function remember(trial: Trial, { names: _, check, ...result }: TrialResult): void {
    const stored = {
      trial: { ...trial, checks: [], watched: undefined },
      result: { ...result, check: unheld(check) },
    };
    evidence.write(failureKey(trial.key), JSON.stringify({ version: versionOf(FORMATS.failure), ...stored }));
  }

  async function run(trial: Trial, { signal }: EffectScope): Promise<TrialResult> {
    const runChecks = (each: Trial) => worker.runChecks(each, signal);
    const [check] = trial.checks;
    const held = trial.checks.length === 1 && check?.held;
    const result = await (held ? runHeld(runChecks, trial, { ...check, held }) : runChecks(trial));
    if (result.status !== 'GREEN') remember(trial, result);
    return result;
  }

  async function diagnosticsOf(key: string, scope: EffectScope): Promise<string> {
    const stored = readFailure(evidence, key);
    if (!stored) return '';
    const { trial, result } = stored;
    const heading = `This command was not green:\n\n${fenced(result.check.command)}\n\n${result.reason}`;
    if (result.check.holdouts.length === 0) return `${heading}\n\n${outputText(result)}`;
    const visible = await run(
      { ...trial, key: `${key}/visible`, checks: [{ ...result.check, holdouts: [], expect: {} }] },
      scope,
    );
    return `${heading} Those tests and their output cannot be shown: meet the objective in full, not only the visible tests. Without them, the command gives this.\n\n${outputText(visible)}`;
  }

  return {
    run,
    remember,
    async describe(failure, scope) {
      if (!failure) return '';
      if ('gate' in failure) return section('What failed', await diagnosticsOf(failure.gate, scope));
      return section(
        'What failed',
        `An earlier round had no green candidate:\n\n${resultsText(readRanking(evidence, failure.round))}`,
        failure.tree && (await diagnosticsOf(checksKey(failure.round, failure.tree), scope)),
      );
    },
  };
}

export const urgently = (checker: Checker): Checker => ({
  ...checker,
  run: (trial, scope) => checker.run({ ...trial, isUrgent: true }, scope),
});

export function failedRunOf(evidence: EvidenceFolder, failure: Failure | null): FailedRun | undefined {
  const key = failure && ('gate' in failure ? failure.gate : failure.tree && checksKey(failure.round, failure.tree));
  return key ? readFailure(evidence, key) : undefined;
}
