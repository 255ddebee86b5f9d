import { join } from 'node:path';
import { findProgram } from '../../../processes/find-program.ts';
import { namesIn, trace } from '../../parts/paths.ts';
import type { Subject } from '../../parts/provision.ts';
import { QUIET_CLAUDE } from '../keeping/idle-calls.ts';
import { type Grant, type Grants, matching, named, pick } from '../parts/grant.ts';
import { readWrapper, type Wrapper } from '../parts/wrapper.ts';
import { type Backend, keyGrant, ownLogin, routingGrant } from './own-login.ts';
import { CLAUDE_FOLDER, CLAUDE_SETTINGS_PATH, isTuning, readClaudeSettings } from './settings.ts';

const KEYS = /^(ANTHROPIC_(AUTH_TOKEN|API_KEY)|CLAUDE_CODE_OAUTH_TOKEN)$/;
const CLOUD_CHOICE = /^(CLAUDE_CODE_USE_(BEDROCK|MANTLE|ANTHROPIC_AWS|VERTEX|FOUNDRY)|AWS_PROFILE)$/;
const LOADS_MORE = /(^|[\s;])(\.|source|eval)\s|--settings|CLAUDE_CONFIG_DIR/;
const WRAPPER_FOLDERS = ['.claudex', '.config/claudex'];

/** What `claude`, or a wrapper around it, gets. */
export function claudeGrants(program: 'claude' | 'claudex', subject: Subject): Grants {
  const { command, home } = subject;
  const [path = ''] = command.argv;
  const user = readClaudeSettings(command.env, home);
  const env = { ...command.env, ...user.variables };
  const wrapper = readWrapper(path);
  const common: Grant = {
    variables: {
      ...pick(env, isTuning),
      ...named(env, ...wrapper.reads),
      ...QUIET_CLAUDE,
      CLAUDE_CONFIG_DIR: CLAUDE_FOLDER,
    },
    files: { [CLAUDE_SETTINGS_PATH]: '{}' },
    urls: [wrapper.sets.ANTHROPIC_BASE_URL],
    programs: ['claude', join(user.folder, 'local/claude')],
  };
  const isOwn = program === 'claude' || isJudgesProgram(path, subject);
  const login = loginGrants({ ...user, env, home, program: path }, wrapper, isOwn);
  return { grants: [common, ...login, program === 'claudex' ? claudexGrant(env, home) : {}], outside: env };
}

/** A wrapper may set its key where that cannot be seen, so it is never given the user's on the chance that it has none. */
function loginGrants(backend: Backend, { sets, text }: Wrapper, isOwn: boolean): Grant[] {
  const { env } = backend;
  const [address, usual] = [sets.ANTHROPIC_BASE_URL, env.ANTHROPIC_BASE_URL];
  if (Object.keys(sets).some((name) => KEYS.test(name))) return address ? [] : [routingGrant(env)];
  const cloud = pick(sets, (name) => CLOUD_CHOICE.test(name) && !sets[name]?.includes('$'));
  const choosesCloud = Object.keys(cloud).some((name) => name !== 'AWS_PROFILE' && cloud[name] === '1');
  if (isOwn || choosesCloud) return ownLogin({ ...backend, env: { ...env, ...cloud } });
  if (address && address !== usual) {
    // `claude` does not start without a key, even for a proxy that wants none.
    const key = (!usual && env.ANTHROPIC_AUTH_TOKEN) || 'none';
    return LOADS_MORE.test(text) ? [] : [{ variables: { ANTHROPIC_AUTH_TOKEN: key } }];
  }
  const hasProxy = usual && !/^https:\/\/api\.anthropic\.com\b/.test(usual);
  return hasProxy ? [routingGrant(env), keyGrant(backend) ?? {}] : [];
}

function isJudgesProgram(path: string, { inherited }: Subject): boolean {
  const judges = ['claude', inherited.CLAUDE].flatMap((name) => (name && findProgram(name, inherited.PATH)) || []);
  const real = trace(path)?.path ?? '';
  // A version manager's shims all lead to one file too, which is the manager.
  return judges.some((other) => other === path || (real.includes('claude') && trace(other)?.path === real));
}

/** A wrapper's folder may hold a history. The proxy's own settings hold its keys to other backends. */
function claudexGrant(env: NodeJS.ProcessEnv, home: string): Grant {
  const filesIn = (folder: string, pattern: RegExp): string[] =>
    namesIn(join(home, folder)).flatMap((name) => (pattern.test(name) ? join(home, folder, name) : []));
  return {
    variables: matching(env, /^CLAUDEX_/),
    readable: [
      ...filesIn('', /^\.claudex/),
      ...WRAPPER_FOLDERS.flatMap((folder) => filesIn(folder, /^(settings.*\.json|config\.json|(?!.*\.jsonl?\b).*)$/)),
    ],
  };
}
