import { hollowed } from '../../machines/round/tripwires/hollow-tests.ts';
import { languageOf } from '../../machines/round/tripwires/languages.ts';
import { skippingNames } from '../../machines/round/tripwires/skipping-names.ts';
import type { EffectScope } from '../host/effects.ts';
import type { TrialResult } from '../ports/worker.ts';
import type { Contract } from '../records/records.ts';
import { type HarnessSubject, type HarnessTools, readHarness, runRewritten } from './harness-files.ts';
import { harnessTools, subjectOf } from './harness-runs.ts';
import type { StandingTrees } from './standing-tests.ts';
import { readTexts } from './text-files.ts';
import type { ProvingTools } from './tools.ts';

const REASON =
  'Tests were skipped that say nothing of skipping, so the code that they call makes them skip. Only the tests themselves may.';

/** A green run of the tests as they stood stays green unless the candidate's code makes some of them skip. */
export async function judgeSkips(
  tools: Pick<ProvingTools, 'vault' | 'checker' | 'outcomes'>,
  { contract, tree, standing }: { contract: Contract; tree: string; standing: StandingTrees },
  run: TrialResult,
  scope: EffectScope,
): Promise<TrialResult> {
  const { check, skipped = 0, tally } = run;
  if (run.status !== 'GREEN' || skipped === 0 || standing.code.length === 0) return run;
  const isAsBefore = tools.outcomes.of(contract.input, check).runs.some((before) => (before.skipped ?? 0) >= skipped);
  if (isAsBefore || tally?.total === check.expect.exact) return run;
  const subject = subjectOf(contract, tree, check, standing);
  const isRaised = await hasRaisedSkips(harnessTools(tools, contract, check, scope), subject, run);
  return isRaised ? { ...run, status: 'WRONG_TOTAL', reason: REASON } : run;
}

/**
 * Runs the tests again, and those that say nothing of skipping return at once. Marks, settings and plugins skip as many
 * as before, so a skip that is gone came from the code that such a test calls.
 */
export async function hasRaisedSkips(
  tools: HarnessTools,
  subject: HarnessSubject,
  { skipped = 0, tally }: Pick<TrialResult, 'skipped' | 'tally'>,
): Promise<boolean> {
  const { vault } = tools;
  const harness = (await readHarness(vault, subject)).filter(({ path }) => languageOf(path)?.leave);
  const extensions = new Set(harness.map(({ path }) => extensionOf(path)));
  const known = new Set(harness.map(({ path }) => path));
  const others = (await vault.list(subject.input)).filter(
    (path) => extensions.has(extensionOf(path)) && !known.has(path),
  );
  const names = skippingNames(harness, await readTexts(vault, subject.input, others));
  const texts = hollowed(
    harness,
    names,
    subject.changes.map(({ path }) => path),
  );
  if (texts.size === 0) return false;
  const hollow = await runRewritten(tools, subject, harness, ({ path, text }) => texts.get(path) ?? text);
  const counted = hollow.tally ?? hollow.reached;
  if (counted && tally && counted.passed > tally.passed) return true;
  // Subtests go with their parent's body, so passes can fall. A run that stops at a failure has fewer skips too.
  return hollow.status === 'GREEN' && (hollow.skipped ?? 0) < skipped;
}

const extensionOf = (path: string): string => path.slice(path.lastIndexOf('.'));
