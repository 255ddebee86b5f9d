import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { isWithin } from '../../../machines/paths.ts';
import { type Trace, trace, traceAhead } from '../parts/paths.ts';

// On one path, a later kind wins. Otherwise the deeper path does.
const KINDS = ['private', 'hidden', 'readable', 'writable'] as const;
type Kind = (typeof KINDS)[number];

/**
 * A `private` path is the job's own: it starts empty and may be written, and a toolchain in it can be uncovered.
 * A `hidden` one shows nothing but what was listed.
 */
export type Rules = Record<Kind, string[]> & {
  /** The real path of a writable folder that is mounted read-only. What is in it is still not trusted. */
  sealed?: string;
};

/** What a confined job sees of the machine, which is private wherever no rule says otherwise. */
export interface SandboxView {
  /** The kind of the rule that governs this path. */
  kindOf(path: string): Kind;
  /** Makes a private path readable, unless a rule names that very path. What is hidden stays hidden. */
  uncover(path: string): void;
  /** The folders that `uncover` made readable. */
  uncoveredFolders(): string[];
  /** Whether a real path is readable although the user did not list it. */
  isShownUnasked(path: string): boolean;
  /** Leaves such a path empty, unless it is uncovered by name, earlier or later. */
  cover(path: string): void;
  /** Takes a real path back however it came to be shown, unless that very path is listed. */
  withhold(path: string): void;
  /** Makes one file readable, even in a hidden folder. False if the way to it cannot be trusted. */
  revealFile(path: string): boolean;
  /** Gives the job its own folder at this path, unless the real one is listed. Returns where the path leads. */
  makePrivate(path: string): string | undefined;
  /** Lets the job follow the links in this path, and returns where they lead. */
  follow(path: string): string;
  /**
   * bubblewrap's arguments, to follow the root's. `own` makes the folder that stands in for a path, and `empty` such a
   * file. `instead` has the arguments for real paths that are mounted in another way.
   */
  mounts(own: (path: string) => string, empty?: () => string, instead?: Record<string, string[]>): string[];
}

/** `system` is readable unless any rule says otherwise. */
export function createSandboxView(system: string[], rules: Rules): SandboxView {
  const governed = new Map<string, { kind: Kind; isFolder: boolean }>();
  const links = new Map<string, string>();
  const workspaces = rules.writable.flatMap((path) => trace(path)?.path ?? []);
  const listed = new Set<string>();
  const uncovered = new Set<string>();
  const covered = new Set<string>();

  for (const found of system.flatMap((path) => trace(path) ?? [])) add(found, 'readable');
  for (const kind of KINDS) {
    for (const path of rules[kind]) {
      const found = kind === 'hidden' || kind === 'private' ? trace(path) : traceTrusted(path);
      if (!found) continue;
      add(found, kind);
      if (kind !== 'private') listed.add(found.path);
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
    return governed.get(path)?.kind ?? (path === '/' ? 'private' : kindAt(dirname(path)));
  }

  /** Whether the machine's own files are at this path. What is hidden is only covered where they are. */
  const isReal = (path: string): boolean => kindAt(path) === 'readable' || kindAt(path) === 'writable';

  function isShownUnasked(path: string): boolean {
    if (listed.has(path) || path === '/') return false;
    const rule = governed.get(path);
    return rule ? rule.kind === 'readable' : isShownUnasked(dirname(path));
  }

  function mounts(
    own: (path: string) => string,
    empty = () => '/dev/null',
    instead: Record<string, string[]> = {},
  ): string[] {
    const making: string[] = [];
    const sealing: string[] = [];
    const owned: string[] = [];
    for (const [path, { kind, isFolder }] of [...governed].sort(([a], [b]) => a.length - b.length)) {
      const around = path === '/' ? 'private' : kindAt(dirname(path));
      const isOverReal = around === 'readable' || around === 'writable';
      // These are mounted over the job's root, and are small.
      const isInMemory = /^\/(run|dev\/shm)\/./.test(path) && !owned.some((folder) => isWithin(path, folder));
      const isSealed = path === rules.sealed;
      if (kind === around && !isSealed && !instead[path] && !(kind === 'private' && isInMemory)) continue;
      if (instead[path]) making.push(...instead[path]);
      else if (kind === 'readable' || isSealed) making.push('--ro-bind-try', path, path);
      else if (kind === 'writable') making.push('--bind-try', path, path);
      // /dev/null cannot be opened there, and a tool may stop at a file that it cannot read.
      else if (!isFolder)
        making.push(...(isOverReal ? ['--ro-bind', kind === 'private' ? empty() : '/dev/null', path] : []));
      else if (kind === 'private') {
        making.push('--bind', own(path), path);
        owned.push(path);
      } else if (isOverReal) {
        making.push('--size', '1048576', '--tmpfs', path);
        sealing.push('--remount-ro', path);
      }
    }
    for (const [path, target] of links) if (!isReal(path)) making.push('--symlink', target, path);
    return [...making, ...sealing];
  }

  return {
    kindOf: (path) => kindAt(traceAhead(path).path),
    uncover(path) {
      const found = traceTrusted(path);
      if (!found || found.path === '/' || kindAt(found.path) === 'hidden') return;
      addLinks(found);
      uncovered.add(found.path);
      if (covered.delete(found.path)) governed.delete(found.path);
      if (kindAt(found.path) === 'private' && !governed.has(found.path)) add(found, 'readable');
    },
    uncoveredFolders: () => [...uncovered].filter((path) => governed.get(path)?.isFolder && isShownUnasked(path)),
    isShownUnasked,
    cover(path) {
      const found = !uncovered.has(path) && !governed.has(path) && isShownUnasked(path) && trace(path);
      if (!found || found.path !== path) return;
      add(found, 'private');
      covered.add(path);
    },
    withhold(path) {
      const isFolder = trace(path)?.isFolder ?? false;
      if (!listed.has(path) && kindAt(path) === 'readable') governed.set(path, { kind: 'private', isFolder });
    },
    revealFile(path) {
      const found = traceTrusted(path);
      if (!found || found.isFolder) return false;
      addLinks(found);
      uncovered.add(found.path);
      if (!isReal(found.path)) add(found, 'readable');
      return true;
    },
    makePrivate(path) {
      const found = traceAhead(path);
      const kind = kindAt(found.path);
      if (!found.isFolder || listed.has(found.path) || kind === 'writable' || kind === 'hidden') return undefined;
      // There is nothing to mount it on.
      if (kind === 'readable' && !existsSync(found.path)) return undefined;
      if (system.some((folder) => isWithin(folder, found.path))) return undefined;
      add(found, 'private');
      return found.path;
    },
    follow(path) {
      const found = traceAhead(path);
      addLinks(found);
      return found.path;
    },
    mounts,
  };
}
