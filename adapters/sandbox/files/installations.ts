import { existsSync } from 'node:fs';
import { release } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import { isWithin } from '../../../machines/paths.ts';
import { namesIn, smallText, trace } from '../parts/paths.ts';
import { isCode, leadsFrom, programsNamedIn } from './program-leads.ts';
import type { SandboxView } from './view.ts';

// What a `bin` folder needs of its neighbours. The rest of its parent may be anything, such as a project's `.env`.
const PREFIX_PARTS = ['bin', 'lib', 'lib64', 'libexec', 'include', 'share', 'pyvenv.cfg'];
// A folder with one of these is an installation from top to bottom: conda, Java, Go, Maven, Flutter.
const SIGNS_OF_AN_INSTALLATION = ['conda-meta', 'lib/jvm.cfg', 'jre', 'pkg/tool', 'bin/m2.conf', 'bin/cache/dart-sdk'];
const DISTRIBUTION_FOLDERS = /^\/(usr\/)?s?bin$/;
// WSL puts all of Windows' PATH on its own. Those programs cannot run in the sandbox, and reading them is slow.
const WINDOWS_DRIVE = /^\/mnt\/[a-z]\//;
const isWsl = /microsoft/i.test(release());
// Each costs a mount.
const MOST_ITEMS = 200;

/** Shows programs with what they need, and nothing that merely lies near them. */
export interface Installations {
  /** A file, or a folder that belongs to a toolchain. */
  show(path: string): void;
  /** One entry of a folder. A link to anything but a program leads nowhere. */
  showItem(path: string): void;
  /** A file, or a folder less its dotfiles. */
  showNamed(path: string): void;
  showSearchPath(searchPath: string | undefined): void;
  /** A program that the job is to start, even from a hidden folder. */
  showProgram(path: string): void;
}

/** A folder that is or holds one of `crowded` has things of every kind in it, and is never shown whole. */
export function createInstallations(view: SandboxView, home: string, crowded: string[]): Installations {
  const seen = new Set<string>();
  const isNew = (key: string): boolean => !seen.has(key) && Boolean(seen.add(key));
  const isCrowded = (folder: string): boolean => crowded.some((path) => isWithin(path, folder));
  const isInHomeItself = (folder: string): boolean => crowded.includes(dirname(folder));
  const itemsIn = (folder: string): string[] => namesIn(folder).map((name) => join(folder, name));
  const isUndotted = (path: string): boolean => !basename(path).startsWith('.');

  function show(path: string): void {
    const found = trace(path);
    if (found && !(found.isFolder && isCrowded(found.path))) view.uncover(path);
  }

  function showItem(path: string): void {
    if (trace(path)?.path === path || isCode(path)) show(path);
    else view.follow(path);
  }

  function showItems(items: string[]): void {
    for (const path of items.filter(isUndotted).slice(0, MOST_ITEMS)) showItem(path);
  }

  function showNamed(path: string): void {
    const found = trace(path);
    if (!found?.isFolder) show(path);
    else if (!isCrowded(found.path)) showFolder(view.follow(path));
  }

  /** Dotfiles are where credentials are kept. */
  function showFolder(folder: string): void {
    if (view.kindOf(folder) !== 'private' || !isNew(`folder ${folder}`)) return;
    const items = itemsIn(folder);
    if (isCrowded(folder)) showItems(items.filter(isCode));
    else if (items.every(isUndotted) || items.length > MOST_ITEMS) show(folder);
    else showItems(items);
  }

  /** Shows the installation that a folder of programs is part of. False if it is part of none. */
  function showInstallation(folder: string): boolean {
    const modules = /^.*?\/node_modules(?=\/|$)/.exec(folder)?.[0];
    const prefix = dirname(folder);
    if (!modules && !/^(s?bin|libexec|shims|condabin)$/.test(basename(folder))) return false;
    if (!isNew(`installation ${modules ?? folder}`)) return true;
    if (modules) show(modules);
    else if (isCrowded(prefix) || view.kindOf(prefix) !== 'private') showFolder(folder);
    else if (basename(folder) === 'shims' || SIGNS_OF_AN_INSTALLATION.some((sign) => existsSync(join(prefix, sign))))
      for (const path of [prefix, folder]) show(path);
    else {
      showFolder(folder);
      for (const part of PREFIX_PARTS) if (part !== basename(folder)) show(join(prefix, part));
      const basePython = /^home\s*=\s*(\/.*?)\s*$/m.exec(smallText(join(prefix, 'pyvenv.cfg')) ?? '')?.[1];
      if (basePython) showInstallation(view.follow(basePython));
    }
    return true;
  }

  /** A program that another one leads to. In a checkout or among the user's own files it is shown alone. */
  function showLead(path: string): void {
    const real = isNew(`lead ${path}`) && trace(path)?.path;
    if (!real) return;
    const folder = dirname(real);
    // A virtual environment is known by where its Python is named, not by where that link leads.
    if (basename(path).startsWith('python')) showInstallation(view.follow(dirname(path)));
    const isAlone = isCrowded(folder) || isInHomeItself(folder) || isInCheckout(folder);
    if (!showInstallation(folder) && !isAlone) showFolder(folder);
    show(path);
    for (const next of programsNamedIn(real, home, /\bexec\b/)) showLead(next);
  }

  const isInCheckout = (folder: string): boolean =>
    !isCrowded(folder) && (existsSync(join(folder, '.git')) || isInCheckout(dirname(folder)));

  function showProgram(path: string): void {
    const real = trace(path)?.path;
    if (!real || !view.revealFile(path) || view.kindOf(real) === 'writable' || !isNew(`program ${real}`)) return;
    const folder = dirname(real);
    const isToolsOwn = isInHomeItself(folder) && !isUndotted(folder);
    if (!showInstallation(folder) && !isToolsOwn) showFolder(folder);
    if (isToolsOwn) showItems(itemsIn(folder).filter(isCode));
    // A package that was linked or cloned, not installed.
    const root = dirname(folder);
    if (existsSync(join(root, 'package.json')) && !isCrowded(root)) showFolder(root);
    for (const next of programsNamedIn(real, home, /./)) showLead(next);
  }

  function showSearchPath(searchPath = ''): void {
    for (const entry of new Set(searchPath.split(delimiter).filter((path) => isAbsolute(path)))) {
      const found = WINDOWS_DRIVE.test(entry) && isWsl ? undefined : trace(entry);
      // A job can leave any link in a folder that it may write.
      if (!found?.isFolder || /hidden|writable/.test(view.kindOf(entry))) continue;
      const folder = view.follow(entry);
      if (DISTRIBUTION_FOLDERS.test(folder) || !isNew(`entry ${folder}`)) continue;
      if (!showInstallation(folder)) showFolder(folder);
      for (const path of leadsFrom(folder, home)) showLead(path);
    }
  }

  return { show, showItem, showNamed, showSearchPath, showProgram };
}
