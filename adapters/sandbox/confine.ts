import { findProgram } from '../processes/find-program.ts';
import type { ProcessSpec } from '../processes/process-spec.ts';
import { fileSystemOf } from './files/file-system.ts';
import { allowedVariables } from './files/variables.ts';
import { isolation } from './isolation.ts';
import { loginOf } from './login/login.ts';
import { networkOf } from './network/access.ts';
import { builtProgram } from './parts/built.ts';
import { RUNNING_FD } from './parts/descriptors.ts';
import { type Provision, type Subject, THROWAWAY_ROOT } from './parts/provision.ts';
import { ORDERS_VARIABLE, type Orders } from './sidecar/orders.ts';
import { brokenSandbox, MARK_START, withStartMark } from './start-mark.ts';

const INPUT_PATH = `${THROWAWAY_ROOT}/input`;
const STEERS_SIDECAR = /^NODE_(?!EXTRA_CA_CERTS)|_proxy$/i;

/** The same command under bubblewrap. `own` are the variables that were set for this very job. */
export function confine(subject: Subject, own: Record<string, string> = {}): ProcessSpec {
  const { command, confinement, inherited } = subject;
  const bubblewrap = findProgram('bwrap', inherited.PATH);
  if (!bubblewrap) throw brokenSandbox('bwrap is no longer on PATH.');

  const login = confinement.login && loginOf(confinement.login, subject);
  const network = networkOf({ ...subject, inherited: { ...inherited, ...login?.proxies } }, login?.hosts ?? []);
  const provisions = [login ?? {}, readOnlyInput(command)];
  const files = fileSystemOf(subject, [network, ...provisions]);
  const parts: Provision[] = [network, files, ...provisions];
  // A shell also gives a missing program the exit code that it has outside.
  const script = [...parts.flatMap((part) => part.prelude ?? []), MARK_START].join('\n');
  const { cwd } = command;
  const work = { network: network.rules, relays: network.kind === 'relayed', keeping: login?.keeping };
  const isServed = work.network || work.keeping;
  const sandbox = {
    env: Object.assign(allowedVariables(subject), own, ...parts.map((part) => part.env), network.env),
    argv: [
      ...isolation(bubblewrap, network),
      ...(isServed ? ['--sync-fd', `${RUNNING_FD}`] : []),
      ...files.mounts,
      '--chdir',
      subject.shownAt ?? cwd,
      '--',
      '/bin/sh',
      '-c',
      script,
      'sandbox',
      ...command.argv,
    ],
  };
  const { argv, env } = isServed ? withSidecar(sandbox, work) : sandbox;
  return { cwd, env, stdinPath: undefined, argv: withStartMark(subject.folder, argv) };
}

type Start = Pick<ProcessSpec, 'argv' | 'env'>;

function withSidecar({ argv, env }: Start, work: Omit<Orders, 'env'>): Start {
  const variables = (steering: boolean): NodeJS.ProcessEnv =>
    Object.fromEntries(Object.entries(env).filter(([name]) => STEERS_SIDECAR.test(name) === steering));
  const orders: Orders = { ...work, env: variables(true) };
  return {
    argv: [process.execPath, builtProgram('sidecar'), ...argv],
    env: { ...variables(false), [ORDERS_VARIABLE]: JSON.stringify(orders) },
  };
}

/** A file that was opened outside could be opened again for writing, through /proc/self/fd. */
const readOnlyInput = ({ stdinPath }: ProcessSpec): Provision =>
  stdinPath ? { seeds: [{ from: stdinPath, to: INPUT_PATH }], prelude: [`exec <${INPUT_PATH}`] } : {};
