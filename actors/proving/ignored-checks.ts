import { mayTurnOffErrexit, withChecksEnforced } from '../../machines/round/tripwires/errexit.ts';
import { hasFired } from '../../machines/round/tripwires/evidence.ts';
import { type HarnessSubject, type HarnessTools, runRewritten, type TestFile } from './harness-files.ts';
import { readTexts } from './text-files.ts';
import { wiredRunOf } from './wired-runs.ts';

/**
 * Whether a check of a test script fails, and goes unnoticed because sourced code left `set -e` off. The checks themselves
 * decide, and no tripwire: code that leaves it off may still be right.
 */
export async function hasIgnoredCheck(
  tools: HarnessTools,
  subject: HarnessSubject,
  harness: TestFile[],
): Promise<boolean> {
  const enforced = ({ path, text }: TestFile): string => withChecksEnforced(path, text, subject.command);
  const scripts = harness.filter((file) => enforced(file) !== file.text);
  if (scripts.length === 0) return false;
  const paths = subject.changes.filter(({ kind }) => kind !== 'deleted').map(({ path }) => path);
  const changed = await readTexts(tools.vault, subject.tree, paths);
  if (!changed.some(({ text }) => mayTurnOffErrexit(text))) return false;
  const run = wiredRunOf(await runRewritten(tools, subject, scripts, enforced));
  return !run.isGreen && hasFired(run);
}
