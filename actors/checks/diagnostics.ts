import type { EffectScope } from '../host/effects.ts';
import type { Files } from '../ports/files.ts';
import { fenced } from '../prompts/markdown.ts';
import { endOfLog, readable } from '../prompts/test-output.ts';
import { type Checker, failurePath, type Trial, type TrialResult } from './checker.ts';

const STDOUT_BYTES = 12_000;
const STDERR_BYTES = 6_000;

/** The exact output of the red trial under a key, fit for a prompt. It never shows what a held-out test printed. */
export async function diagnosticsOf(
  { files, state, checker }: { files: Files; state: string; checker: Checker },
  key: string,
  scope: EffectScope,
): Promise<string> {
  const stored = files.read(failurePath(state, key));
  if (!stored) return '';
  const { trial, result }: { trial: Trial; result: TrialResult } = JSON.parse(stored);
  const heading = `This command was not green:\n\n${fenced(result.check.command)}\n\n${result.reason}`;
  if (result.check.holdouts.length === 0) return `${heading}\n\n${outputOf(files, result)}`;
  const visible = await checker(
    { ...trial, key: `${key}/visible`, checks: [{ ...result.check, holdouts: [], expect: {} }] },
    scope,
  );
  return `${heading} Those tests and their output cannot be shown: meet the objective in full, not only the visible tests. Without them, the command gives this.\n\n${outputOf(files, visible)}`;
}

export function outputOf(
  files: Files,
  { job, failures = [] }: Pick<TrialResult, 'job' | 'failures'>,
  share = 1,
): string {
  const streams = [
    // A runner that writes JUnit XML may print nothing, and a long log ends with tests that passed.
    ['The first tests that failed', readable(failures.join('\n\n'))],
    ['End of its output', endOfLog(files, job.stdoutPath, STDOUT_BYTES * share)],
    ['End of its error output', endOfLog(files, job.stderrPath, STDERR_BYTES * share)],
  ] as const;
  return streams.flatMap(([title, text]) => (text.trim() ? [`${title}:\n\n${fenced(text)}`] : [])).join('\n\n');
}
