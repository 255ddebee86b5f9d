import { CampaignError } from '../../machines/errors.ts';
import { findProgram } from '../processes/find-program.ts';
import type { ProcessSpec } from '../processes/process-spec.ts';
import { ISOLATION, NO_BUBBLEWRAP } from './availability.ts';
import { fileSystemOf } from './files/file-system.ts';
import { allowedVariables } from './files/variables.ts';
import { loginOf } from './login/login.ts';
import { type Provision, type Subject, THROWAWAY_ROOT } from './parts/provision.ts';
import { builtProgram } from './sidecar/built.ts';
import { ORDERS_VARIABLE, type Orders } from './sidecar/orders.ts';

const INPUT_PATH = `${THROWAWAY_ROOT}/input`;

/** The same command under bubblewrap. `own` are the variables that were set for this very job. */
export function confine(subject: Subject, own: Record<string, string> = {}): ProcessSpec {
  const { command, confinement, inherited } = subject;
  const bubblewrap = findProgram('bwrap', inherited.PATH);
  if (!bubblewrap) throw new CampaignError('NO_SANDBOX', NO_BUBBLEWRAP);

  const login = confinement.login && loginOf(confinement.login, subject);
  const provisions = [login ?? {}, readOnlyInput(command)];
  const files = fileSystemOf(subject, provisions);
  const parts: Provision[] = [files, ...provisions];
  // A shell also gives a missing program the exit code that it has outside.
  const script = [...parts.flatMap((part) => part.prelude ?? []), 'exec "$@"'].join('\n');
  const { cwd } = command;
  const sandbox = {
    cwd,
    stdinPath: undefined,
    env: Object.assign(allowedVariables(subject), own, ...parts.map((part) => part.env)),
    argv: [
      bubblewrap,
      ...ISOLATION,
      ...files.mounts,
      '--chdir',
      cwd,
      '--',
      '/bin/sh',
      '-c',
      script,
      'sandbox',
      ...command.argv,
    ],
  };
  return login?.keeping ? withSidecar(sandbox, { keeping: login.keeping }) : sandbox;
}

function withSidecar(sandbox: ProcessSpec, orders: Orders): ProcessSpec {
  const { NODE_OPTIONS: nodeOptions, ...env } = sandbox.env;
  return {
    ...sandbox,
    argv: [process.execPath, builtProgram('sidecar'), ...sandbox.argv],
    env: { ...env, [ORDERS_VARIABLE]: JSON.stringify({ ...orders, nodeOptions }) },
  };
}

/** A file that was opened outside could be opened again for writing, through /proc/self/fd. */
const readOnlyInput = ({ stdinPath }: ProcessSpec): Provision =>
  stdinPath ? { seeds: [{ from: stdinPath, to: INPUT_PATH }], prelude: [`exec <${INPUT_PATH}`] } : {};
