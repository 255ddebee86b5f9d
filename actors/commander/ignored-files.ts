import { posix } from 'node:path';
import type { Project } from '../../machines/commander/plan.ts';
import { matchPaths } from '../../machines/round/path-patterns.ts';
import type { TrialResult } from '../ports/worker.ts';

const NAMED_PATHS = 12;
/** What `setup` or a build makes again, and what editors leave. */
const DISPOSABLE =
  /(^|\/)(node_modules|\.?venv|target|coverage|__pycache__|\.\w+_cache|\.cache|\.tox|\.gradle|\.idea|\.vscode|\.DS_Store)$|\.(py[co]|o|class|log|sw[op]|egg-info)$/;

/** Names the ignored files that the checkout has and a clean copy lacks, the likeliest cause first. */
export function ignoredText(
  ignored: string[],
  { folder = '', include = [] }: Project,
  { output, check }: TrialResult,
): string {
  const text = `${check.command}\n${output.stdout}\n${output.stderr}`;
  const isIncluded = matchPaths(include);
  const likelihood = (path: string): number =>
    4 * Number(text.includes(posix.basename(path))) +
    2 * Number(/env|config|local|secret/i.test(path)) +
    Number(!path.startsWith('../'));
  const paths = ignored
    .map((path) => posix.relative(`/${folder}`, `/${path}`))
    .filter((path) => !DISPOSABLE.test(path) && !isIncluded(path))
    .sort((a, b) => likelihood(b) - likelihood(a));
  if (paths.length === 0) return '';
  const more = paths.length > NAMED_PATHS ? `, and ${paths.length - NAMED_PATHS} more` : '';
  return (
    `Your checkout has ignored files that a clean copy lacks: ${paths.slice(0, NAMED_PATHS).join(', ')}${more}. ` +
    'If the tests need one, list it under "include" in the plan, or pass --include PATH with a mission.\n'
  );
}
