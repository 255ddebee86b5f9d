import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isWithin } from '../../../machines/paths.ts';
import { namesIn, smallText, trace } from '../parts/paths.ts';
import { showCodeIn } from './code-folders.ts';
import { editablesOf, hasAny, isApplication, isInstalled, isWholeInstallation } from './installer-signs.ts';
import {
  codeOf,
  foldersOn,
  INSTALLED_PACKAGES,
  isCode,
  leadsFrom,
  leadsOf,
  mentions,
  programsNamedIn,
} from './program-leads.ts';
import { type Survey, surveyOf } from './survey.ts';
import type { SandboxView } from './view.ts';

// What a `bin` folder needs of its neighbours. The rest of its parent may be anything, such as a project's `.env`.
const PREFIX_PARTS = ['bin', 'lib', 'lib64', 'libexec', 'include', 'share', 'pyvenv.cfg'];
const LIBRARIES = ['lib', 'lib64', 'libexec'];
const MANIFESTS = ['package.json', 'pyproject.toml', 'setup.py', 'Gemfile', 'composer.json'];
const HOLDS_PROGRAMS = /^(s?bin|libexec|shims|condabin)$/;
// Each costs a mount, and bubblewrap takes about 3,000.
const FEW_ITEMS = 24;
const MOST_ITEMS = 1000;

/** Shows programs with what they need, and nothing that merely lies near them. */
export interface Installations {
  /** A file, or a folder that belongs to a toolchain. */
  show(path: string): void;
  /** One entry of a folder. A link to anything but a program leads nowhere. */
  showItem(path: string): void;
  /** A file, or a folder less its dotfiles. */
  showNamed(path: string): void;
  /** The same for a place where code or data is looked up, which is not shown if it is somebody's checkout. */
  showLookedUp(path: string, isForCode: boolean): void;
  /** The code in a folder that is kept by hand. */
  addCodeFolder(path: string): void;
  showSearchPath(searchPath: string | undefined): void;
  /** A program that the job is to start, even from a hidden folder. */
  showProgram(path: string): void;
  /** Called last: shows the code in the folders that proved to be no installations. Returns what it left out. */
  showCode(): string[];
  /** Whether the job's own program may need this file. */
  isOwn(path: string): boolean;
}

/** A folder that is or holds one of `crowded` has things of every kind in it, and is never shown whole. Nothing is shown for the sake of a `withheld` program. */
export function createInstallations(
  view: SandboxView,
  home: string,
  crowded: string[],
  withheld: string[] = [],
): Installations {
  const seen = new Set<string>();
  const onPath = new Set<string>();
  const codeFolders = new Set<string>();
  const ownTests: ((path: string) => boolean)[] = [];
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

  /** An item that is shown by name is never masked afterwards. */
  function showUnlessSecret(folder: string, items: string[]): void {
    const { secrets = [], closed = [] }: Partial<Survey> = isCrowded(folder) ? {} : surveyOf(folder);
    showItems(items.filter((path) => !secrets.includes(path) && (!closed.includes(path) || isOwn(path))));
  }

  function showNamed(path: string): void {
    const found = trace(path);
    if (!found?.isFolder) show(path);
    else if (!isCrowded(found.path)) showFolder(view.follow(path));
  }

  function showLookedUp(path: string, isForCode: boolean): void {
    const found = trace(path);
    if (!found?.isFolder || INSTALLED_PACKAGES.test(found.path)) showNamed(path);
    else if (isCrowded(found.path) || checkoutAround(found.path)) view.follow(path);
    else if (isForCode && !isInstalled(join(dirname(found.path), 'bin'))) addCodeFolder(path);
    else if (view.kindOf(found.path) === 'private') {
      for (const checkout of surveyOf(found.path).checkouts)
        if (view.kindOf(checkout) === 'private') view.makePrivate(checkout);
      showNamed(path);
    } else view.follow(path);
  }

  /** Dotfiles are where credentials are kept. The rest gets a mount for each item, or if they are many one for all. */
  function showFolder(folder: string): void {
    if (isCrowded(folder) || view.kindOf(folder) !== 'private' || !isNew(`folder ${folder}`)) return;
    const items = itemsIn(folder);
    const dotted = items.filter((path) => !isUndotted(path));
    if (dotted.length === 0 || items.length - dotted.length > Math.max(dotted.length, FEW_ITEMS)) show(folder);
    if (view.kindOf(folder) !== 'private') for (const path of dotted) view.cover(path);
    else showUnlessSecret(folder, items);
  }

  /** Shows the installation that a folder of programs is part of. False if no installer made it. */
  function showInstallation(folder: string): boolean {
    const modules = /^.*?\/node_modules(?=\/|$)/.exec(folder)?.[0];
    const prefix = dirname(folder);
    if (seen.has(`installation ${modules ?? folder}`)) return true;
    if (modules) show(modules);
    else if (isCrowded(folder)) return false;
    else if (!HOLDS_PROGRAMS.test(basename(folder))) {
      if (!isApplication(folder) || checkoutAround(folder)) return false;
      showFolder(folder);
    } else if (isCrowded(prefix)) return false;
    else if (view.kindOf(prefix) !== 'private') showFolder(folder);
    else if (isWholeInstallation(folder)) for (const path of [prefix, folder]) show(path);
    else if (isInstalled(folder)) {
      showFolder(folder);
      for (const part of PREFIX_PARTS) if (part !== basename(folder)) show(join(prefix, part));
    } else return false;
    seen.add(`installation ${modules ?? folder}`);
    const environment = smallText(join(prefix, 'pyvenv.cfg'));
    const basePython = /^home\s*=\s*(\/.*?)\s*$/m.exec(environment ?? '')?.[1];
    if (basePython) showSurroundings(view.follow(basePython));
    if (environment) for (const path of editablesOf(prefix)) addCodeFolder(path);
    return true;
  }

  function addCodeFolder(path: string): void {
    const found = trace(path);
    if (found?.isFolder && !isCrowded(found.path)) codeFolders.add(view.follow(path));
  }

  /** What the programs in a folder may load: their installation, or else the code of their package or beside them. */
  function showSurroundings(folder: string): void {
    if (isCrowded(folder) || !isNew(`around ${folder}`) || showInstallation(folder)) return;
    if (view.kindOf(folder) !== 'private') return;
    const parent = dirname(folder);
    const root = [folder, parent, dirname(parent)].find((path) => !isCrowded(path) && hasAny(path, MANIFESTS));
    const isBin = HOLDS_PROGRAMS.test(basename(folder));
    // A folder such as ~/Downloads or ~/.claude is not the program's own.
    if (isBin || !isInHomeItself(folder) || (isUndotted(folder) && checkoutAround(folder))) addCodeFolder(folder);
    if (root && (isUndotted(root) || checkoutAround(root))) addCodeFolder(root);
    if (!isBin) return;
    const parts = (isCrowded(parent) ? LIBRARIES : PREFIX_PARTS).map((name) => join(parent, name));
    const packages = isCrowded(parent) ? [] : itemsIn(parent).filter((path) => hasAny(path, ['__init__.py']));
    for (const path of [...parts, ...packages]) addCodeFolder(path);
  }

  /** A program that another one leads to, or a folder that it loads modules from. */
  function showLead(path: string): void {
    const found = isNew(`lead ${path}`) && trace(path);
    if (!found || withheld.includes(found.path)) return;
    if (found.isFolder) addCodeFolder(path);
    else {
      // A virtual environment is known by where its Python is named, not by where that link leads.
      if (basename(path).startsWith('python')) showInstallation(view.follow(dirname(path)));
      showSurroundings(dirname(found.path));
      show(path);
      for (const next of leadsOf(found.path, home)) showLead(next);
    }
  }

  function checkoutAround(folder: string): string | undefined {
    if (isCrowded(folder) || folder === '/') return undefined;
    return existsSync(join(folder, '.git')) ? folder : checkoutAround(dirname(folder));
  }

  function showProgram(path: string): void {
    const real = trace(path)?.path;
    if (!real || !view.revealFile(path) || view.kindOf(real) === 'writable' || !isNew(`program ${real}`)) return;
    const folder = dirname(real);
    // In a folder such as ~/bin its own files are those that it names, or that are named after it.
    const code = codeOf(real);
    const isShared = isCrowded(folder) || onPath.has(folder) || HOLDS_PROGRAMS.test(basename(folder));
    const isNamed = (item: string): boolean => mentions(code, basename(item)) || item.startsWith(`${real}.`);
    const around = isCrowded(dirname(folder)) ? folder : dirname(folder);
    ownTests.push((item) => (isNamed(item) && isWithin(item, around)) || (!isShared && isWithin(item, folder)));
    const isToolsOwn = isInHomeItself(folder) && !isUndotted(folder);
    if (isCrowded(folder)) codeFolders.add(folder);
    else if (isShared) showSurroundings(folder);
    else if (!showInstallation(folder) && !isToolsOwn) showFolder(folder);
    if (isToolsOwn) showItems(itemsIn(folder).filter(isCode));
    else if (!isCrowded(folder) && view.kindOf(folder) === 'private') showItems(itemsIn(folder).filter(isNamed));
    // A package that was linked or cloned, not installed.
    const root = dirname(folder);
    if (existsSync(join(root, 'package.json')) && !isCrowded(root)) showFolder(root);
    for (const next of programsNamedIn(real, home)) {
      const [beside, itsCode] = [dirname(trace(next)?.path ?? next), codeOf(next)];
      ownTests.push((item) => dirname(item) === beside && mentions(itsCode, basename(item)));
      showLead(next);
    }
  }

  function showSearchPath(searchPath = ''): void {
    for (const entry of foldersOn(searchPath)) {
      // A job can leave any link in a folder that it may write.
      if (/hidden|writable/.test(view.kindOf(entry))) continue;
      const folder = view.follow(entry);
      if (onPath.has(folder)) continue;
      onPath.add(folder);
      showSurroundings(folder);
      if (!seen.has(`installation ${folder}`)) codeFolders.add(folder);
      for (const path of leadsFrom(folder, home, withheld)) showLead(path);
    }
  }

  const isOwn = (path: string): boolean => ownTests.some((test) => test(path));
  const showCode = (): string[] =>
    // An inner folder comes last, since the outer one may have left it out.
    [...codeFolders].sort().flatMap((folder) => {
      if (view.kindOf(folder) !== 'private') return [];
      const showItems = (items: string[]): void => showUnlessSecret(folder, items);
      return showCodeIn(folder, { view, showItems, isCrowded: isCrowded(folder), isOwn });
    });
  return { showCode, addCodeFolder, show, showItem, showNamed, showLookedUp, showSearchPath, showProgram, isOwn };
}
