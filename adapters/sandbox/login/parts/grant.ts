import { THROWAWAY_ROOT } from '../../parts/provision.ts';
import type { Helper, Renewal } from '../keeping/keeping.ts';

/** Read-only in the sandbox. The sidecar keeps what is in it up to date. */
export const LOAN_FOLDER = `${THROWAWAY_ROOT}/login`;

export type Variables = Record<string, string>;

/** A part of what an agent needs to reach its backend. */
export interface Grant {
  /** A file that one of them names is shown too. */
  variables?: Variables;
  /** Written for this job alone: the text for each path in the sandbox. */
  files?: Record<string, string>;
  /** Variables that name one of `files`. Among the others, such a path would be made a folder. */
  fileVariables?: Variables;
  readable?: string[];
  programs?: string[];
  /** What the program connects to. */
  urls?: (string | undefined)[];
  /** More of that, as in a plan's `sandbox.network`. */
  hosts?: string[];
  helpers?: Helper[];
  /** The user's token file, and the path at which the program looks for it in the sandbox. */
  tokens?: Renewal & { shownAt: string };
}

/** An empty variable counts as unset, as it does for the programs. */
export const pick = (env: NodeJS.ProcessEnv, isWanted: (name: string) => boolean): Variables =>
  Object.fromEntries(Object.entries(env).flatMap(([name, value]) => (value && isWanted(name) ? [[name, value]] : [])));

export const named = (env: NodeJS.ProcessEnv, ...names: string[]): Variables =>
  pick(env, (name) => names.includes(name));

export const matching = (env: NodeJS.ProcessEnv, pattern: RegExp): Variables => pick(env, (name) => pattern.test(name));

export const isSecret = (name: string): boolean => /(KEY|TOKEN|SECRET|PASSWORD|HEADERS)(_|$)/.test(name);

/** All that one program gets. */
export interface Grants {
  grants: Grant[];
  /** The environment that the program and its helpers would have without the sandbox. */
  outside: NodeJS.ProcessEnv;
}

/** How to trust a backend whose certificate is the company's own. */
export const CERTIFICATES = /^(NODE_EXTRA_CA_CERTS|SSL_CERT_FILE|SSL_CERT_DIR)$/;

export const shellHelper = (name: string, command: string, cwd: string, lifeMs: number): Helper => ({
  name,
  argv: ['/bin/sh', '-c', command],
  cwd,
  lifeMs,
});
