import { closeSync, openSync, readSync } from 'node:fs';
import { release } from 'node:os';
import { delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { orUndefined } from '../../errors/or-undefined.ts';
import { entriesIn, statOf, trace } from '../parts/paths.ts';

const SCRIPT_BYTES = 16_384;
const NAMED_PATH = /(?<![\w.:/}-])(~|\$HOME|\$\{HOME\})?"?(\/[\w.@+/-]+)/g;
const CODE = /\.([cm]?[jt]s|py|rb|sh|jar|so(\.\d+)*|node|wasm)$/;

const DISTRIBUTION_FOLDERS = /^\/(usr\/)?s?bin$/;
// WSL puts all of Windows' PATH on its own. Those programs cannot run in the sandbox, and reading them is slow.
const WINDOWS_DRIVE = /^\/mnt\/[a-z]\//;
const isWsl = /microsoft/i.test(release());

export const INSTALLED_PACKAGES = /\/(node_modules|(site|dist)-packages)(\/|$)/;

/** The entries of a search path that are folders, other than the distribution's own. */
export const foldersOn = (searchPath = ''): string[] =>
  [...new Set(searchPath.split(delimiter))].filter((entry) => {
    const found = isAbsolute(entry) && !(isWsl && WINDOWS_DRIVE.test(entry)) ? trace(entry) : undefined;
    return found?.isFolder && !DISTRIBUTION_FOLDERS.test(found.path);
  });

export const isNative = (path: string): boolean => orUndefined(() => startOf(path, '\x7fELF')) !== undefined;

export function isCode(path: string): boolean {
  const stats = statOf(path);
  return Boolean(stats?.isFile() && (stats.mode & 0o111 || CODE.test(path)));
}

/** Code that is meant to be run. A shell file that only its owner may read, and nobody run, is a list of exports. */
export function isProgram(path: string): boolean {
  return isCode(path) && !(path.endsWith('.sh') && ((statOf(path)?.mode ?? 0) & 0o115) === 0);
}

/** The start of a script, less its comments. Empty for any other file. */
export const codeOf = (script: string): string =>
  (orUndefined(() => startOf(script)) ?? '').replace(/^[ \t]*#(?!!).*$/gm, '');

/** Whether code has this name as a word, or as a part of a path. */
export const mentions = (code: string, name: string): boolean =>
  code.includes(name) && code.split(/[^\w.@+-]+/).includes(name);

/** The programs that a script names by their full path: on its `#!` line, and on the other lines that match. */
export function programsNamedIn(script: string, home: string, lines: RegExp): string[] {
  const text = orUndefined(() => startOf(script));
  if (!text?.startsWith('#!')) return [];
  const wanted = text.split('\n').filter((line, index) => index === 0 || (!/^\s*#/.test(line) && lines.test(line)));
  const named = [...wanted.join('\n').matchAll(NAMED_PATH)].map(([, inHome, path = '']) =>
    inHome ? join(home, path) : resolve(path),
  );
  return [...new Set(named)].filter(isCode);
}

function startOf(file: string, mark = '#!'): string | undefined {
  if (!statOf(file)?.isFile()) return undefined;
  const descriptor = openSync(file, 'r');
  try {
    const bytes = Buffer.allocUnsafe(SCRIPT_BYTES);
    if (bytes.toString('latin1', 0, readSync(descriptor, bytes, 0, mark.length, 0)) !== mark) return undefined;
    return bytes.toString('utf8', 0, readSync(descriptor, bytes, 0, SCRIPT_BYTES, 0));
  } finally {
    closeSync(descriptor);
  }
}

const scanned = new Map<string, { changed: number; leads: string[] }>();

/**
 * The programs elsewhere that the links and scripts in a folder lead to. A folder can hold hundreds, so it is read
 * again only when it has changed.
 */
export function leadsFrom(folder: string, home: string): string[] {
  const key = `${home}\0${folder}`;
  const changed = statOf(folder)?.ctimeMs ?? 0;
  const known = scanned.get(key);
  if (known?.changed === changed) return known.leads;
  const leads = entriesIn(folder).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.name.startsWith('.') || !isCode(path)) return [];
    if (!entry.isSymbolicLink()) return programsNamedIn(path, home, /\bexec\b/);
    const found = trace(path);
    const staysHere = found && [found, ...found.links].every((step) => dirname(step.path) === folder);
    return staysHere ? [] : [path];
  });
  const distinct = [...new Set(leads)].filter((path) => !DISTRIBUTION_FOLDERS.test(dirname(path)));
  scanned.set(key, { changed, leads: distinct });
  return distinct;
}
