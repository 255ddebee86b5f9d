import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Confinement } from '../../../actors/ports/jobs.ts';
import { orUndefined } from '../../errors/or-undefined.ts';
import { namesIn } from '../parts/paths.ts';
import { type Provision, type Subject, THROWAWAY_ROOT } from '../parts/provision.ts';
import type { Keeping } from './keeper.ts';

// `needed` is an allow-list (settings, key helpers, the program itself): the rest is transcripts and history.
const PROGRAMS = {
  claude: {
    variable: 'CLAUDE_CONFIG_DIR',
    tokens: '.credentials.json',
    needed: /^(settings.*\.json|.*\.(sh|py|[cm]?js)|bin|hooks|local)$/,
  },
  codex: { variable: 'CODEX_HOME', tokens: 'auth.json', needed: /^(.*config\.toml|\.env|.*\.sh|bin|packages)$/ },
};

const ACCOUNT_KEYS = [
  'oauthAccount',
  'primaryApiKey',
  'customApiKeyResponses',
  'hasCompletedOnboarding',
  'userID',
  'env',
];

export interface Login extends Provision {
  /** What the program connects to beside what a probe shows, as `host:port`, such as its token server. */
  hosts: string[];
  /** Work for the job's sidecar. */
  keeping?: Keeping;
}

/**
 * A throwaway home for the agent program. Only its token file is the real one: a refresh token works once, so a
 * refresh that was lost with the sandbox would log the user out.
 */
export function loginOf(program: NonNullable<Confinement['login']>, { command: { env }, home }: Subject): Login {
  const { variable, tokens, needed } = PROGRAMS[program];
  const real = env[variable] || join(home, `.${program}`);
  const folder = join(THROWAWAY_ROOT, program);
  const parts = namesIn(real).filter((name) => name === tokens || needed.test(name));
  const login = {
    env: { [variable]: folder } as Record<string, string>,
    seeds: parts.map((name) => ({ from: join(real, name), to: join(folder, name), isWritable: name === tokens })),
    prelude: [] as string[],
    readable: parts.map((name) => join(real, name)),
    hosts: [],
  };
  const account = program === 'claude' && readAccount(join(env[variable] || home, '.claude.json'));
  if (account) {
    // It may hold a key, so it travels in the environment and never reaches a disk or a command line.
    login.env.CAMPAIGN_ACCOUNT = account;
    login.prelude.push(`printf %s "$CAMPAIGN_ACCOUNT" >${folder}/.claude.json`, 'unset CAMPAIGN_ACCOUNT');
  }
  return login;
}

/** The same file holds past prompts and the secrets of other servers, which stay behind. */
function readAccount(path: string): string | undefined {
  const state: Record<string, unknown> | undefined = orUndefined(() => JSON.parse(readFileSync(path, 'utf8')));
  return state && JSON.stringify(Object.fromEntries(ACCOUNT_KEYS.map((key) => [key, state[key]])));
}
