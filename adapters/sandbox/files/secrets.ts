import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { accountHome, namesIn } from '../parts/paths.ts';

const IN_HOME = [
  ...['.ssh', '.gnupg', '.password-store', '.local/share/keyrings', '.Xauthority', '.netrc', '.git-credentials'],
  ...['.aws', '.azure', '.docker', '.kube', '.vault-token', '.terraform.d/credentials.tfrc.json', '.pgpass'],
  ...['.pypirc', '.gem/credentials', '.cargo/credentials', '.cargo/credentials.toml', '.mozilla'],
  ...['.claude', '.cache/claude-cli-nodejs', '.codex'],
];
const IN_CONFIG = ['gh', 'hub', 'glab-cli', 'gcloud', 'op', 'git/credentials', 'google-chrome', 'chromium'];
const NAMED_BY = [
  ...['CLAUDE_CONFIG_DIR', 'CODEX_HOME', 'GNUPGHOME', 'GH_CONFIG_DIR', 'DOCKER_CONFIG', 'KUBECONFIG', 'NETRC'],
  ...['AWS_SHARED_CREDENTIALS_FILE', 'GOOGLE_APPLICATION_CREDENTIALS', 'XAUTHORITY', 'SSH_AUTH_SOCK'],
];

/** Where credentials and agents' transcripts usually are. */
export function secretPaths(env: NodeJS.ProcessEnv): string[] {
  const homes = [...new Set([env.HOME, accountHome()])].filter((home) => home !== undefined);
  const configs = [...homes.map((home) => join(home, '.config')), env.XDG_CONFIG_HOME ?? []].flat();
  return [
    ...homes.flatMap((home) => IN_HOME.map((name) => join(home, name))),
    ...homes.flatMap(claudeStateFiles),
    ...homes.flatMap(proxyLogins),
    ...configs.flatMap((config) => IN_CONFIG.map((name) => join(config, name))),
    ...(env.CARGO_HOME ? [join(env.CARGO_HOME, 'credentials.toml')] : []),
    ...NAMED_BY.flatMap((name) => env[name]?.split(':') ?? []),
  ].filter((path) => path.startsWith('/') && path !== '/dev/null');
}

/** With its backups and drafts. */
const claudeStateFiles = (home: string): string[] =>
  namesIn(home).flatMap((name) => (name.startsWith('.claude.json') ? join(home, name) : []));

/** The proxy behind `claudex` keeps its logins beside its settings, which a wrapper may read. */
function proxyLogins(home: string): string[] {
  const folder = join(home, '.cli-proxy-api');
  return namesIn(folder).flatMap((name) => (/\.ya?ml$/.test(name) ? [] : join(folder, name)));
}

/** A read-only mount does not stop a connection, and a service behind a socket acts outside the sandbox. */
export function socketPaths(): string[] {
  const sockets = readFileSync('/proc/net/unix', 'utf8').matchAll(/^(?:\S+ +){7}(\/.*)$/gm);
  return [...new Set([...sockets].map(([, path = '']) => path))].filter((path) => !/^\/dev\/(?!shm\/)/.test(path));
}
