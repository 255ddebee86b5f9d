import type { Dirent } from 'node:fs';
import { basename } from 'node:path';
import { entriesIn, isClosed, namesIn } from '../parts/paths.ts';
import { isProgram } from './program-leads.ts';
import { holdsCredential } from './settings/script-credentials.ts';
import { sourceInInstallation } from './settings/sources.ts';

const LEVELS = 3;
// The level of a folder that is in no installation, however deep it lies.
const OUTSIDE = Number.NEGATIVE_INFINITY;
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
const ACTIVATION = /\/bin\/activate[^/]*$/i;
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
  /** Some folder that is in no installation was too much to search. */
  isCutShort: boolean;
}

/** A folder that may hold anything is searched to any depth, until an installation begins. */
type Contents = 'installation' | 'anything';

const surveyed = new Map<string, { time: number; survey: Survey }>();

/** It reads thousands of entries, so the answer is kept for a minute. */
export function surveyOf(folder: string, contents: Contents = 'installation'): Survey {
  const key = `${contents} ${folder}`;
  const known = surveyed.get(key);
  if (known && performance.now() - known.time < RESURVEY_MS) return known.survey;
  if (surveyed.size > MOST_REMEMBERED) surveyed.clear();
  const survey = walk(folder, contents === 'installation' ? 0 : OUTSIDE);
  surveyed.set(key, { time: performance.now(), survey });
  return survey;
}

function walk(root: string, firstLevel: number): Survey {
  const survey: Survey = { secrets: [], closed: [], settings: [], checkouts: [], isCutShort: false };
  const pending = PACKAGED.test(basename(root)) ? [] : [{ folder: root, level: firstLevel }];
  let budget = MOST_ENTRIES;
  for (const { folder, level } of pending) {
    const entries = entriesIn(folder);
    const has = (name: string): boolean => entries.some((entry) => entry.name === name);
    // Under a strict umask everything is closed, and that says nothing of one file.
    const isOpen = !isClosed(folder);
    const below = has('bin') || has('conda-meta') ? 1 : level + 1;
    if (has('.git') && folder !== root) survey.checkouts.push(folder);
    budget -= entries.length;
    const closed: string[] = [];
    for (const entry of entries) {
      const path = `${folder}/${entry.name}`;
      if (entry.isDirectory() && !PACKAGED.test(entry.name)) {
        const next = HOLDS_INSTALLATIONS.test(entry.name) ? below - 1 : below;
        if (budget <= 0) survey.isCutShort ||= next === OUTSIDE;
        else if (next <= LEVELS) pending.push({ folder: path, level: next });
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
  if (environment && hook) return !isPackagesHook(environment, hook) || holdsCredential(path);
  return HOOK.test(path) || (ACTIVATION.test(path) && holdsCredential(path));
}

/** Compilers and Java need the hooks that their conda packages bring, which are named after them. */
function isPackagesHook(environment: string, name: string): boolean {
  const stem = name.replace(/\.\w+$/, '');
  return (
    /.[-_](de)?activate|activate[-_]./.test(stem) ||
    namesIn(`${environment}/conda-meta`).some((record) => record.startsWith(`${stem}-`))
  );
}
