import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isWithin } from '../../../machines/paths.ts';
import { namesIn, smallText, trace } from '../parts/paths.ts';
import { showCodeIn } from './code-folders.ts';
import {
  codeOf,
  foldersOn,
  INSTALLED_PACKAGES,
  isCode,
  isNative,
  isProgram,
  leadsFrom,
  mentions,
  programsNamedIn,
} from './program-leads.ts';
import { type Survey, surveyOf } from './survey.ts';
import type { SandboxView } from './view.ts';

// What a `bin` folder needs of its neighbours. The rest of its parent may be anything, such as a project's `.env`.
const PREFIX_PARTS = ['bin', 'lib', 'lib64', 'libexec', 'include', 'share', 'pyvenv.cfg'];
// A folder with one of these is an installation from top to bottom: conda, Java, Go, Maven, Flutter.
const SIGNS_OF_AN_INSTALLATION = ['conda-meta', 'lib/jvm.cfg', 'jre', 'pkg/tool', 'bin/m2.conf', 'bin/cache/dart-sdk'];
// A program that is unpacked with its parts around it, and no `bin`: .NET, Zig, PowerShell, pnpm, Android's tools.
const PART_OF_AN_APPLICATION = /^(global|source\.properties|.*\.(dll|so(\.\d+)*))$/;
// A project has these too, so they count only beside a compiled program.
const HOLDS_PARTS = /^(lib(64|exec)?|node_modules|host)$/;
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
  const withProgramsOnly = new Set<string>();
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

  /** Shows the wanted items: with a mount for each, or if they are many with one over each of the others. */
  function showOnly(folder: string, isWanted: (path: string) => boolean): void {
    const items = itemsIn(folder);
    const wanted = new Set(items.filter((path) => isUndotted(path) && isWanted(path)));
    const others = items.filter((path) => !wanted.has(path));
    const isCheaperWhole = others.length === 0 || wanted.size > Math.max(others.length, FEW_ITEMS);
    if (isCheaperWhole && !isCrowded(folder)) show(folder);
    if (view.kindOf(folder) !== 'private') for (const path of others) view.cover(path);
    else showUnlessSecret(folder, [...wanted]);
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
    else if (isForCode && !namesIn(found.path).some((name) => name.endsWith('.dist-info'))) addCodeFolder(path);
    else if (view.kindOf(found.path) === 'private') {
      for (const checkout of surveyOf(found.path).checkouts)
        if (view.kindOf(checkout) === 'private') view.makePrivate(checkout);
      showNamed(path);
    } else view.follow(path);
  }

  /** Dotfiles are where credentials are kept. */
  function showFolder(folder: string): void {
    if (isCrowded(folder)) showPrograms(folder);
    else if (withProgramsOnly.delete(folder)) showUnlessSecret(folder, itemsIn(folder));
    else if (view.kindOf(folder) === 'private' && isNew(`folder ${folder}`)) showOnly(folder, () => true);
  }

  /** For a folder where programs of all kinds are kept, and often notes and keys too. */
  function showPrograms(folder: string): void {
    if (view.kindOf(folder) !== 'private' || seen.has(`folder ${folder}`) || !isNew(`programs ${folder}`)) return;
    withProgramsOnly.add(folder);
    showOnly(folder, isProgram);
  }

  /** Shows the installation that a folder of programs is part of. False if it is part of none. */
  function showInstallation(folder: string): boolean {
    const modules = /^.*?\/node_modules(?=\/|$)/.exec(folder)?.[0];
    const prefix = dirname(folder);
    if (!modules && !HOLDS_PROGRAMS.test(basename(folder))) return false;
    if (!isNew(`installation ${modules ?? folder}`)) return true;
    if (modules) show(modules);
    else if (isCrowded(prefix)) showPrograms(folder);
    else if (view.kindOf(prefix) !== 'private') showFolder(folder);
    else if (isWholeInstallation(folder)) for (const path of [prefix, folder]) show(path);
    else if (isInCheckout(prefix) && !isInstalled(folder))
      for (const part of [basename(folder), ...PREFIX_PARTS]) addCodeFolder(join(prefix, part));
    else {
      showFolder(folder);
      for (const part of PREFIX_PARTS) if (part !== basename(folder)) show(join(prefix, part));
      const basePython = /^home\s*=\s*(\/.*?)\s*$/m.exec(smallText(join(prefix, 'pyvenv.cfg')) ?? '')?.[1];
      if (basePython) showInstallation(view.follow(basePython));
    }
    return true;
  }

  function addCodeFolder(path: string): void {
    const found = trace(path);
    if (found?.isFolder && !isCrowded(found.path)) codeFolders.add(view.follow(path));
  }

  /** What lies deeper in a dotted clone, such as `~/.rbenv`, was installed there. */
  function isInCheckout(prefix: string): boolean {
    const checkout = checkoutAround(prefix);
    return checkout !== undefined && (checkout === prefix || isUndotted(checkout));
  }

  /** A program that another one leads to. In a checkout or among the user's own files it is shown alone. */
  function showLead(path: string): void {
    const real = isNew(`lead ${path}`) && trace(path)?.path;
    if (!real || withheld.includes(real)) return;
    const folder = dirname(real);
    // A virtual environment is known by where its Python is named, not by where that link leads.
    if (basename(path).startsWith('python')) showInstallation(view.follow(dirname(path)));
    const checkout = checkoutAround(folder);
    // Tools such as tfenv are installed by cloning them to a dotted folder.
    const isInProject = checkout && isUndotted(checkout) && !isInstalled(folder);
    const isAlone = isCrowded(folder) || isInHomeItself(folder) || checkout;
    if (!isInProject && !showInstallation(folder) && !isAlone)
      (isApplication(folder) ? showFolder : addCodeFolder)(folder);
    show(path);
    for (const next of programsNamedIn(real, home, /\bexec\b/)) showLead(next);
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
    const isShared = isCrowded(folder) || (HOLDS_PROGRAMS.test(basename(folder)) && isCrowded(dirname(folder)));
    const isNamed = (item: string): boolean => mentions(code, basename(item)) || item.startsWith(`${real}.`);
    ownTests.push((item) => isNamed(item) || (!isShared && isWithin(item, folder)));
    const isToolsOwn = isInHomeItself(folder) && !isUndotted(folder);
    if (!showInstallation(folder) && !isToolsOwn) showFolder(folder);
    if (isToolsOwn) showItems(itemsIn(folder).filter(isCode));
    else if (!isCrowded(folder) && (withProgramsOnly.has(folder) || view.kindOf(folder) === 'private'))
      showItems(itemsIn(folder).filter(isNamed));
    // A package that was linked or cloned, not installed.
    const root = dirname(folder);
    if (existsSync(join(root, 'package.json')) && !isCrowded(root)) showFolder(root);
    for (const next of programsNamedIn(real, home, /./)) {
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
      if (!isNew(`entry ${folder}`)) continue;
      if (!showInstallation(folder)) {
        const isAlone = checkoutAround(folder);
        const isWhole = !isAlone && isApplication(folder);
        (isWhole ? showFolder : showPrograms)(folder);
        if (!isAlone && !isWhole && hasEntry(folder, HOLDS_PARTS)) addCodeFolder(folder);
      }
      for (const path of leadsFrom(folder, home)) showLead(path);
    }
  }

  const isOwn = (path: string): boolean => ownTests.some((test) => test(path));
  const showCode = (): string[] =>
    [...codeFolders].flatMap((folder) =>
      view.kindOf(folder) === 'private' || withProgramsOnly.has(folder)
        ? showCodeIn(folder, { view, showItem, isOwn })
        : [],
    );
  return { showCode, show, showItem, showNamed, showLookedUp, showSearchPath, showProgram, isOwn };
}

const hasEntry = (folder: string, pattern: RegExp): boolean => namesIn(folder).some((name) => pattern.test(name));

const isApplication = (folder: string): boolean =>
  hasEntry(folder, PART_OF_AN_APPLICATION) ||
  (hasEntry(folder, HOLDS_PARTS) && namesIn(folder).some((name) => isNative(join(folder, name))));

const isWholeInstallation = (programs: string): boolean =>
  basename(programs) === 'shims' || SIGNS_OF_AN_INSTALLATION.some((sign) => existsSync(join(programs, '..', sign)));

/** What a package manager made is an installation even inside a checkout. */
const isInstalled = (programs: string): boolean =>
  INSTALLED_PACKAGES.test(programs) || existsSync(join(programs, '../pyvenv.cfg')) || isWholeInstallation(programs);
