import { dirname, join, resolve } from 'node:path';
import { isWithin } from '../../../machines/paths.ts';
import { namesIn, type Trace, trace } from '../parts/paths.ts';

// On one path, a later kind wins. Otherwise the deeper path does.
const KINDS = ['hidden', 'private', 'readable', 'writable'] as const;
type Kind = (typeof KINDS)[number];

// Each costs a mount, and bubblewrap takes at most 9,000 arguments.
const MOST_ITEMS = 1000;

/** `private` folders start empty and may be written. `hidden` ones are empty and may not. */
export type Rules = Record<Kind, string[]>;

/** What a confined job sees of the machine, which is readable wherever no rule says otherwise. */
export interface SandboxView {
  /** The kind of the rule that governs this path. */
  kindOf(path: string): Kind;
  /** Makes a path readable if only a private folder covers it. What is hidden stays hidden. */
  uncover(path: string): void;
  /** Makes one file readable, even in a hidden folder. False if the way to it cannot be trusted. */
  revealFile(path: string): boolean;
  /**
   * Mounts a folder item by item if it holds a hidden file. A mount over a file falls off when a program outside
   * replaces that file, as `claude` often does with its own. Call this last.
   */
  itemize(folder: string): void;
  /** bubblewrap's arguments. */
  mounts(): string[];
}

export function createSandboxView(rules: Rules): SandboxView {
  const governed = new Map<string, { kind: Kind; isFolder: boolean }>();
  const links = new Map<string, string>();
  const workspaces = rules.writable.flatMap((path) => trace(path)?.path ?? []);

  for (const kind of KINDS) {
    for (const path of rules[kind]) {
      const found = kind === 'hidden' ? trace(path) : traceTrusted(path);
      if (found) add(found, kind);
    }
  }

  /** An earlier job may have left a link in a writable folder, to have its target mounted. */
  function traceTrusted(path: string): Trace | undefined {
    const found = trace(path);
    return found?.links.some((link) => workspaces.some((folder) => isWithin(link.path, folder))) ? undefined : found;
  }

  function add(found: Trace, kind: Kind): void {
    governed.set(found.path, { kind, isFolder: found.isFolder });
    if (kind !== 'hidden') addLinks(found);
  }

  function addLinks(found: Trace): void {
    for (const { path, target } of found.links) links.set(path, target);
  }

  function kindAt(path: string): Kind {
    return governed.get(path)?.kind ?? (path === '/' ? 'readable' : kindAt(dirname(path)));
  }

  const isCovered = (path: string): boolean => kindAt(path) === 'hidden' || kindAt(path) === 'private';

  function itemize(folder: string): void {
    const real = trace(folder)?.path;
    if (!real || real === '/' || kindAt(real) !== 'readable') return;
    const items = namesIn(real).map((name) => join(real, name));
    const isHiddenFile = (path: string): boolean => kindAt(path) === 'hidden' && !governed.get(path)?.isFolder;
    if (items.length > MOST_ITEMS || !items.some(isHiddenFile)) return;
    for (const found of items.flatMap((path) => (governed.has(path) ? [] : (trace(path) ?? [])))) {
      const [link] = found.links;
      if (link) links.set(link.path, link.target);
      else add(found, 'readable');
    }
    governed.set(real, { kind: 'hidden', isFolder: true });
  }

  function mounts(): string[] {
    const making: string[] = [];
    const sealing: string[] = [];
    for (const [path, { kind, isFolder }] of [...governed].sort(([a], [b]) => a.length - b.length)) {
      if (kind === 'writable') making.push('--bind-try', path, path);
      else if (kind === 'readable') making.push('--ro-bind-try', path, path);
      else if (kind === 'private') making.push('--perms', '1777', '--tmpfs', path);
      else if (!isFolder) making.push(...(isCovered(dirname(path)) ? [] : ['--ro-bind', '/dev/null', path]));
      else if (kindAt(dirname(path)) !== 'hidden') {
        making.push('--tmpfs', path);
        sealing.push('--remount-ro', path);
      }
    }
    for (const [path, target] of links) if (isCovered(path)) making.push('--symlink', target, path);
    return [...making, ...sealing];
  }

  return {
    kindOf: (path) => kindAt(trace(path)?.path ?? resolve(path)),
    uncover(path) {
      const found = traceTrusted(path);
      if (!found || kindAt(found.path) === 'hidden') return;
      addLinks(found);
      if (kindAt(found.path) === 'private' && !governed.has(found.path)) add(found, 'readable');
    },
    revealFile(path) {
      const found = traceTrusted(path);
      if (!found || found.isFolder) return false;
      addLinks(found);
      if (isCovered(found.path)) add(found, 'readable');
      return true;
    },
    itemize,
    mounts,
  };
}
