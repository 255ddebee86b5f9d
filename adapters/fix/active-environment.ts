import { CampaignError } from '../../machines/errors.ts';
import { isWithin } from '../../machines/paths.ts';
import { realPath } from '../disk/real-path.ts';
import { editablesOf } from '../sandbox/files/installer-signs.ts';

const RUNS_PYTHON = /^\s*(?:pytest|python[\d.]*) /;

/** With no sandbox to hide it, an editable install leads every test back to the checkout, whatever a unit wrote. */
export function requireOwnCode(command: string, repo: string, root: string, env: NodeJS.ProcessEnv): void {
  const active = env.VIRTUAL_ENV ?? env.CONDA_PREFIX;
  if (!active || !RUNS_PYTHON.test(`${command} `)) return;
  // `python -m` looks in its own folder first.
  const isShadowed = (path: string): boolean => path === realPath(repo) && /^\s*python\S* -m /.test(command);
  const source = editablesOf(active)
    .map(realPath)
    .find((path) => isWithin(path, root) && !isShadowed(path));
  if (!source) return;
  throw new CampaignError(
    'BAD_INPUT',
    `The active environment imports from ${source}, so with --no-sandbox the command would test your checkout and not the fix. ` +
      'Set PYTHONPATH in the command, or use an environment of the workspace, as "uv run pytest" does. If your test settings see to that, pass --no-setup.',
  );
}
