import { randomUUID } from 'node:crypto';
import { accessSync, constants, statSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import type { Confinement } from '../../../actors/ports/jobs.ts';
import { orUndefined } from '../../errors/or-undefined.ts';
import { hostAndPortOf, proxyVariables } from '../parts/addresses.ts';
import { type Provision, type Subject, THROWAWAY_ROOT } from '../parts/provision.ts';
import { claudeGrants } from './claude/grants.ts';
import { codexGrants } from './codex/grants.ts';
import { commandGrants } from './command-grants.ts';
import { type Keeping, TOKENS_NAME } from './keeping/keeping.ts';
import { LOAN_PREFIX } from './keeping/loan-folder.ts';
import { type Grant, type Grants, LOAN_FOLDER, pick, type Variables } from './parts/grant.ts';

export interface Login extends Provision {
  /** What the program connects to beside what a probe shows, as `host:port`. */
  hosts: string[];
  /** The proxy variables that the program would use, which its settings may give. */
  proxies: Variables;
  /** Work for the job's sidecar. */
  keeping?: Keeping;
}

type Program = NonNullable<Confinement['login']>;

/** What an agent program needs to reach its backend, and nothing else of the user's. No part of it is writable. */
export function loginOf(program: Program, subject: Subject): Login {
  const { grants, outside } = grantsOf(program, subject);
  const variables: Variables = Object.assign({}, ...grants.map((grant) => grant.variables));
  const files = grants.flatMap((grant) => Object.entries(grant.files ?? {}));
  const links = grants.flatMap(({ tokens }) => (tokens ? `ln -s ${LOAN_FOLDER}/${TOKENS_NAME} ${tokens.shownAt}` : []));
  const pointers = grants.flatMap((grant) => Object.entries(grant.fileVariables ?? {}));
  const keeping = keepingOf(grants, outside, subject.folder);
  return {
    // A file may hold a key, so it travels in the environment and never reaches a disk or a command line.
    env: { ...variables, ...Object.fromEntries(files.map(([, text], index) => [carrierOf(index), text])) },
    prelude: [
      ...writing(files.map(([path]) => path)),
      ...links,
      ...pointers.map(([name, path]) => `export ${name}=${path}`),
    ],
    seeds: keeping ? [{ from: keeping.folder, to: LOAN_FOLDER }] : [],
    readable: [...grants.flatMap((grant) => grant.readable ?? []), ...Object.values(variables)].filter(isFile),
    programs: grants.flatMap((grant) => grant.programs ?? []),
    hosts: [...new Set(grants.flatMap(({ urls = [], hosts = [] }) => [...urls.flatMap(hostAndPortOf), ...hosts]))],
    proxies: proxyVariables(outside),
    keeping,
  };
}

function grantsOf(program: Program, subject: Subject): Grants {
  if (typeof program === 'object') return commandGrants(program, subject);
  return program === 'codex' ? codexGrants(subject) : claudeGrants(program, subject);
}

function keepingOf(grants: Grant[], outside: NodeJS.ProcessEnv, jobFolder: string): Keeping | undefined {
  const renewal = grants.find((grant) => grant.tokens)?.tokens;
  const helpers = grants.flatMap((grant) => grant.helpers ?? []);
  if (!renewal && helpers.length === 0) return undefined;
  // Every job has its own of both, so none sees another's folder. The first is in memory.
  const parent = orUndefined(() => accessSync('/dev/shm', constants.W_OK) ?? '/dev/shm') ?? '/tmp';
  return {
    folder: join(parent, LOAN_PREFIX + randomUUID()),
    outputPath: join(jobFolder, 'stdout'),
    env: pick(outside, (name) => !name.startsWith('CAMPAIGN_')),
    helpers,
    renewal,
  };
}

const carrierOf = (index: number): string => `CAMPAIGN_LOGIN_FILE_${index}`;

const writing = (paths: string[]): string[] => [
  `mkdir -p ${[...new Set([THROWAWAY_ROOT, ...paths.map(dirname)])].join(' ')}`,
  ...paths.map((path, index) => `printf %s "$${carrierOf(index)}" >${path}; unset ${carrierOf(index)}`),
];

const isFile = (path: string): boolean => isAbsolute(path) && orUndefined(() => statSync(path).isFile()) === true;
