import { closeSync, openSync, readSync } from 'node:fs';
import { release } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { orUndefined } from '../../errors/or-undefined.ts';
import { entriesIn, statOf, trace } from '../parts/paths.ts';

const SCRIPT_BYTES = 16_384;
const NAMED_PATH = /(?<![\w.:/}-])(~|\$HOME|\$\{HOME\})?"?(\/[\w.@+/-]+)/g;
const CODE = /\.([cm]?[jt]s|py|rb|sh|jar|so(\.\d+)*|node|wasm)$/;

// What a shell reads into itself is often a list of exports.
const SOURCES_A_FILE = /(^|[;&|{]|\bthen)\s*(\.|source)\s/;
const EXTENDS_A_SEARCH_PATH =
  /\bsys\.path\b|\buse lib\b|\$LOAD_PATH|(PYTHON|NODE_|CLASS|LIBRARY_)PATH=|(PERL5|RUBY)LIB=/;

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

function pathsNamedIn(lines: string[], home: string): string[] {
  const named = [...lines.join('\n').matchAll(NAMED_PATH)];
  return [...new Set(named.map(([, inHome, path = '']) => resolve(inHome ? join(home, path) : path)))];
}

/** The programs that a script names by their full path. */
export const programsNamedIn = (script: string, home: string): string[] =>
  pathsNamedIn([codeOf(script)], home).filter(isCode);

/** The programs that a script starts by their full path, and the folders that it loads modules from. */
export function leadsOf(script: string, home: string): string[] {
  const lines = codeOf(script).split('\n');
  const starting = lines.filter((line) => /\bexec\b/.test(line) || !SOURCES_A_FILE.test(line));
  const searching = lines.filter((line) => EXTENDS_A_SEARCH_PATH.test(line));
  return [
    ...pathsNamedIn(starting, home).filter((path) => !basename(path).startsWith('.') && isProgram(path)),
    ...pathsNamedIn(searching, home).filter((path) => statOf(path)?.isDirectory()),
  ].filter((path) => !DISTRIBUTION_FOLDERS.test(dirname(path)));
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

const scanned = new Map<string, { changed: number; leads: { from: string; to: string }[] }>();

/**
 * What the links and scripts in a folder lead to elsewhere, but for the scripts that are `withheld`. A folder can hold
 * hundreds, so it is read again only when it has changed.
 */
export function leadsFrom(folder: string, home: string, withheld: string[] = []): string[] {
  const key = `${home}\0${folder}`;
  const changed = statOf(folder)?.ctimeMs ?? 0;
  const known = scanned.get(key);
  const leads = known?.changed === changed ? known.leads : scan(folder, home);
  scanned.set(key, { changed, leads });
  return [...new Set(leads.flatMap(({ from, to }) => (withheld.includes(from) ? [] : to)))];
}

const scan = (folder: string, home: string): { from: string; to: string }[] =>
  entriesIn(folder).flatMap((entry) => {
    const from = join(folder, entry.name);
    if (entry.name.startsWith('.') || !isCode(from)) return [];
    if (!entry.isSymbolicLink()) return leadsOf(from, home).map((to) => ({ from, to }));
    const found = trace(from);
    const staysHere = found && [found, ...found.links].every((step) => dirname(step.path) === folder);
    return staysHere ? [] : [{ from, to: from }];
  });
