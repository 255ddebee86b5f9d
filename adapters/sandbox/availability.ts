import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { orUndefined } from '../errors/or-undefined.ts';
import { findProgram } from '../processes/find-program.ts';
import { isolation, TRIAL } from './isolation.ts';

const WAY_OUT = 'pass --no-sandbox to let agents and their code run unconfined.';

const NO_BUBBLEWRAP =
  process.platform === 'linux'
    ? `The sandbox needs bwrap, which is not on PATH. Install the package bubblewrap (apt install bubblewrap), or ${WAY_OUT}`
    : `The sandbox needs bubblewrap, which runs only on Linux. Use a Linux machine, or ${WAY_OUT}`;

/** What can keep bubblewrap from working. */
export interface Obstacles {
  isContainer: boolean;
  /** As on Ubuntu from 24.04. */
  appArmorRestricts: boolean;
}

/** Undefined when bubblewrap works here. Otherwise the cause, and what to do about it. */
export async function sandboxProblem(env: NodeJS.ProcessEnv = process.env): Promise<string | undefined> {
  const bubblewrap = findProgram('bwrap', env.PATH);
  if (!bubblewrap) return NO_BUBBLEWRAP;
  // Loaded only here, since the ledger commands share this bundle and would start 15% slower.
  const { execa } = await import('execa');
  const [, ...namespaces] = isolation(bubblewrap, { kind: 'own', addresses: [] });
  const options = { env, extendEnv: false, timeout: 30_000, reject: false };
  const { failed, stderr, shortMessage } = await execa(bubblewrap, [...namespaces, ...TRIAL], options);
  if (!failed) return undefined;
  const cause = `bubblewrap cannot make a sandbox here (${stderr.trim() || shortMessage}).`;
  return [cause, ...fixesFor(obstacles(), realpathSync(bubblewrap)), `Or ${WAY_OUT}`].join('\n');
}

const obstacles = (): Obstacles => ({
  isContainer: ['/.dockerenv', '/run/.containerenv'].some(existsSync),
  appArmorRestricts:
    orUndefined(() => readFileSync('/proc/sys/kernel/apparmor_restrict_unprivileged_userns', 'utf8')) === '1\n',
});

/** The fixes for what was found, or all of them when nothing was. */
export function fixesFor({ isContainer, appArmorRestricts }: Obstacles, bubblewrap: string): string[] {
  const profile = [
    'abi <abi/4.0>,',
    'include <tunables/global>',
    `profile bwrap ${bubblewrap} flags=(unconfined) {`,
    '  userns,',
    '}',
  ];
  const appArmor = [
    'On Ubuntu 24.04, AppArmor lets a program make user namespaces only if it has a profile. Give bubblewrap one:',
    `  printf '%s\\n' ${profile.map((line) => `'${line}'`).join(' ')} | sudo tee /etc/apparmor.d/bwrap`,
    '  sudo apparmor_parser -r /etc/apparmor.d/bwrap',
  ];
  const container = [
    'In Docker, the container must be allowed to make namespaces and mount /proc. Start it with:',
    '  --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined',
  ];
  if (isContainer && appArmorRestricts)
    return [
      ...container,
      "The host's AppArmor restricts user namespaces too, so run as root and add: --cap-add SYS_ADMIN --cap-add NET_ADMIN",
    ];
  if (isContainer || appArmorRestricts) return isContainer ? container : appArmor;
  const settings =
    'It needs user namespaces: the sysctl settings user.max_user_namespaces and kernel.unprivileged_userns_clone must not be 0.';
  return [settings, ...appArmor, ...container];
}
