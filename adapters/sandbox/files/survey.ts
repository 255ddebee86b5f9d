import { type Dirent, readdirSync } from 'node:fs';
import { basename } from 'node:path';
import { orUndefined } from '../../errors/or-undefined.ts';
import { isClosed, namesIn, smallText } from '../parts/paths.ts';
import { isProgram } from './program-leads.ts';
import { isCredentialName } from './settings/credentials.ts';
import { sourceInInstallation } from './settings/sources.ts';

const LEVELS = 3;
// A manager's versions are installations of their own, so the levels on the way to one do not count.
const HOLDS_INSTALLATIONS = /^(versions|envs|tools|image|installs|candidates)$/;
// What packages bring is public and large, and a file missing from it breaks the package.
const PACKAGED = /^(node_modules|(site|dist)-packages|python\d\.\d+t?|pkgs|gems|include|man|docs?|\.git|__pycache__)$/;
const MOST_ENTRIES = 20_000;
// More than this in one folder were unpacked that way, and are nobody's keys.
const MOST_CLOSED = 20;
const MOST_REMEMBERED = 500;
const RESURVEY_MS = 60_000;

const NAMED_AS_SECRET =
  /^(\.env(rc|[._-].*)?|secrets?\.(ya?ml|json|toml|env)|\.(netrc|pypirc|pgpass|git-credentials|rbenv-vars))$/;
const SAMPLE = /\.(example|sample|template|dist)$/;
// Where virtualenvwrapper has people export a project's variables.
const HOOK = /\/bin\/(pre|post)(de)?activate$/;
const CONDA_HOOK = /^(.*)\/etc\/conda\/(?:(?:de)?activate|env_vars)\.d\/([^/]+)$/;

/** What lies in the top levels of a folder that no toolchain put there. */
export interface Survey {
  /** Files whose name or place says that they hold secrets. */
  secrets: string[];
  /** Files that are closed to other users, in a folder that is not. */
  closed: string[];
  /** Toolchains' settings, which may hold credentials. */
  settings: string[];
  checkouts: string[];
}

const surveyed = new Map<string, { time: number; survey: Survey }>();

/** It reads thousands of entries, so the answer is kept for a minute. */
export function surveyOf(folder: string): Survey {
  const known = surveyed.get(folder);
  if (known && performance.now() - known.time < RESURVEY_MS) return known.survey;
  if (surveyed.size > MOST_REMEMBERED) surveyed.clear();
  const survey = walk(folder);
  surveyed.set(folder, { time: performance.now(), survey });
  return survey;
}

function walk(root: string): Survey {
  const survey: Survey = { secrets: [], closed: [], settings: [], checkouts: [] };
  const pending = PACKAGED.test(basename(root)) ? [] : [{ folder: root, level: 0 }];
  let budget = MOST_ENTRIES;
  for (const { folder, level } of pending) {
    const entries = orUndefined(() => readdirSync(folder, { withFileTypes: true })) ?? [];
    const has = (name: string): boolean => entries.some((entry) => entry.name === name);
    // Under a strict umask everything is closed, and that says nothing of one file.
    const isOpen = !isClosed(folder);
    const below = has('bin') || has('conda-meta') ? 1 : level + 1;
    if (has('.git') && folder !== root) survey.checkouts.push(folder);
    budget -= entries.length;
    const closed: string[] = [];
    for (const entry of entries) {
      const path = `${folder}/${entry.name}`;
      if (entry.isDirectory() && !PACKAGED.test(entry.name) && budget > 0) {
        const next = HOLDS_INSTALLATIONS.test(entry.name) ? below - 1 : below;
        if (next <= LEVELS) pending.push({ folder: path, level: next });
      }
      if (!entry.isFile()) continue;
      if (sourceInInstallation(path)) survey.settings.push(path);
      else if (isSecret(path, entry, has)) survey.secrets.push(path);
      else if (isOpen && budget > 0 && isClosed(path) && !isProgram(path)) closed.push(path);
    }
    if (closed.length <= MOST_CLOSED) survey.closed.push(...closed);
  }
  return survey;
}

function isSecret(path: string, { name }: Dirent, hasBeside: (name: string) => boolean): boolean {
  if (NAMED_AS_SECRET.test(name)) return !SAMPLE.test(name);
  if (name === 'vars') return hasBeside('shims') || hasBeside('versions');
  const [, environment, hook] = CONDA_HOOK.exec(path) ?? [];
  return environment && hook ? !isPackagesHook(path, environment, hook) : HOOK.test(path);
}

/** Compilers and Java need the hooks that their conda packages bring, which are named after them. */
function isPackagesHook(path: string, environment: string, name: string): boolean {
  const stem = name.replace(/\.\w+$/, '');
  const isNamedSo =
    /.[-_](de)?activate|activate[-_]./.test(stem) ||
    namesIn(`${environment}/conda-meta`).some((record) => record.startsWith(`${stem}-`));
  const assigned = [...(smallText(path) ?? '').matchAll(/\bexport\s+(\w+)=["']?[^\s"'$]/g)];
  return isNamedSo && !assigned.some(([, variable = '']) => isCredentialName(variable));
}
