import { join } from 'node:path';
import type { Launch } from '../../actors/campaign/opening.ts';
import { CampaignError } from '../../machines/errors.ts';
import { isWithin } from '../../machines/paths.ts';
import { realPath } from '../disk/real-path.ts';
import { findCheckoutRoot } from '../git/checkout-root.ts';
import { editablesOf } from '../sandbox/files/installer-signs.ts';

const RUNS_PYTHON = /^\s*(?:pytest|python[\d.]*) /;

interface Surroundings {
  /** Where the command starts, and the top of the checkout. */
  repo: string;
  root: string;
  env: NodeJS.ProcessEnv;
  /** How the user says that it is fine. */
  override: string;
}

/** With no sandbox to hide it, an editable install leads every test back to the checkout, whatever a unit wrote. */
export function requireOwnCode(command: string, { repo, root, env, override }: Surroundings): void {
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
    `The active environment imports from ${source}, so with --no-sandbox the command (${command}) would test your checkout and not the units' work. ` +
      `Set PYTHONPATH in the command, or use an environment of the workspace, as "uv run pytest" does. If your test settings see to that, ${override}.`,
  );
}

/** The same for the commands of a plan or a mission. A `setup` is taken to make an environment of the workspace. */
export function withOwnCode(launch: Launch, env: NodeJS.ProcessEnv): Launch {
  const { source, choices } = launch;
  const root = findCheckoutRoot(launch.repo);
  if (!source || !root || choices.sandbox !== false) return launch;
  const { folder = '', setup, gate, suite, finalGate } = 'plan' in source ? source.plan : source.project;
  const fitness = 'plan' in source ? source.plan.phases.map((phase) => phase.fitness) : [];
  const surroundings = { repo: join(root, folder), root, env, override: 'give "true" as the setup' };
  for (const command of setup === undefined ? [...fitness, gate, suite, finalGate] : [])
    if (command) requireOwnCode(command, surroundings);
  return launch;
}
